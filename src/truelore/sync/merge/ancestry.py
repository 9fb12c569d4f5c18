"""The versions that each file has had, and merges that use this history."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from truelore.git.plumbing import Change
from truelore.sync.merge import diff3, files
from truelore.sync.merge.diff3 import Lines
from truelore.sync.merge.files import SharedLines, TextFile
from truelore.sync.remote.history import HistoryEntry
from truelore.sync.repo.objects import ObjectStore

_CANDIDATE_BASES = 20
_UNKNOWN = "?"  # What a file was before a commit that names it, and does not change it.

Sizes = Callable[[], Mapping[bytes, int]] | None


class Lineage:
    def __init__(self, objects: ObjectStore, entries: Iterable[HistoryEntry]) -> None:
        self._objects = objects
        self.versions: dict[str, list[str]] = {}  # Oldest first, with those that were merged in.
        self.changes: dict[str, list[Change]] = {}
        self._origins: dict[str, str] = {}
        for entry in entries:
            self._origins |= {new: old for old, new in entry.renames.items()}
            for path in entry.paths:
                self.record(path, entry.changes.get(path), entry.note.sent.get(path, ()))

    def record(self, path: str, change: Change | None, sent: Sequence[str]) -> None:
        versions = self.versions.setdefault(path, [change[0] if change else _UNKNOWN])
        changes = self.changes.setdefault(path, [])
        versions += sent
        if change:
            versions.append(change[1])
            changes.append(change)

    def knows(self, path: str, version: str) -> bool:
        befores = (old for old, _ in self.changes.get(path, ()))
        return version in self.versions.get(path, ()) or version in befores

    def deleted(self, path: str) -> str:
        """Return the last version of a file that is gone now, if there is one."""
        if any(new for _, new in self.changes.get(path, [])[-1:]):
            return ""
        latest_first = self.versions.get(path, [])[::-1]
        return next((each for each in latest_first if each not in ("", _UNKNOWN)), "")

    def former_names(self, path: str) -> list[str]:
        names = [path]
        while (earlier := self._origins.get(names[-1])) and earlier not in names:
            names.append(earlier)
        return names[1:]

    def ever_followed(self, path: str, old: str, new: str) -> bool:
        versions = self.versions.get(path, [])
        return new in versions[versions.index(old) + 1 if old in versions else 1 :]

    def followed(self, path: str, old: str, new: str) -> bool:
        """Say whether `new` came after the last time that the file was `old`."""
        latest_first = self.versions.get(path, [])[::-1]
        return new in latest_first[: latest_first.index(old) if old in latest_first else -1]

    def _lines(self, version: str) -> set[bytes]:
        text = self._objects.text(version)
        return set(text.lines) if text else set()

    def shared_lines(self, path: str, others: Sequence[Change] = ()) -> SharedLines:
        found, names = SharedLines(set(), set()), [path, *self.former_names(path)]
        for change in (*(each for name in names for each in self.changes.get(name, ())), *others):
            old, new = map(self._lines, change)
            found.added.update(new - old)
            found.removed.update(old - new if change[1] else ())
        return found

    def replay(
        self, path: str, change: Change, current: str, deletes: bool, others: Sequence[Change] = ()
    ) -> str | None:
        """Apply to `current` the part of a change that was never shared. None is a conflict."""
        old, new = change
        base, changed, present = map(self._objects.text, (old, new, current))
        if not (base and changed and present and new):
            return merge(self._objects, old, new, current) if new or deletes else current
        shared = self.shared_lines(path, others)
        if files.unshared(base.lines, changed.lines, present.lines, shared, deletes) == base.lines:
            return current
        start = self._closest(path, base, changed.lines, is_new=not old)
        if not current:
            return None if old or start is not base else new
        # A file that seems new lacks the lines that came later, so it may reword and not delete.
        sides = start.lines, changed.lines, present.lines
        fresh = files.unshared(*sides, shared, deletes=deletes and bool(old), rewords=deletes)
        data = files.merge((start, changed._replace(lines=fresh), present))
        return None if data is None else self._objects.add(data, current)

    def _closest(self, path: str, base: TextFile, new: Lines, is_new: bool) -> TextFile:
        """A pull request may have a shared version with a reviewer's change on top. Find it."""
        best, least, ancient = base, diff3.distance(base.lines, new), set(base.lines)
        for _, version in self.changes.get(path, [])[-_CANDIDATE_BASES:]:
            if not (text := self._objects.text(version)) or not version:
                continue
            drops_lines = any(
                hunk.end - hunk.start > len(hunk.lines)
                and not ancient.issuperset(text.lines[hunk.start : hunk.end])
                for hunk in diff3.hunks(text.lines, new)
            )
            if (is_new or not drops_lines) and (far := diff3.distance(text.lines, new)) < least:
                best, least = text, far
        return best


def merge(
    objects: ObjectStore, base: str, mine: str, theirs: str, keep: str = "", sizes: Sizes = None
) -> str | None:
    """Merge three versions. None is a conflict, which `keep` resolves if it can."""
    if mine in (base, theirs) or theirs == base:
        return theirs if mine == base else mine
    chosen = {diff3.MINE: mine, diff3.THEIRS: theirs}.get(keep)
    if not (mine and theirs):
        return (mine or theirs) if keep == diff3.BOTH else chosen
    base_mode, _, old = base.partition(" ")
    (my_mode, ours), (their_mode, others) = mine.split(" ", 1), theirs.split(" ", 1)
    mode = their_mode if my_mode == base_mode else my_mode
    if ours in (old, others) or others == old:
        return f"{mode} {others if ours == old else ours}"
    texts = [text for text in map(objects.text, (base, mine, theirs)) if text]
    data = files.merge(texts, keep, sizes) if len(texts) == 3 else None
    return chosen if data is None else objects.add(data, f"{mode} {ours}")
