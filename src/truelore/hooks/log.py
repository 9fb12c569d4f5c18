"""When each hook last fired, and what went wrong. `doctor` reads it. It holds no prompt."""

import json
import os
import time
from contextlib import suppress
from typing import NamedTuple

from truelore.core.errors import TrueloreError
from truelore.hosts.event import EVENTS, HOSTS, HookEvent
from truelore.project import paths
from truelore.project.config import Config
from truelore.project.project import Project

_VERSION = 1
_LOG = "failures.jsonl"
_LOG_BYTES = 64 * 1024  # Past it the log is set aside, in place of the one before.
_KEPT_SECONDS = 7 * 86_400


class Failure(NamedTuple):
    time: float
    host: str
    event: str
    cause: str


def _path(project: Project, name: str, create: bool = False) -> str:
    folder = os.path.join(paths.clone_state(project), "hooks")
    if create and not os.path.isdir(folder):
        os.makedirs(os.path.dirname(folder), mode=0o700, exist_ok=True)
        os.makedirs(folder, exist_ok=True)
    return os.path.join(folder, name)


def log_firing(project: Project, firing: HookEvent) -> None:
    with suppress(OSError):
        path = _path(project, f"{firing.host}-{firing.event}", create=True)
        with open(path, "ab"):
            os.utime(path)


def firings(project: Project) -> dict[tuple[str, str], float]:
    """Return when each host last fired each event in a conversation."""
    found = {}
    for host in HOSTS:
        for event in EVENTS:
            with suppress(OSError):
                found[host, event] = os.path.getmtime(_path(project, f"{host}-{event}"))
    return found


def log_failure(folder: str, firing: HookEvent, cause: Exception | str) -> None:
    is_expected = isinstance(cause, str | TrueloreError | OSError)
    text = str(cause) if is_expected else f"{cause!r}"
    failure = Failure(time.time(), firing.host[:40], firing.event[:40], text[:500])
    with suppress(OSError, TrueloreError):
        # The config may be the very thing that failed, and the folder may be gone.
        project = Project(folder if os.path.isdir(folder) else ".", Config())
        path = _path(project, _LOG, create=True)
        with open(path, "ab") as file:
            file.write(json.dumps({"version": _VERSION, **failure._asdict()}).encode() + b"\n")
        if os.path.getsize(path) > _LOG_BYTES:
            os.replace(path, path + ".old")


def failures(project: Project) -> list[Failure]:
    """Return those of the last week, the oldest first."""
    found = []
    for name in (_LOG + ".old", _LOG):
        with suppress(OSError), open(_path(project, name), "rb") as file:
            for line in file:
                with suppress(ValueError, KeyError, TypeError, RecursionError):
                    stored = json.loads(line)
                    if time.time() - stored["time"] < _KEPT_SECONDS:
                        found.append(Failure._make(stored[key] for key in Failure._fields))
    return found
