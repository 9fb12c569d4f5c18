import databases
import pytest
from handbooks import Team


@pytest.fixture(params=[0, 2], ids=["direct", "pooled"])
def url(request, isolated, monkeypatch):
    if not databases.SERVER:
        pytest.skip("bin/test-postgres runs it")
    with databases.new_database(monkeypatch, request.param) as url:
        yield url


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path / "first")


@pytest.fixture
def other(tmp_path):
    """Another repository, with a handbook of its own."""
    return Team(tmp_path / "second")
