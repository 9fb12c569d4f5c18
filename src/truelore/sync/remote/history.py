"""What has passed through the exchange branch, in this life of it and in earlier ones.

The record outlives the branch. That is how a deleted branch is born again with all it had.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from truelore.git import sync_trailer
from truelore.git.plumbing import Change, Commit, Repository
from truelore.git.sync_trailer import SHORT, Note
from truelore.sync import state
from truelore.sync.repo.git_dir import GitDir

_MAX_LIVES = 8


class Entry(NamedTuple):
    commit: str
    author: Sequence[str]
    changes: Mapping[str, Change]
    note: Note

    @property
    def paths(self) -> list[str]:
        return [*self.changes, *(path for path in self.note.sent if path not in self.changes)]

    @property
    def renames(self) -> dict[str, str]:
        """Old names and new. A file that was changed on its way lists its old version as sent."""
        gone = {old: path for path, (old, new) in self.changes.items() if not new}
        return {
            gone.pop(version): path
            for path, (old, new) in self.changes.items()
            if gone and not old
            for version in (*self.note.sent.get(path, ())[:1], new)
            if version in gone
        }


class Line(NamedTuple):
    """The commits of a branch after `base`."""

    base: str = ""
    entries: Sequence[Entry] = ()

    @property
    def tip(self) -> str:
        return self.entries[-1].commit if self.entries else self.base

    def as_json(self) -> list[Any]:
        return [self.base, [[*entry[:3], entry.note.fields()] for entry in self.entries]]

    @classmethod
    def from_json(cls, stored: list[Any]) -> "Line":
        base, rows = stored
        return cls(base, [Entry(a, b, dict(c), sync_trailer.note_from(d)) for a, b, c, d in rows])


def _entries(commits: Sequence[Commit]) -> list[Entry]:
    return [Entry(c.id, c.author, c.changes, sync_trailer.note_in(c.message)) for c in commits]


def _extended(repository: Repository, line: Line, tip: str) -> Line | None:
    """Return the line up to `tip`, or None if `tip` does not carry it on."""
    if tip == line.tip:
        return line
    commits = repository.log(tip, line.tip) if line.tip else []
    if commits and commits[0].parents[:1] == [line.tip]:
        return Line(line.base, [*line.entries, *_entries(commits)])
    return None


class History:
    def __init__(
        self, site: GitDir, repository: Repository, exchange_tip: str, default: str
    ) -> None:
        self._file = os.path.join(site.folder, "history.json")
        self._places = list(repository.places)
        with state.reading(self._file) as stored:
            self.former = list(map(Line.from_json, stored.get("former", ())))
            known, trunk = (Line.from_json(stored.get(key, ["", []])) for key in ("life", "trunk"))
        is_same_view = stored.get("places") == self._places
        life = _extended(repository, known, exchange_tip) if is_same_view else None
        self.life = life or self._read(repository, exchange_tip, default)
        alive = {entry.commit for entry in self.life.entries}
        if known.entries and known.tip not in alive:
            self.former = [*self.former, known][-_MAX_LIVES:]
        seen = {entry.commit for entry in known.entries if is_same_view}
        self.unseen = [entry for entry in self.life.entries if entry.commit not in seen]

        base = self.life.base if exchange_tip else default
        since = (
            _extended(repository, trunk, default) if is_same_view and trunk.base == base else None
        )
        self.trunk = since or Line(base, self._read_trunk(repository, default, base))
        self._is_changed = (self.life, self.trunk) != (known, trunk) or not is_same_view

    @staticmethod
    def _read(repository: Repository, tip: str, default: str) -> Line:
        commits = repository.log(tip, default)
        # A shallow clone cannot tell where the branch left the default one, so births say so.
        born = [i for i, each in enumerate(commits) if sync_trailer.note_in(each.message).is_birth]
        commits = commits[born[-1] if born else 0 :]
        return Line("".join(commits[0].parents[:1]) if commits else tip, _entries(commits))

    @staticmethod
    def _read_trunk(repository: Repository, default: str, base: str) -> list[Entry]:
        commits = repository.log(default, base)
        if commits and not commits[0].parents:  # A shallow clone's first commit seems to add all.
            old, new = repository.listing(base), repository.listing(commits[0].id)
            paths = sorted({path for path, _ in old.items() ^ new.items()})
            changes = {path: (old.get(path, ""), new.get(path, "")) for path in paths}
            commits[0] = commits[0]._replace(changes=changes)
        return _entries(commits)

    def save(self) -> None:
        if self._is_changed:
            former = [line.as_json() for line in self.former]
            lines = {"life": self.life.as_json(), "trunk": self.trunk.as_json(), "former": former}
            state.write(self._file, json.dumps({"version": 1, "places": self._places, **lines}))
            self._is_changed = False

    @cached_property
    def covered(self) -> set[str]:
        """The commits, by short id, whose changes the present life of the branch has."""
        return _covered(self.life.entries)

    def lost(self) -> Iterator[Sequence[Entry]]:
        """Yield, for each earlier life, the entries that the present one lacks."""
        for index, line in enumerate(self.former):
            later = [entry for other in self.former[index + 1 :] for entry in other.entries]
            covered = self.covered | _covered(later)
            known = [i for i, entry in enumerate(line.entries) if entry.commit[:SHORT] in covered]
            if rest := line.entries[known[-1] + 1 if known else 0 :]:
                yield rest

    @cached_property
    def everything(self) -> list[Entry]:
        lines = (*self.former, self.life)
        return list({entry.commit: entry for line in lines for entry in line.entries}.values())

    @cached_property
    def covered_ever(self) -> set[str]:
        return _covered(self.everything)

    def to_cover(self) -> list[str]:
        return sorted(self.covered_ever - self.covered)


def _covered(entries: Sequence[Entry]) -> set[str]:
    return {name[:SHORT] for entry in entries for name in (entry.commit, *entry.note.covers)}


def by_path(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    found = defaultdict(list)
    for entry in entries:
        for path in entry.paths:
            found[path].append(entry)
    return dict(found)
