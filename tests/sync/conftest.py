import json
from functools import cache

import pytest
from teams import Team


@cache
def _template(base):
    """Built once, inside the first test that needs it, so that git's settings are isolated."""
    team = Team(base / "team-template")
    team.join("first")
    team.join("second")
    return team


@pytest.fixture
def team(isolated, tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TRUELORE_FOREGROUND", "1")
    return Team(tmp_path, template=_template(tmp_path_factory.getbasetemp()))


@pytest.fixture
def first(team):
    return team.copy("first")


@pytest.fixture
def second(team):
    return team.copy("second")


@pytest.fixture
def processes(tmp_path, monkeypatch):
    """Count the git processes that a call starts, as git itself logs them."""

    def count(call):
        log = tmp_path / "trace"
        log.write_text("")
        with monkeypatch.context() as traced:
            traced.setenv("GIT_TRACE2_EVENT", str(log))
            call()
        events = map(json.loads, log.read_text().splitlines())
        return sum(each["event"] == "start" and "/" not in each["sid"] for each in events)

    return count
