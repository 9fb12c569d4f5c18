"""A local record of the exchange branch's commits, from which a deleted branch is recovered.

Each time the branch is deleted or rewritten, a new generation of it starts. The record keeps the
earlier generations too.
"""

import json
import re
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, NamedTuple

from truelore.git.plumbing import Change, Commit, Repository
from truelore.git.sync_trailer import SHORT, Note, note_from, note_in
from truelore.sync import state
from truelore.sync.repo.git_dir import GitDir

_MAX_GENERATIONS = 8
_REVERT = re.compile(r"(?im)^(?:\* )?revert\b|this reverts commit|^merge .*\brevert-\d")


class HistoryEntry(NamedTuple):
    commit: str
    author: Sequence[str]
    changes: Mapping[str, Change]
    note: Note

    @property
    def id(self) -> str:
        return self.commit[:SHORT]

    @property
    def stands_for(self) -> list[str]:
        """The commits, or changes to files, of earlier generations that it is a copy of."""
        return [*self.note.covers, *self.note.resent, *chain(*self.note.restores.values())]

    @property
    def paths(self) -> list[str]:
        return [*self.changes, *(path for path in self.note.sent if path not in self.changes)]

    @property
    def renames(self) -> dict[str, str]:
        """New names by old name. A file that was also edited lists its old version as sent."""
        gone = {old: path for path, (old, new) in self.changes.items() if not new}
        return {
            gone.pop(version): path
            for path, (old, new) in self.changes.items()
            if gone and not old
            for version in (*self.note.sent.get(path, ())[:1], new)
            if version in gone
        } | {old: new for old, names in self.note.moved.items() for new in names}


class CommitRange(NamedTuple):
    """The commits of a branch after `base`."""

    base: str = ""
    entries: Sequence[HistoryEntry] = ()

    @property
    def tip(self) -> str:
        return self.entries[-1].commit if self.entries else self.base

    @property
    def covered(self) -> set[str]:
        """The ids of its commits, and of all that they are copies of."""
        return {name for entry in self.entries for name in (entry.id, *entry.stands_for)}

    def as_json(self) -> list[Any]:
        return [self.base, [[*entry[:3], entry.note.fields()] for entry in self.entries]]

    @classmethod
    def from_json(cls, stored: list[Any]) -> "CommitRange":
        base, rows = stored
        return cls(base, [HistoryEntry(a, b, dict(c), note_from(d)) for a, b, c, d in rows])


def _entries(commits: Sequence[Commit]) -> list[HistoryEntry]:
    notes = (note_in(c.message)._replace(is_revert=is_revert(c.message)) for c in commits)
    return [HistoryEntry(c.id, c.author, c.changes, n) for c, n in zip(commits, notes, strict=True)]


def is_revert(message: str) -> bool:
    return bool(_REVERT.search(message))


def _is_rewrite(old: CommitRange, new: CommitRange) -> bool:
    """Tell a force-push from a deletion, after which sync starts the branch afresh."""
    if not new.entries:
        return bool(new.base)
    first, was = new.entries[0], old.entries[0]
    is_same_start = (list(first.author), first.paths) == (list(was.author), was.paths)
    return not first.note.is_birth or (is_same_start and first.stands_for == was.stands_for)


def _extended(repository: Repository, line: CommitRange, tip: str) -> CommitRange | None:
    """Return the range extended to `tip`, or None if `tip` does not descend from it."""
    if tip == line.tip:
        return line
    commits = repository.log(tip, line.tip) if line.tip else []
    if commits and commits[0].parents[:1] == [line.tip]:
        return CommitRange(line.base, [*line.entries, *_entries(commits)])
    return None


class History:
    def __init__(
        self, git_dir: GitDir, repository: Repository, exchange_tip: str, default: str
    ) -> None:
        self._file = git_dir.file("history.json")
        self._places = list(repository.folders)
        with state.reading(self._file) as stored:
            self.former = list(map(CommitRange.from_json, stored.get("former", ())))
            self.rewritten: list[str] = list(stored.get("rewritten", ()))  # Their tips.
            self.dropped_at = float(stored.get("dropped_at", 0))  # When the last one ended.
            known = CommitRange.from_json(stored.get("life", ["", []]))
            trunk = CommitRange.from_json(stored.get("trunk", ["", []]))
        is_same_view = stored.get("places") == self._places
        current = _extended(repository, known, exchange_tip) if is_same_view else None
        self.current = current or self._read(repository, exchange_tip, default)
        alive = {entry.commit for entry in self.current.entries}
        if known.entries and known.tip not in alive:
            self.former = [*self.former, known][-_MAX_GENERATIONS:]
            self.dropped_at = time.time()
            self.rewritten = [tip for tip in self.rewritten if tip != known.tip]
            if _is_rewrite(known, self.current):
                self.rewritten = [*self.rewritten, known.tip][-_MAX_GENERATIONS:]
        seen = {entry.commit for entry in known.entries if is_same_view}
        self.unseen = [entry for entry in self.current.entries if entry.commit not in seen]

        base = self.current.base if exchange_tip else default
        # The files of earlier generations need the default branch's changes since their base.
        can_extend = is_same_view and (trunk.base == base or bool(self.former))
        since = _extended(repository, trunk, default) if can_extend else None
        self.trunk = since or CommitRange(base, self._read_trunk(repository, default, base))
        self._is_changed = (self.current, self.trunk) != (known, trunk) or not is_same_view

    @staticmethod
    def _read(repository: Repository, tip: str, default: str) -> CommitRange:
        commits = repository.log(tip, default)
        # A shallow clone cannot find the fork point, so a generation's first commit is marked.
        starts = [i for i, each in enumerate(commits) if note_in(each.message).is_birth]
        commits = commits[starts[-1] if starts else 0 :]
        return CommitRange("".join(commits[0].parents[:1]) if commits else tip, _entries(commits))

    @staticmethod
    def _read_trunk(repository: Repository, default: str, base: str) -> list[HistoryEntry]:
        commits = repository.log(default, base)
        if commits and not commits[0].parents:  # A shallow clone's first commit seems to add all.
            old, new = repository.listing(base), repository.listing(commits[0].id)
            paths = sorted({path for path, _ in old.items() ^ new.items()})
            changes = {path: (old.get(path, ""), new.get(path, "")) for path in paths}
            commits[0] = commits[0]._replace(changes=changes)
        return _entries(commits)

    def save(self) -> None:
        if self._is_changed:
            lines = {"life": self.current.as_json(), "trunk": self.trunk.as_json()}
            lines["former"] = [line.as_json() for line in self.former]
            endings = {"rewritten": self.rewritten, "dropped_at": self.dropped_at}
            state.write(
                self._file, json.dumps({"version": 1, "places": self._places, **lines, **endings})
            )
            self._is_changed = False

    @cached_property
    def everything(self) -> list[HistoryEntry]:
        lines = (*self.former, self.current)
        return list({entry.commit: entry for line in lines for entry in line.entries}.values())

    @cached_property
    def rewrites(self) -> dict[str, str]:
        """By the id of a commit or change, the tip of the last rewrite that dropped it."""
        found: dict[str, str] = {}
        for line, following in pairwise((*self.former, self.current)):
            if line.tip in self.rewritten:
                kept = {entry.id for entry in following.entries}
                dropped = (entry for entry in line.entries if entry.id not in kept)
                found |= {name: line.tip for e in dropped for name in (e.id, *e.stands_for)}
        return found

    @cached_property
    def covered_ever(self) -> set[str]:
        return _covered(self.everything)


def _covered(entries: Sequence[HistoryEntry]) -> set[str]:
    return {name[:SHORT] for entry in entries for name in (entry.commit, *entry.stands_for)}


def by_path(entries: Sequence[HistoryEntry]) -> dict[str, list[HistoryEntry]]:
    found = defaultdict(list)
    for entry in entries:
        for path in entry.paths:
            found[path].append(entry)
    return dict(found)
