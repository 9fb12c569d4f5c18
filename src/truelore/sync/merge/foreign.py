"""Take in versions that were made outside sync: on the default branch, or by a merge or rebase.

Such a version mixes new text with text that was shared long ago, and may since have been reworded
or removed. The exchange branch's record tells the two apart, line by line. Only the new part is
merged, from a base that is the same version without that part.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from truelore.git.plumbing import Change
from truelore.sync.merge import ancestry, conflict_markers, diff3
from truelore.sync.merge.ancestry import Lineage
from truelore.sync.merge.diff3 import Hunk, Lines
from truelore.sync.repo.objects import ObjectStore

_MAX_VERSIONS = 300  # Of one file, whose lines are read.


def select(lines: Lines, is_wanted: Callable[[bytes], bool]) -> list[bytes]:
    """Filter lines. A blank one goes with the text after it, or at the end with that before it."""
    chosen: list[bytes] = []
    keeps = next((is_wanted(line) for line in reversed(lines) if line.strip()), True)
    for line in reversed(lines):
        if keeps := is_wanted(line) if line.strip() else keeps:
            chosen.append(line)
    return chosen[::-1]


def text_lines(lines: Iterable[bytes]) -> set[bytes]:
    return set(filter(bytes.strip, lines))


def changed_lines(old: Lines, new: Lines) -> tuple[set[bytes], set[bytes]]:
    """Return the lines that a change took out, and those that it put in. A moved one is in both."""
    hunks = diff3.hunks(old, new)
    removed = text_lines(line for hunk in hunks for line in old[hunk.start : hunk.end])
    return removed, text_lines(line for hunk in hunks for line in hunk.lines)


def without_new_lines(objects: ObjectStore, version: str, known: Sequence[str]) -> str:
    """Return `version` with only those lines that one of the `known` versions has."""
    unknown = text_lines(objects.lines(version))
    for other in dict.fromkeys(known[:_MAX_VERSIONS]):
        if unknown:
            unknown.difference_update(objects.lines(other))
    return objects.with_lines(version, select(objects.lines(version), lambda x: x not in unknown))


class Merged(NamedTuple):
    version: str | None  # None is a conflict.
    withholds: bool = False  # The change would also take away shared text, which was kept.


class ForeignChanges:
    """Merges commits that sync did not make into the team's version of one file."""

    def __init__(self, objects: ObjectStore, lineage: Lineage, path: str) -> None:
        self._objects, self._lineage, self._path = objects, lineage, path
        self._added: set[bytes] = set()  # Through the exchange branch.
        self._removed: set[bytes] = set()
        for name in (path, *lineage.former_names(path)):
            for old, new, _ in lineage.authored.get(name, [])[-_MAX_VERSIONS:]:
                removed, added = changed_lines(objects.lines(old), objects.lines(new))
                self._added |= added
                if new or name == path:  # Else it is the rename.
                    self._removed |= removed

    def merge(self, change: Change, current: str, is_revert: bool = False) -> Merged:
        objects, path, (old, new) = self._objects, self._path, change
        # A file that is back at an earlier version may come from a revert or a careless merge.
        is_deliberate = not (is_revert or (new and self._lineage.knows(path, new)))
        if (clean := conflict_markers.removed(objects, new, old)) != new:
            new, is_deliberate = clean, False
        if not (new and all(map(objects.text, (old, new, current)))):
            is_shared = not self._added.isdisjoint(objects.lines(old)) or not objects.text(old)
            if is_deliberate or not is_shared:
                return Merged(ancestry.merge(objects, path, (old, new, current)))
            return Merged(current, withholds=True)
        carried = self._carried(old, new) if is_deliberate else ""
        sides = [objects.lines(each) for each in (carried or old, new, current)]
        lines, withholds = self._base(sides, is_deliberate, is_deliberate and not carried)
        base = objects.with_lines(new, lines)
        if base and old:  # Keep a change of mode.
            base = old[:6] + base[6:]
        return Merged(ancestry.merge(objects, path, (base, new, current)), withholds)

    def _carried(self, old: str, new: str) -> str:
        """Return the latest shared version that a pull request is known to have carried.

        A branch gets all of a shared change at once, so one of its lines proves the rest.
        """
        arrived = text_lines(self._objects.lines(new)) - set(self._objects.lines(old))
        for change in reversed(self._lineage.authored.get(self._path, [])[-_MAX_VERSIONS:]):
            before, after = map(self._objects.lines, change[:2])
            if arrived.intersection(after).difference(before):
                return change.authors_version if self._objects.text(change.authors_version) else ""
        return ""

    def _base(
        self, sides: Sequence[Lines], may_reword: bool, may_delete: bool
    ) -> tuple[Lines, bool]:
        """Undo in `new` the changes that the team lacks. Also say if a removal is withheld."""
        old, new, current = sides
        had, has = Counter(old), Counter(current)
        inserted = changed_lines(old, new)[1]
        shared = {line for line in inserted if line in self._removed or has[line] > had[line]}
        undone, withheld = [], set[bytes]()
        for hunk in diff3.hunks(new, old):
            added = text_lines(new[hunk.start : hunk.end])
            is_original = added.isdisjoint(shared)
            # Those that the team has too. One that it has removed or moved is dealt with.
            gone = {x for x in text_lines(hunk.lines) - shared if has[x] >= had[x]}
            if is_original and added and may_reword:
                gone = text_lines(hunk.lines) - shared  # If the team changed one, it conflicts.
            elif not (is_original and may_delete):
                protected = (gone & self._added) - inserted
                gone, withheld = gone - protected, withheld | protected
            if added or gone:
                kept = select(new[hunk.start : hunk.end], shared.__contains__) if added else []
                restored = select(hunk.lines, gone.__contains__) if gone else []
                undone.append(Hunk(hunk.start, hunk.end, [*restored, *kept]))
        return diff3.applied(new, undone), bool(withheld)
