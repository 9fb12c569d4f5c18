import json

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
