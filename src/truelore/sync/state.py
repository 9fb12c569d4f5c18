"""What sync remembers in a clone. It names versions by their ids, and holds no one's text."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from truelore.core.errors import DocumentError, TrueloreError
from truelore.git.sync_trailer import SHORT
from truelore.sync.repo.git_dir import GitDir
from truelore.system.files import write_atomically
from truelore.system.lock import try_lock

FORMAT_VERSION = 1
_MAX_REMEMBERED = 5000

EXACT = "exact"  # Someone made this change to that version.
ECHO = "echo"  # The same, but it may repeat lines that have travelled already.
STRAY = "stray"  # Git made this version. It can only add lines that never travelled.
CONTESTED = "contested"  # The default branch has this version, and the exchange a rival one.
SETTLED = "settled"  # Someone has chosen between those two.


class Edit(NamedTuple):
    id: str
    path: str
    old: str
    new: str
    kind: str
    author: Sequence[str]
    branch: str
    site: str


class Clash(NamedTuple):
    id: str
    path: str
    base: str
    mine: str
    theirs: str
    shared: str  # The version that the settled one follows.
    file: str  # What the working file held.
    branch: str
    rival: str  # The author of `theirs`; nothing for the default branch.
    edits: Sequence[str]


@dataclass
class WorktreeState:
    """How a work tree stood when its edits were last queued."""

    head: str = ""
    log_size: int = 0
    stash: str = ""
    files: dict[str, str] = field(default_factory=dict)  # Those that differed from `head`.
    # Those of them that hold teammates' text, each with its version if it is fit to commit.
    mixed: dict[str, str | None] = field(default_factory=dict)
    snapshots: dict[str, list[str]] = field(default_factory=dict)  # Committed and working version.
    arriving: dict[str, str] = field(default_factory=dict)  # Being written, if a kill came.
    staging: dict[str, str] = field(default_factory=dict)  # Being committed, likewise.
    said: dict[str, str] = field(default_factory=dict)
    waiting: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    uncommitted: list[str] = field(default_factory=list)  # So that a pull request merges.
    contested: list[str] = field(default_factory=list)  # They clash with the default branch.

    def is_pure(self, path: str) -> bool:
        """Say whether a file had no uncommitted edit of this person's."""
        return path not in self.files or self.mixed.get(path) == self.files[path]


class BusyError(TrueloreError):
    """Another process has the state."""


@contextmanager
def reading(path: str) -> Iterator[dict[str, Any]]:
    """Yield a record. File names need not be Unicode, which rules out `core.records`."""
    try:
        stored = {"version": FORMAT_VERSION}
        if os.path.exists(path):
            with open(path, "rb") as file:
                stored = json.load(file)
        if stored["version"] != FORMAT_VERSION:
            raise DocumentError(path, "a newer truelore wrote it; upgrade truelore")
        yield stored
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        advice = "move it aside, and sync starts again from your files and commits"
        raise DocumentError(path, f"it is damaged; {advice}") from None


def write(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    write_atomically(path, text.encode())


class State:
    def __init__(self, site: GitDir) -> None:
        self._site = site
        with reading(site.state_file) as stored:
            self.queue = [Edit(*each) for each in stored.get("queue", ())]
            self.clashes = [Clash(*each) for each in stored.get("clashes", ())]
            self.looks = {
                name: WorktreeState(**each)
                for name, each in stored.get("looks", {}).items()
                if os.path.isdir(os.path.join(site.common_folder, name))
            }
            # The edits in each push whose outcome is unknown, by its last commit.
            self.in_flight: dict[str, list[str]] = dict(stored.get("in_flight", {}))
            self.absorbed: list[str] = list(stored.get("absorbed", ()))  # Version, then path.
            self.commits: list[str] = list(stored.get("commits", ()))  # Those already queued.
            self.kept: str = stored.get("kept", "")
        self._saved = self._encode()

    def _encode(self) -> str:
        fields = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return json.dumps({"version": FORMAT_VERSION} | fields, default=vars)

    def save(self) -> None:
        self.absorbed = list(dict.fromkeys(reversed(self.absorbed)))[:_MAX_REMEMBERED][::-1]
        self.commits = list(dict.fromkeys(self.commits))[-_MAX_REMEMBERED:]
        if (text := self._encode()) != self._saved:
            write(self._site.state_file, text)
            self._saved = text

    def confirm(self, arrived: set[str]) -> None:
        """Retire the edits of a push that did arrive, though its worker never heard so."""
        for commit in [each for each in self.in_flight if each[:SHORT] in arrived]:
            self.retire(self.in_flight.pop(commit))

    def retire(self, ids: Sequence[str]) -> None:
        """Take edits off the queue, and remember that their versions hold nothing unshared."""
        done = set(ids)
        self.absorbed += [f"{edit.new}\t{edit.path}" for edit in self.queue if edit.id in done]
        self.queue = [edit for edit in self.queue if edit.id not in done]


@contextmanager
def locked(site: GitDir, seconds: float) -> Iterator[State]:
    """The lock dies with its process, and is never held across the network."""
    os.makedirs(site.folder, mode=0o700, exist_ok=True)
    with try_lock(os.path.join(site.folder, "lock"), seconds) as taken:
        if not taken:
            raise BusyError("another sync is at work in this clone. Try again in a moment.")
        yield State(site)
