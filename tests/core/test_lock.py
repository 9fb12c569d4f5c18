import errno
import fcntl

import pytest

from truelore.system.lock import LockError, locked, try_lock


@pytest.fixture
def no_locks(monkeypatch):
    """A disk that cannot lock, as some network mounts are."""

    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    return lambda: monkeypatch.setattr(fcntl, "flock", refuse)


def test_a_held_lock_is_busy_until_it_is_released(tmp_path):
    path = str(tmp_path / "lock")
    with locked(path), try_lock(path, 0.05) as is_held:
        assert not is_held
    with try_lock(path) as is_held:
        assert is_held


@pytest.mark.parametrize("take", [locked, try_lock])
def test_the_body_never_runs_if_the_disk_cannot_lock(tmp_path, no_locks, take):
    no_locks()
    with pytest.raises(LockError, match=r"cannot lock .*No locks"), take(str(tmp_path / "lock")):
        pytest.fail("the body ran without the lock")


@pytest.mark.parametrize("command", [("review", "accept", "--all"), ("pulse",), ("init",)])
def test_a_command_that_cannot_lock_says_so_and_changes_nothing(repo, no_locks, command):
    repo.commit(
        {"notes/a.md": "# Notes\n\nDecision: we deploy only on Tuesdays, never on Fridays.\n"}
    )
    repo.distill()
    assert repo.waiting()
    before = repo.files()
    no_locks()
    result = repo.run(*command)
    assert result.code == 2
    assert "cannot lock" in result.err
    assert repo.files() == before
