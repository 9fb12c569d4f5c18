"""The changes that a deleted or rewritten exchange branch had, and how to apply one again."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import cached_property
from typing import NamedTuple

from truelore.git.plumbing import Change, Versions, is_regular
from truelore.review.proposal import content_id
from truelore.sync.merge import ancestry, diff3, nesting
from truelore.sync.merge.foreign import changed_lines, line_key, line_keys, without_lines
from truelore.sync.merge.formats import structure
from truelore.sync.remote.history import History, HistoryEntry
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.repo.objects import ObjectStore
from truelore.sync.settings import is_safe

View = Callable[[str], str]  # Gives each path's version.


class PastChange(NamedTuple):
    """One commit's change to one file. In a rename, `source` and `target` differ."""

    entry: HistoryEntry
    source: str
    target: str
    old: str
    new: str

    @property
    def id(self) -> str:
        return content_id(self.entry.id, self.target)

    @property
    def is_original(self) -> bool:
        return not (self.entry.stands_for or self.entry.note.is_catching_up)


def _changes_of(entry: HistoryEntry) -> Iterator[PastChange]:
    renames = entry.renames
    sources = {new: old for old, new in renames.items()}
    for path, (_, new) in entry.changes.items():
        source = sources.get(path, path)
        if path not in renames and is_regular(new):
            yield PastChange(entry, source, path, entry.changes.get(source, ("",))[0], new)


class FileHistory:
    """One file's changes in every generation of the branch, through its renames."""

    def __init__(self, objects: ObjectStore) -> None:
        self._objects = objects
        self.names: list[str] = []
        self.changes: list[PastChange] = []
        self.dropped: list[PastChange] = []  # Those that have yet to be sent again, in order.
        self.queued: list[Change] = []
        self.purged: list[tuple[set[str], str]] = []  # Commits, and the version that replaced them.

    def _keys(self, version: str) -> set[bytes]:
        return line_keys(self._objects, version)

    @cached_property
    def _removed(self) -> set[bytes]:
        """The lines that someone has removed. One of them may be why the branch was dropped."""
        removed = set[bytes]()
        steps = [(each.old, each.new, each.is_original) for each in self.changes]
        for old, new, is_original in (*steps, *((old, new, True) for old, new in self.queued)):
            before, after = self._keys(old), self._keys(new)
            removed = (removed | (before - after)) - (after - before if is_original else set())
        for ids, version in self.purged:
            had = [self._keys(each.new) for each in self.changes if each.entry.id in ids]
            later = [
                self._keys(e.new) for e in self.changes if e.entry.id not in ids and e.is_original
            ]
            removed |= set[bytes]().union(*had).difference(self._keys(version), *later)
        return removed

    def without_removed(self, old: str, new: str, current: str) -> Change:
        """Leave out of a change the removed lines that the team's copy lacks.

        One under which it adds something stays, so that the two conflict.
        """
        if absent := self._removed - self._keys(current):
            known = {*self._keys(old), *absent, b""}
            lines = structure.nested(self.names[0], self._objects.lines(new))
            added = (line for line in lines if line_key(line) not in known)
            absent -= {line_key(each) for line in added for each in nesting.ancestors(line)}
        before, after = self._without(old, absent), self._without(new, absent)
        is_fragment = old and after and not (before or current)  # The file has been deleted.
        return (old, new) if is_fragment else (before, after)

    def _without(self, version: str, keys: set[bytes]) -> str:
        rest = without_lines(self._objects, self.names[0], version, keys)
        is_valid = not rest or structure.parses(self.names[0], self._objects.read(rest) or b"")
        return rest if is_valid else version

    def brings_back(self, version: str, current: str) -> bool:
        return not self._removed.isdisjoint(self._keys(version) - self._keys(current))

    def locate(self, view: View, name: str) -> str:
        """Return the file's name in `view`: this one, or else a later one."""
        return next(filter(view, self.names[self.names.index(name) :]), name)

    def inserted_by(self, changes: Iterable[PastChange]) -> set[bytes]:
        return {key for each in changes for key in self._keys(each.new) - self._keys(each.old)}

    def takes_out(self, old: str, new: str, changes: Iterable[PastChange], current: str) -> bool:
        """Say whether an edit removes a line that one of `changes` has yet to bring back."""
        missing = self._keys(old) - self._keys(new) - self._keys(current)
        return bool(missing and missing & self.inserted_by(changes))

    def is_simple(self, change: PastChange) -> bool:
        """Say whether it only adds and removes lines that occur once, so order is no matter."""
        if change.source != change.target or not all(map(self._objects.text, change[3:])):
            return False
        old, new = ([*map(line_key, self._objects.lines(each))] for each in change[3:])
        removed, added = changed_lines(old, new)
        counts = Counter(old) + Counter(new)
        return all(counts[line] == 1 for line in removed | added)

    def apply(self, change: PastChange, view: View, keep: str = "") -> Versions | None:
        """Return the files that change when it is applied to `view`. None is a conflict."""
        name = self.locate(view, change.source)
        if (merged := self._merged(change, view(name), keep)) is None:
            return None
        if name != change.source or change.source == change.target:
            return {name: merged}
        if there := view(change.target):
            unsent = self._keys(change.old) - self._keys(merged) - self._removed
            sides = self._without(change.old, unsent), merged, there
            merged = ancestry.merge(self._objects, change.target, sides, diff3.BOTH) or there
        return {name: "", change.target: merged}

    def _merged(self, change: PastChange, current: str, keep: str) -> str | None:
        following = [change.new]
        for later in self.changes[self.changes.index(change) + 1 :]:
            if later.old == following[-1]:
                following.append(later.new)
        if current in following:
            return current  # As when a pull request took it to the default branch.
        if not all(map(self._objects.text, (change.old, change.new, current))):
            if len(following) > 1:
                return current
            earlier = self.changes[: self.changes.index(change) + 1]
            return change.new if any(each.old == current for each in earlier) else None
        old, new = self.without_removed(change.old, change.new, current)
        before, after, present = map(self._keys, (old, new, current))
        if new and (typed_again := (before - after - self._removed) & present):
            old = without_lines(self._objects, change.target, old, typed_again)
            before -= typed_again
        is_applied = present >= after - before and present.isdisjoint(before - after)
        if is_applied and (self.is_simple(change) or not old):
            return current
        return ancestry.merge(self._objects, change.target, (old, new, current), keep)


def files(
    branches: BranchState, past: History, covered: Set[str] = frozenset()
) -> list[FileHistory]:
    """Return each shared file's history. The changes in `covered` count as sent again."""
    found: dict[str, FileHistory] = {}
    present = past.current.covered | covered
    for entry in past.everything if past.former else ():
        for change in _changes_of(entry):
            file = found.get(change.source) or found.get(change.target)
            file = found[change.source] = found[change.target] = file or FileHistory(
                branches.objects
            )
            file.names += [each for each in dict.fromkeys(change[1:3]) if each not in file.names]
            # A copy counts only for a clone that never saw the original.
            is_first_copy = entry.stands_for and not any(e.is_original for e in file.changes)
            if (change.is_original or is_first_copy) and present.isdisjoint((entry.id, change.id)):
                file.dropped.append(change)
            elif entry.id in present and entry.stands_for:
                file.dropped = [each for each in file.dropped if each.is_original]
            file.changes.append(change)
    for line in past.former:
        _note_purge(line.entries, found)
    return [
        file
        for file in dict.fromkeys(found.values())
        if all(name in branches.scope and is_safe(name) for name in file.names)
    ]


def positions(entries: Sequence[HistoryEntry]) -> dict[str, list[int]]:
    """Return, by path, the index of each entry that names it."""
    found = defaultdict(list)
    for at, entry in enumerate(entries):
        for path in entry.paths:
            found[path].append(at)
    return found


def _note_purge(entries: Sequence[HistoryEntry], files: dict[str, FileHistory]) -> None:
    ids = {name for entry in entries for name in entry.note.covers}
    for entry in (each for each in entries if each.note.covers):
        for path in filter(files.__contains__, entry.paths):
            version = entry.changes[path][1] if path in entry.changes else entry.note.sent[path][-1]
            if path == files[path].names[-1]:
                files[path].purged.append((ids, version))
