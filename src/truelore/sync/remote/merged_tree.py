"""The team's knowledge as it now stands: the exchange branch, with the default branch's changes.

The exchange branch never merges the default one. People edit knowledge there too, without sync,
so each reader works those edits in, and they are recorded when someone next changes that file.
"""

import posixpath
from collections import Counter
from collections.abc import Mapping, Sequence
from os import fsencode
from typing import NamedTuple

from truelore.git.plumbing import is_regular
from truelore.sync.merge import ancestry, conflict_markers
from truelore.sync.merge.ancestry import Lineage, Sizes
from truelore.sync.remote import history
from truelore.sync.repo.branch_state import BranchState

_INDEX = "INDEX.md"


class Step(NamedTuple):
    """One change that is to go up."""

    path: str
    old: str
    new: str
    sent: Sequence[str]
    author: Sequence[str]  # Nothing, if it only copies the default branch.
    branch: str
    depth: int  # How many steps of this file come before it.
    claims: Sequence[str] | None = None  # None until they are worked out.


def _folders(paths: Sequence[str]) -> set[str]:
    parents = {path.rpartition("/")[0] for path in paths} - {""}
    return parents | _folders(list(parents)) if parents else parents


class View:
    def __init__(self, situation: BranchState) -> None:
        self._situation, past = situation, situation.history
        self.lineage = Lineage(situation.contents, past.everything)
        self.trunk = Lineage(situation.contents, past.trunk.entries)
        self.entries = history.by_path(past.life.entries)
        self.steps: list[Step] = []
        self.contested: dict[str, str] = {}  # The version from which the two branches parted.
        self._trunk_entries = history.by_path(past.trunk.entries)
        self._order = {entry.commit: at for at, entry in enumerate(past.trunk.entries, 1)}
        self._order[past.trunk.base] = 0
        self._tree = situation.repository.listing(situation.exchange_tip or situation.default)
        self._versions: dict[str, str] = {}
        self._depths: Counter[str] = Counter()
        self._folders = _folders([*self._tree, *situation.on_default])

    def __getitem__(self, path: str) -> str:
        if path not in self._versions:
            on_default = self._situation.on_default.get(path, "")
            self._versions[path] = self._joined(path) if path in self.entries else on_default
            self._follow_renames(path)
            if path in self.contested:
                self.new_name(path)  # If it has only moved, the change follows it there.
        return self._versions[path]

    def is_link(self, path: str) -> bool:
        return path in self.entries and not is_regular(self._tree.get(path, ""))

    def _joined(self, path: str) -> str:
        shared = self._tree.get(path, "")
        if not is_regular(shared):  # No one's sync sends a link, so it counts as never made.
            earlier = (each for change in self.lineage.changes[path] for each in change)
            shared = ["", *filter(is_regular, earlier)][-1]
        marks = [entry.note.default for entry in self.entries[path] if entry.note.default]
        since = self._order.get(marks[-1], len(self._order)) if marks else 0
        entries = [e for e in self._trunk_entries.get(path, ()) if self._order[e.commit] > since]
        changes = [entry.changes[path] for entry in entries if path in entry.changes]
        if not changes or not is_regular(new := changes[-1][1]):
            return shared
        base = changes[0][0]
        for before, after in changes:
            if after == shared or self.lineage.ever_followed(path, before, after):
                base = after
        clean = conflict_markers.removed(self._situation.contents, new, base)
        if base in (new, shared):
            return clean if base == shared else shared
        if self.lineage.knows(path, new):  # The default branch has gone back.
            joined = ancestry.merge(self._situation.contents, base, new, shared)
        else:
            joined = self.lineage.replay(path, (base, clean), shared, deletes=clean == new)
        if joined is None:
            self.contested[path] = base
        return shared if joined is None else joined

    def _follow_renames(self, path: str) -> None:
        """Take in what the default branch did to this file under a name that it had before."""
        for name in self.lineage.former_names(path) if path in self.entries else ():
            changes = [
                (old, new)
                for old, new in self.trunk.changes.get(name, ())
                if old and new and is_regular(old) and is_regular(new)
                if not self.lineage.knows(name, new)
            ]
            if not (changes and self._versions[path]) or self[name]:
                continue
            version: str | None = self._versions[path]
            for old, new in changes:
                clean = conflict_markers.removed(self._situation.contents, new, old)
                version = version and self.lineage.replay(path, (old, clean), version, clean == new)
            if version:
                self._versions[path] = version
                self.contested.pop(name, None)

    def depth(self, path: str) -> int:
        return self._depths[path] or int(self[path] != self._tree.get(path, ""))

    def put(self, step: Step) -> None:
        path, on_default = step.path, self._situation.on_default.get(step.path, "")
        if not self._depths[path] and self.depth(path):
            sent = [on_default] * (on_default != self[path])
            self._add(Step(path, self._tree.get(path, ""), self[path], sent, (), "", 0, ()))
        self._add(step)

    def _add(self, step: Step) -> None:
        self.steps.append(step)
        self._folders |= _folders([step.path])
        self.lineage.record(step.path, (step.old, step.new), step.sent)
        self._versions[step.path], self._depths[step.path] = step.new, step.depth + 1

    def new_name(self, path: str) -> str:
        """Return where a file that is gone has moved, or else its own name."""
        moved, passed = path, set()
        while not self[moved] and moved in self.entries and moved not in passed:
            passed.add(moved)
            moved = self.entries[moved][-1].renames.get(moved, moved)
        return moved if self[moved] and moved in self._situation.scope else path

    def is_folder(self, path: str) -> bool:
        return path in self._folders and any(n.startswith(f"{path}/") for n in self.files({}))

    def files(self, coming: Mapping[str, str]) -> list[str]:
        everything = {**self._tree, **self._situation.on_default, **self._versions, **coming}
        return [path for path in everything if (coming[path] if path in coming else self[path])]

    def sizes(self, path: str, coming: Mapping[str, str]) -> Sizes:
        """For a folder's index, return a function that counts the files in each subfolder."""
        folder = posixpath.dirname(path) + "/"

        def count() -> Counter[bytes]:
            inner = (
                name.removeprefix(folder) for name in self.files(coming) if name.startswith(folder)
            )
            return Counter(
                fsencode(name.partition("/")[0] + "/")
                for name in inner
                if "/" in name and "/." not in name and not name.endswith(f"/{_INDEX}")
            )

        return count if path == folder + _INDEX else None
