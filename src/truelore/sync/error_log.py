"""Failures. Each is said once, at the next prompt, and shows in status until it is over."""

import os
from contextlib import suppress

from truelore.sync.repo import change_markers
from truelore.sync.repo.git_dir import GitDir, read

_TOPICS = TURN, REQUEST, FETCH, PUSH = "turn", "request", "fetch", "push"
# A full disk cannot be written down, but this process can still tell of it.
_unrecorded: dict[str, str] = {}


def _write(path: str, text: str) -> None:
    with open(path, "wb") as file:
        file.write(os.fsencode(text))


def explain(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"Sync cannot write {error.filename or 'its files'}: {error.strerror or error}."
    return f"Sync stopped: {str(error).rstrip('.')}. Nothing is lost."


def report(site: GitDir, topic: str, message: str, quietly: bool = False) -> None:
    try:
        if read(site.file(f"trouble-{topic}")) != message:
            quietly = quietly or (topic in (TURN, REQUEST) and message in present(site))
            _write(site.file(f"trouble-{topic}"), message)
            if not quietly:
                _write(site.file(f"unsaid-{topic}"), message)
                site.record(change_markers.NEWS)
    except OSError:
        _unrecorded[site.file(f"trouble-{topic}")] = message


def clear(site: GitDir, topic: str) -> None:
    _unrecorded.pop(site.file(f"trouble-{topic}"), None)
    site.forget(f"trouble-{topic}")
    site.forget(f"unsaid-{topic}")


def present(site: GitDir, kind: str = "trouble") -> list[str]:
    paths = (site.file(f"{kind}-{topic}") for topic in _TOPICS)
    messages = (_unrecorded.get(path) or read(path) for path in paths)
    return list(dict.fromkeys(filter(None, messages)))


def take_unsaid(site: GitDir) -> list[str]:
    found = present(site, "unsaid")
    for topic in _TOPICS if found else ():
        with suppress(OSError):
            site.forget(f"unsaid-{topic}")
    return found
