import pytest
from teams import Team


@pytest.fixture
def team(tmp_path, monkeypatch):
    monkeypatch.setenv("TRUELORE_FOREGROUND", "1")
    return Team(tmp_path)


@pytest.fixture
def first(team):
    return team.join("first")


@pytest.fixture
def second(team):
    return team.join("second")
