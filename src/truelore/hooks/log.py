"""When each hook last ran, and what went wrong. `doctor` reads it. It holds no prompt."""

import json
import os
import time
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from truelore.core.errors import TrueloreError
from truelore.hosts.base import EVENTS
from truelore.hosts.registry import HOSTS
from truelore.project import paths
from truelore.project.config import Config
from truelore.project.project import Project

_VERSION = 1
_LOG = "failures.jsonl"
_ROTATE_BYTES = 64 * 1024
_MAX_AGE_SECONDS = 7 * 86_400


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


def record_call(project: Project, host: str, event: str) -> None:
    with suppress(OSError), open(_path(project, f"{host}-{event}", create=True), "ab") as file:
        os.utime(file.name)


def last_calls(project: Project) -> dict[tuple[str, str], float]:
    """Return when each host last called each hook in a conversation."""
    times = {}
    for host, event in product(HOSTS, EVENTS):
        with suppress(OSError):
            times[host, event] = os.path.getmtime(_path(project, f"{host}-{event}"))
    return times


def record_failure(folder: str, host: str, event: str, cause: Exception | str) -> None:
    text = str(cause) if isinstance(cause, str | TrueloreError | OSError) else repr(cause)
    failure = Failure(time.time(), host[:40], event[:40], text[:500])
    with suppress(OSError, TrueloreError):
        # The config may be the very thing that failed, and the folder may be gone.
        project = Project(folder if os.path.isdir(folder) else ".", Config())
        path = _path(project, _LOG, create=True)
        with open(path, "ab") as file:
            file.write(json.dumps({"version": _VERSION, **failure._asdict()}).encode() + b"\n")
        if os.path.getsize(path) > _ROTATE_BYTES:
            os.replace(path, path + ".old")


def failures(project: Project) -> list[Failure]:
    """Return those of the last week, the oldest first."""
    found = []
    for name in (_LOG + ".old", _LOG):
        with suppress(OSError), open(_path(project, name), "rb") as file:
            for line in file:
                with suppress(ValueError, KeyError, TypeError, RecursionError):
                    stored = json.loads(line)
                    if time.time() - stored["time"] < _MAX_AGE_SECONDS:
                        found.append(Failure._make(stored[key] for key in Failure._fields))
    return found
