"""Sync's errors. Each is shown once, at the next prompt, and in status until it is cleared."""

from contextlib import suppress

from truelore.sync.repo import change_markers
from truelore.sync.repo.git_dir import GitDir, read

_TOPICS = TURN, REQUEST, FETCH, PUSH = "turn", "request", "fetch", "push"
CURRENT, UNSHOWN = "trouble", "unsaid"  # The prefixes of the two files for each topic.
# On a full disk an error cannot be saved, but this process can still show it.
_unsaved: dict[str, str] = {}


def explain(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"Sync cannot write {error.filename or 'its files'}: {error.strerror or error}."
    return f"Sync stopped: {str(error).rstrip('.')}. Nothing is lost."


def report(git_dir: GitDir, topic: str, message: str, quietly: bool = False) -> None:
    """Record an error. One reported `quietly` appears only in status."""
    name = f"{CURRENT}-{topic}"
    try:
        if read(git_dir.file(name)) != message:
            quietly = quietly or (topic in (TURN, REQUEST) and message in load(git_dir))
            git_dir.record(name, message)
            if not quietly:
                git_dir.record(f"{UNSHOWN}-{topic}", message)
                git_dir.record(change_markers.NEW_ERROR)
    except OSError:
        _unsaved[git_dir.file(name)] = message


def clear(git_dir: GitDir, topic: str) -> None:
    _unsaved.pop(git_dir.file(f"{CURRENT}-{topic}"), None)
    git_dir.forget(f"{CURRENT}-{topic}")
    git_dir.forget(f"{UNSHOWN}-{topic}")


def load(git_dir: GitDir, kind: str = CURRENT) -> list[str]:
    paths = (git_dir.file(f"{kind}-{topic}") for topic in _TOPICS)
    messages = (_unsaved.get(path) or read(path) for path in paths)
    return list(dict.fromkeys(filter(None, messages)))


def take_unshown(git_dir: GitDir) -> list[str]:
    found = load(git_dir, UNSHOWN)
    for topic in _TOPICS if found else ():
        with suppress(OSError):
            git_dir.forget(f"{UNSHOWN}-{topic}")
    return found
