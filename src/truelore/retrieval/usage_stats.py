"""Count what this clone serves to agents. The counts never leave the machine."""

import json
import os
import re
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from truelore.project import paths
from truelore.project.project import Project
from truelore.system.files import write_atomically
from truelore.system.lock import LockError, locked

MIN_DAYS = 30  # With fewer days of counts, that an entry was never served says little.
_VERSION = 1
_COMPACT_BYTES = 256 * 1024  # The log is summed into one line each time it grows by this much.
_ENTRY_KEY = r"[-*+] \*\*(.{1,200}?)\*\*"


class Usage(NamedTuple):
    since: float  # When counting began, or 0 if it has not.
    counts: Counter[tuple[str, str]]  # By path and the key of an entry; "" is the whole document.

    @property
    def days(self) -> int:
        return int((time.time() - self.since) / 86_400) if self.since else 0


def _path(project: Project, is_personal: bool) -> str:
    """A personal knowledge base is served in every project, so its counts are in one place."""
    folder = paths.personal_state() if is_personal else paths.clone_state(project)
    return os.path.join(folder, "served.jsonl")


def _line(since: float, counts: Counter[tuple[str, str]]) -> bytes:
    rows = [[*name, count] for name, count in counts.items()]
    return json.dumps({"version": _VERSION, "time": int(since), "served": rows}).encode() + b"\n"


def record(project: Project, served: Iterable[tuple[str, str]]) -> None:
    """Count each (path, text). Counts are dropped if the log cannot be locked or written."""
    counts: dict[str, Counter[tuple[str, str]]] = {}
    for name, text in served:
        keys = re.findall(_ENTRY_KEY, text) if "**" in text else []
        path = _path(project, paths.is_outside(name))
        counts.setdefault(path, Counter()).update((name, key) for key in ["", *keys])
    for path, new in counts.items():
        with suppress(OSError, LockError):  # Serving matters more than counting.
            _append(path, _line(time.time(), new))


def _append(path: str, line: bytes) -> None:
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with locked(path + ".lock"):
        with open(path, "ab") as file:
            size = file.tell()
            file.write(line)
        if size // _COMPACT_BYTES != (size + len(line)) // _COMPACT_BYTES:
            known, unknown = _read(path)
            write_atomically(path, [*unknown, _line(*known)])


def load(project: Project, is_personal: bool = False) -> Usage:
    return _read(_path(project, is_personal))[0]


def _read(path: str) -> tuple[Usage, list[bytes]]:
    """Return the sum, and the lines that were not understood."""
    times, counts, unknown = [], Counter[tuple[str, str]](), []
    with suppress(OSError), open(path, "rb") as file:
        for line in file:
            try:
                stored = json.loads(line)
                if stored["version"] != _VERSION:
                    raise ValueError
                times.append(float(stored["time"]))
                counts.update({(str(name), str(key)): int(n) for name, key, n in stored["served"]})
            except (ValueError, KeyError, TypeError, RecursionError):
                unknown.append(line)
    return Usage(min(times, default=0), counts), unknown
