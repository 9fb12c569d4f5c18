import time

import databases
import pytest
from handbooks import Team

_ABOUT_THE_EMBEDDED_STORE = (
    "test_damaged_releases_are_reported_and_kept_while_the_project_is_searched",
    "test_an_export_passes_the_same_gates_at_a_teammate",
    "test_the_daily_run_starts_only_when_due",
)


@pytest.fixture
def store(request, monkeypatch, isolated):
    yield from databases.each_store(request, monkeypatch)


def pytest_generate_tests(metafunc):
    """Under `bin/test-postgres`, a team's tests run on that store too."""
    if "team" in metafunc.fixturenames and databases.SERVER:
        is_embedded = metafunc.function.__name__ in _ABOUT_THE_EMBEDDED_STORE
        metafunc.parametrize("store", databases.STORES[: 1 if is_embedded else 2], indirect=True)


@pytest.fixture
def team(tmp_path, store):
    return Team(tmp_path)


@pytest.fixture
def later(monkeypatch):
    """Move the clock on by some days."""

    def move(days):
        now = time.time
        monkeypatch.setattr(time, "time", lambda: now() + days * 86_400)

    return move
