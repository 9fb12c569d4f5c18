import subprocess

import pytest
from folders import ROOT, Repository
from review_pages import serving


@pytest.fixture
def shop(tmp_path):
    subprocess.run([ROOT / "examples/make-shop", tmp_path / "shop"], check=True)
    return Repository(tmp_path / "shop")


@pytest.fixture
def site(shop):
    with serving(shop) as running:
        yield running
