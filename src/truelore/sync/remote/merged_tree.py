"""The team's knowledge as it now stands: the exchange branch, with the default branch's changes.

The exchange branch never merges the default one. People edit knowledge there too, without sync,
so each clone merges those edits in, and they are recorded when someone next changes that file.
"""

import posixpath
from collections import Counter
from collections.abc import Mapping, Sequence
from os import fsencode
from typing import NamedTuple

from truelore.git.plumbing import Change, Versions, is_regular
from truelore.sync.merge import renames
from truelore.sync.merge.ancestry import Lineage, Sizes
from truelore.sync.merge.foreign import ForeignChanges
from truelore.sync.remote import awaited_lines, history
from truelore.sync.repo.branch_state import BranchState

_INDEX = "INDEX.md"

Entries = Sequence[history.HistoryEntry]


class PushStep(NamedTuple):
    """One change to push."""

    path: str
    old: str
    new: str
    sent: Sequence[str]
    author: Sequence[str]  # Empty if it only copies the default branch.
    branch: str
    depth: int  # How many steps of this file come before it.
    claims: Sequence[str] | None = None  # None until they are worked out.
    resent: str = ""  # The id of the change that it sends again, after the branch was dropped.
    restores: Sequence[str] = ()  # The ids of a deleted branch's changes that it takes in.
    awaited: Sequence[str] | None = None  # Marks, for a file that such a branch had.
    moved_to: str = ""  # The file's new name, if it is the first half of a rename.


def _folders(paths: Sequence[str]) -> set[str]:
    parents = {path.rpartition("/")[0] for path in paths} - {""}
    return parents | _folders(list(parents)) if parents else parents


def _reverts(entries: Entries) -> set[str]:
    """Return the commits that call themselves reverts, or undo all of a commit of several files."""
    found, earlier = set(), set[frozenset[tuple[str, ...]]]()
    for entry in entries:
        changes = entry.changes.items()
        inverse = frozenset((path, new, old) for path, (old, new) in changes)
        if entry.note.is_revert or (len(changes) > 1 and inverse in earlier):
            found.add(entry.commit)
        earlier.add(frozenset((path, old, new) for path, (old, new) in changes))
    return found


class MergedTree:
    def __init__(self, branches: BranchState) -> None:
        self._branches = branches
        self.history = past = awaited_lines.whole_history(branches.objects, branches.history)
        self.lineage = Lineage(past.everything)
        dropped = past.rewrites.keys() - {entry.id for entry in past.current.entries}
        kept = (entry for entry in past.everything if entry.id not in dropped)
        self._kept = Lineage(kept) if dropped else self.lineage  # Without what rewrites dropped.
        self.trunk = Lineage(past.trunk.entries)
        self.entries = history.by_path(past.current.entries)
        self.steps: list[PushStep] = []
        self.contested: dict[str, str] = {}  # The common base of each file in conflict.
        # The default branch's changes that would take away shared text, and were left out.
        self.withheld: dict[str, Change] = {}
        self._reverts = _reverts(past.trunk.entries)
        self._trunk_entries = history.by_path(past.trunk.entries)
        self._order = {entry.commit: at for at, entry in enumerate(past.trunk.entries, 1)}
        self._order[past.trunk.base] = 0
        self.published = branches.repository.listing(branches.exchange_head)
        self.whole: Versions = {}  # The files that were pushed without their awaited lines.
        if past is not branches.history:
            last = {p: new for e in past.current.entries for p, (_, new) in e.changes.items()}
            self.whole = {p: new for p, new in last.items() if new != self.published.get(p, "")}
        self._tree = self.published | self.whole
        self._versions: dict[str, str] = {}
        self._moved: dict[str, str] = {}  # The new name of each file that a step renames.
        self._depths: Counter[str] = Counter()
        self._folders = _folders([*self._tree, *branches.on_default])

    def __getitem__(self, path: str) -> str:
        if path not in self._versions:
            on_default = self._branches.on_default.get(path, "")
            self._versions[path] = self._with_default(path) if path in self.entries else on_default
            self._follow_renames(path)
            if path in self.contested:
                self.new_name(path)  # If it has only moved, the change follows it there.
        return self._versions[path]

    def is_link(self, path: str) -> bool:
        return path in self.entries and not is_regular(self._tree.get(path, ""))

    def _with_default(self, path: str) -> str:
        shared = self._tree.get(path, "")
        if not is_regular(shared):  # Sync never sends a link, so that change is ignored.
            earlier = (each for change in self.lineage.changes[path] for each in change)
            shared = ["", *filter(is_regular, earlier)][-1]
        merged, base = self._catch_up(path, self.entries[path], shared)
        if base is not None:
            self.contested[path] = base
        return merged

    def _later(self, on_default: Entries, entries: Entries) -> Entries:
        """Return those of the default branch's commits that a file's entries have not taken in."""
        synced = [entry.note.default for entry in entries if entry.note.default]
        since = self._order.get(synced[-1], 0) if synced else 0
        return [entry for entry in on_default if self._order[entry.commit] > since]

    def _catch_up(self, path: str, entries: Entries, version: str) -> tuple[str, str | None]:
        later = self._later(self._trunk_entries.get(path, ()), entries)
        return self._apply_default(path, path, later, version)

    def after(self, path: str, entries: Entries) -> tuple[str, str | None]:
        """Return what a file would be if the branch had only these entries, and any conflict."""
        entries = [e for e in entries if path in e.changes or e.note.sent.get(path)]
        if not entries:
            return self._before_entries(path), None
        changed = [entry.changes[path][1] for entry in entries if path in entry.changes]
        return self._catch_up(path, entries, (changed or entries[-1].note.sent[path])[-1])

    def _before_entries(self, path: str) -> str:
        """Return the default branch's version, less the shared changes that came to it since."""
        first = self.entries.get(path, [])[:1]
        later = self._later(self._trunk_entries.get(path, ()), first) if first else ()
        if not (olds := [entry.changes[path][0] for entry in later if path in entry.changes]):
            return self._branches.on_default.get(path, "")
        return self._apply_default(path, path, later, olds[0])[0]

    def take_in(self, versions: Versions, contested: Versions, entries: Entries) -> None:
        """Count as the team's some versions that the branch lacks, and the entries behind them."""
        self._versions |= versions
        self.contested |= contested
        self._folders |= _folders(list(versions))
        for path in versions:
            named = [entry for entry in entries if path in entry.changes or path in entry.note.sent]
            self.entries[path] = [*self.entries.get(path, ()), *named]
        for path in versions:
            self._follow_renames(path)
            self.lineage.record(path, None, [self[path]], False)

    def restored(self, path: str) -> str:
        """Return a file's version, and note that a step before the plan's will push it."""
        self._tree[path] = self[path]
        return self[path]

    def _apply_default(
        self, path: str, name: str, entries: Entries, version: str
    ) -> tuple[str, str | None]:
        """Merge the default branch's changes to the file `name` into a version of `path`.

        If the last of them conflict, also return the version from which they start.
        """
        base, foreign = None, None
        for entry in entries:
            old, new = entry.changes.get(name, ("", ""))
            old = old if base is None else base
            if not (is_regular(old) and is_regular(new)):
                continue
            is_revert = entry.commit in self._reverts
            if new in (old, version) or (
                not is_revert and self._kept.ever_followed(name, old, new)
            ):
                base = None  # A pull request carried a shared version.
                continue
            foreign = foreign or ForeignChanges(self._branches.objects, self.lineage, path)
            merged, withholds = foreign.merge((old, new), version, is_revert)
            base, version = (old, version) if merged is None else (None, merged)
            if withholds:
                self.withheld[path] = old, new
        return version, base

    def _follow_renames(self, path: str) -> None:
        """Take in what the default branch did to this file under a name that it had before."""
        for name in self.lineage.former_names(path) if path in self.entries else ():
            edits = [e for e in self._trunk_entries.get(name, ()) if all(e.changes.get(name, [""]))]
            if not (edits and self._versions[path]) or self[name]:
                continue
            unseen = self._later(edits, self.entries[path])
            merged, base = self._apply_default(path, name, unseen, self._versions[path])
            if base is None:
                self._versions[path] = merged
            if base is None and name in self.contested:
                # The old name's record ends at the rename. What came since may have conflicted.
                withheld, since = dict(self.withheld), self._later(edits, self.entries[name])
                if self._apply_default(path, name, since, merged)[1] is None:
                    del self.contested[name]
                self.withheld = withheld

    def follow_default_renames(self) -> None:
        """Move each file that the default branch has renamed, and the team has changed."""
        for entry in self.history.trunk.entries:
            deleted = (p for p, (_, new) in entry.changes.items() if not new and p in self.entries)
            gone = {p: entry.changes[p][0] for p in deleted if self[p] and p in self.contested}
            made = {p: new for p, (old, new) in entry.changes.items() if gone and not old}
            for path, name in renames.pair(self._branches.objects, gone, made).items():
                if path in self.entries or path not in self._branches.scope or not self[path]:
                    continue
                edit = entry._replace(changes={name: (gone[name], made[path])})
                version, base = self._apply_default(name, name, [edit], self[name])
                later = [e for e in self._trunk_entries[path] if e.changes.get(path, [""])[0]]
                version, other = self._apply_default(name, path, later, version)
                if version and base is None and other is None:
                    del self.contested[name]
                    old = self._tree.get(name, "")
                    self._add(PushStep(name, old, "", [], (), "", 0, (), moved_to=path))
                    self._add(PushStep(path, "", version, [old], (), "", 0, ()))

    def depth(self, path: str) -> int:
        """Count a file's steps. The default branch's changes to it take one, before any other."""
        if self._depths[path]:
            return self._depths[path]
        return 0 if self[path] == self._tree.get(path, "") else 1

    def put(self, step: PushStep) -> None:
        path, on_default = step.path, self._branches.on_default.get(step.path, "")
        if not self._depths[path] and self.depth(path):
            sent = [] if on_default == self[path] else [on_default]
            self._add(PushStep(path, self._tree.get(path, ""), self[path], sent, (), "", 0, ()))
        self._add(step)

    def catch_up_as(self, step: PushStep) -> bool:
        """Let a step push the default branch's changes to a file, if there are any."""
        path = step.path
        if is_behind := bool(step.new and not self._depths[path] and self.depth(path)):
            self._add(step._replace(old=self._tree.get(path, ""), depth=0))
        return is_behind

    def _add(self, step: PushStep) -> None:
        self.steps.append(step)
        self._moved[step.path] = step.moved_to
        self._folders |= _folders([step.path])
        self.lineage.record(step.path, (step.old, step.new), step.sent, bool(step.author))
        self._versions[step.path], self._depths[step.path] = step.new, step.depth + 1

    def new_name(self, path: str) -> str:
        """Return where a file that is gone has moved, or else its own name."""
        moved, passed = path, set()
        while not self[moved] and moved not in passed:
            passed.add(moved)
            moved = self.renamed_to(moved) or moved
        return moved if self[moved] and moved in self._branches.scope else path

    def renamed_to(self, path: str) -> str:
        """Return the name that the last change to a file gave it, if that was a rename."""
        if path in self._moved:
            return self._moved[path]
        changing = [entry for entry in self.entries.get(path, ()) if path in entry.changes]
        return changing[-1].renames.get(path, "") if changing else ""

    def is_folder(self, path: str) -> bool:
        return path in self._folders and any(n.startswith(f"{path}/") for n in self.files({}))

    def files(self, queued: Mapping[str, str]) -> list[str]:
        everything = {**self._tree, **self._branches.on_default, **self._versions, **queued}
        return [path for path in everything if (queued[path] if path in queued else self[path])]

    def sizes(self, path: str, queued: Mapping[str, str]) -> Sizes:
        """For a folder's index, return a function that counts the files in each subfolder."""
        folder = posixpath.dirname(path) + "/"

        def count() -> Counter[bytes]:
            inner = (p.removeprefix(folder) for p in self.files(queued) if p.startswith(folder))
            return Counter(
                fsencode(name.partition("/")[0] + "/")
                for name in inner
                if "/" in name and "/." not in name and not name.endswith(f"/{_INDEX}")
            )

        return count if path == folder + _INDEX else None
