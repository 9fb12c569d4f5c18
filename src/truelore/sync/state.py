"""Sync's stored state in a clone. It names versions by their ids, and holds no file contents.

The tuples are stored by position, and the fields of `WorktreeState` by name.
"""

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

FORMAT_VERSION = 2
_MAX_REMEMBERED = 5000

# The kinds of queued edit.
EXACT = "exact"  # A person changed `old` to `new`.
FOREIGN = "foreign"  # A commit that was not made here, so parts of it may be shared already.
UNSYNCED = "stray"  # Git made this version, as in a merge. It can only add lines never yet shared.
CONTESTED = "contested"  # The default branch's version, which conflicts with the shared one.
RESOLVED = "settled"  # A person has resolved a conflict.

# Who gave a working file a version.
PERSON, GIT, SYNC = "person", "git", "sync"


class QueuedEdit(NamedTuple):
    id: str
    path: str
    old: str
    new: str
    kind: str
    author: Sequence[str]
    branch: str
    worktree_name: str


class MergeConflict(NamedTuple):
    id: str
    path: str
    base: str
    mine: str
    theirs: str
    shared: str  # The version that the resolution will replace.
    file: str  # What the working file held.
    branch: str
    other_author: str  # The author of `theirs`; empty for the default branch.
    edits: Sequence[str]  # The ids of the queued edits that it holds back.

    @property
    def versions(self) -> list[str]:
        return [self.base, self.mine, self.theirs, self.shared, self.file]


class Question(NamedTuple):
    """A change that sync makes only if the person agrees."""

    id: str
    cause: str  # A key of `questions.CAUSES`.
    path: str
    old: str
    new: str


@dataclass
class WorktreeState:
    """How a work tree stood when its edits were last queued."""

    head: str = ""
    log_size: int = 0
    files: dict[str, str] = field(default_factory=dict)  # Those that differed from `head`.
    index: dict[str, str] = field(default_factory=dict)  # Their entries in git's index.
    received: dict[str, str] = field(default_factory=dict)  # Those that only sync has changed.
    # The latest versions of each file that has changed, and who made each.
    timelines: dict[str, list[Sequence[str]]] = field(default_factory=dict)
    restored: dict[str, str] = field(default_factory=dict)  # What `sync restore` has just written.
    stash: str = ""  # Changes when the list of stashes does.
    stashes: dict[str, dict[str, Any]] = field(default_factory=dict)
    arriving: dict[str, str] = field(default_factory=dict)  # Being written; for crash recovery.
    staging: dict[str, str] = field(default_factory=dict)  # Being committed; for crash recovery.
    said: dict[str, str] = field(default_factory=dict)  # The last notice shown, by topic.
    waiting: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    uncommitted: list[str] = field(default_factory=list)  # So that a pull request merges.
    contested: list[str] = field(default_factory=list)  # In conflict with the default branch.

    def has_no_own_edit(self, path: str) -> bool:
        """Say whether a file had no uncommitted edit of this person's."""
        return path not in self.files or self.received.get(path) == self.files[path]


class BusyError(TrueloreError):
    """Another process holds the lock on the state."""


@contextmanager
def reading(path: str, newest: int = 1) -> Iterator[dict[str, Any]]:
    """Yield a record. File names need not be Unicode, which `json_records` requires."""
    try:
        stored = {"version": newest}
        if os.path.exists(path):
            with open(path, "rb") as file:
                stored = json.load(file)
        if stored["version"] > newest:
            raise DocumentError(path, "a newer truelore wrote it; upgrade truelore")
        yield stored
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        advice = "move it aside, and sync starts again from your files and commits"
        raise DocumentError(path, f"it is damaged; {advice}") from None


def write(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    write_atomically(path, text.encode())


def _from_version_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Version 1 had a kind of edit, "echo", for one whose base it doubted. It is the best known."""
    queue = [QueuedEdit(*each) for each in stored.get("queue", ())]
    worktrees = stored.get("looks", {})
    for worktree in worktrees.values():
        mixed, snapshots = worktree.pop("mixed", {}), worktree.pop("snapshots", {})
        worktree["received"] = {path: version for path, version in mixed.items() if version}
        worktree["timelines"] = {
            path: [(committed, GIT), (working, SYNC if path in mixed else PERSON)]
            for path, (committed, working) in snapshots.items()
        }
        worktree["stash"] = ""
    return stored | {
        "queue": [edit._replace(kind=EXACT) if edit.kind == "echo" else edit for edit in queue],
        "conflicts": stored.get("clashes", ()),
        "worktrees": worktrees,
    }


class SyncState:
    def __init__(self, git_dir: GitDir) -> None:
        self._git_dir = git_dir
        with reading(git_dir.state_file, FORMAT_VERSION) as found:
            stored = _from_version_1(found) if found["version"] == 1 else found
            self.queue = [QueuedEdit(*each) for each in stored.get("queue", ())]
            self.conflicts = [MergeConflict(*each) for each in stored.get("conflicts", ())]
            self.questions = [Question(*each) for each in stored.get("questions", ())]
            self.answers: dict[str, bool] = dict(stored.get("answers", {}))  # True if accepted.
            self.worktrees = {
                name: WorktreeState(**each)
                for name, each in stored.get("worktrees", {}).items()
                if os.path.isdir(os.path.join(git_dir.common_folder, name))
            }
            # The edits in each push whose outcome is unknown, by its last commit.
            self.in_flight: dict[str, list[str]] = dict(stored.get("in_flight", {}))
            # This clone's commits on the exchange branch. None if there is no record yet.
            self.pushed: list[str] | None = stored.get("pushed")
            self.absorbed: list[str] = list(stored.get("absorbed", ()))  # Version, then path.
            self.commits: list[str] = list(stored.get("commits", ()))  # Those already queued.
            self.kept: str = stored.get("kept", "")  # Identifies the blobs protected from gc.
        self._saved = self._encode()

    def _encode(self) -> str:
        stored = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        stored["worktrees"] = {name: vars(each) for name, each in self.worktrees.items()}
        return json.dumps({"version": FORMAT_VERSION, **stored})

    def save(self) -> None:
        self.absorbed = list(dict.fromkeys(reversed(self.absorbed)))[:_MAX_REMEMBERED][::-1]
        self.commits = list(dict.fromkeys(self.commits))[-_MAX_REMEMBERED:]
        self.answers = dict(list(self.answers.items())[-_MAX_REMEMBERED:])
        if (text := self._encode()) != self._saved:
            write(self._git_dir.state_file, text)
            self._saved = text

    def confirm(self, arrived: set[str]) -> None:
        """Dequeue the edits of pushes that arrived, though their worker did not live to see it."""
        for commit in [each for each in self.in_flight if each[:SHORT] in arrived]:
            self.dequeue(self.in_flight.pop(commit))

    def dequeue(self, ids: Sequence[str]) -> None:
        """Take edits off the queue, and remember that their versions hold nothing unshared."""
        done = set(ids)
        self.absorbed += [f"{edit.new}\t{edit.path}" for edit in self.queue if edit.id in done]
        self.queue = [edit for edit in self.queue if edit.id not in done]


@contextmanager
def locked(git_dir: GitDir, seconds: float) -> Iterator[SyncState]:
    """Yield the state under its lock. Never use the network while holding it."""
    os.makedirs(git_dir.folder, mode=0o700, exist_ok=True)
    with try_lock(os.path.join(git_dir.folder, "lock"), seconds) as taken:
        if not taken:
            raise BusyError("another sync is at work in this clone. Try again in a moment.")
        yield SyncState(git_dir)
