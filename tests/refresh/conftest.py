import time

import pytest
from handbooks import Team


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


@pytest.fixture
def later(monkeypatch):
    """Move the clock on by some days."""

    def move(days):
        now = time.time
        monkeypatch.setattr(time, "time", lambda: now() + days * 86_400)

    return move
