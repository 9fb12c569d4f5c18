import shutil
import subprocess

import pytest
from folders import ROOT, Repository
from review_pages import serving


@pytest.fixture(scope="session")
def shop_template(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "shop"
    subprocess.run([ROOT / "examples/make-shop", path], check=True)
    return path


@pytest.fixture
def shop(shop_template, tmp_path):
    shutil.copytree(shop_template, tmp_path / "shop")
    return Repository(tmp_path / "shop")


@pytest.fixture
def ui(shop):
    with serving(shop) as running:
        yield running
