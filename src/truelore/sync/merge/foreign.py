"""Take in versions that were made outside sync: on the default branch, or by a merge or rebase.

Such a version mixes new text with text that was shared long ago, and may since have been reworded
or removed. The exchange branch's record tells the two apart, line by line. Only the new part is
merged, from a base that is the same version without that part.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set
from itertools import pairwise
from typing import NamedTuple

from truelore.git.plumbing import Change
from truelore.sync.merge import ancestry, conflict_markers, diff3
from truelore.sync.merge.ancestry import Lineage
from truelore.sync.merge.diff3 import Hunk, Lines
from truelore.sync.merge.formats import structure
from truelore.sync.repo.objects import ObjectStore

_MAX_VERSIONS = 300  # Of one file, whose lines are read.
_NO_COMMA = re.compile(rb"[\[{:]\0|\0\s*[\]}]")  # After an opening, or before a closing.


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


def line_key(line: bytes) -> bytes:
    """Return what identifies a line. In JSON, one gains a comma when another is added after it."""
    return line.rstrip().removesuffix(b",")


def line_keys(objects: ObjectStore, version: str) -> set[bytes]:
    return set(map(line_key, objects.lines(version))) - {b""}


def rebuilt(objects: ObjectStore, path: str, version: str, lines: Lines) -> str:
    """Return a version with other lines. In JSON, the commas between them are put right."""
    if structure.suffix(path) in structure.JSON and list(lines) != list(objects.lines(version)):
        lines = [
            line_key(line) + (b"\n" if _NO_COMMA.search(line_key(line) + b"\0" + after) else b",\n")
            for line, after in pairwise([*filter(bytes.strip, lines), b"]"])
        ]
    return objects.with_lines(version, lines)


def without_lines(objects: ObjectStore, path: str, version: str, keys: Set[bytes]) -> str:
    kept = select(objects.lines(version), lambda line: line_key(line) not in keys)
    return rebuilt(objects, path, version, kept)


def without_new_lines(objects: ObjectStore, path: str, version: str, known: Sequence[str]) -> str:
    """Return `version` with only those lines that one of the `known` versions has."""
    unknown = set(map(line_key, objects.lines(version)))
    for other in list(dict.fromkeys(known))[:_MAX_VERSIONS]:
        if unknown:
            unknown.difference_update(map(line_key, objects.lines(other)))
    return without_lines(objects, path, version, unknown)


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
                removed, added = changed_lines(self._keys(old), self._keys(new))
                self._added |= added
                if new or name == path:  # Else it is the rename.
                    self._removed |= removed

    def _keys(self, version: str) -> Lines:
        """Return a version's lines; in JSON without their commas, which `rebuilt` puts back."""
        lines = self._objects.lines(version)
        is_json = structure.suffix(self._path) in structure.JSON
        return [line_key(line) + b"\n" for line in lines] if is_json else lines

    def merge(self, change: Change, current: str, is_revert: bool = False) -> Merged:
        objects, path, (old, new) = self._objects, self._path, change
        # A file that is back at an earlier version may come from a revert or a careless merge.
        is_deliberate = not (is_revert or (new and self._lineage.knows(path, new)))
        if (clean := conflict_markers.removed(objects, new, old)) != new:
            new, is_deliberate = clean, False
        if not (new and all(map(objects.text, (old, new, current)))):
            is_shared = not self._added.isdisjoint(self._keys(old)) or not objects.text(old)
            if is_deliberate or not is_shared:
                return Merged(ancestry.merge(objects, path, (old, new, current)))
            return Merged(current, withholds=True)
        carried = self._carried(old, new) if is_deliberate else ""
        sides = [self._keys(each) for each in (carried or old, new, current)]
        lines, withholds = self._base(sides, is_deliberate, is_deliberate and not carried)
        base = rebuilt(objects, path, new, lines)
        if base and old:  # Keep a change of mode.
            base = old[:6] + base[6:]
        return Merged(ancestry.merge(objects, path, (base, new, current)), withholds)

    def _carried(self, old: str, new: str) -> str:
        """Return the latest shared version that a pull request is known to have carried.

        A branch gets all of a shared change at once, so one of its lines proves the rest.
        """
        arrived = text_lines(self._keys(new)) - set(self._keys(old))
        for change in reversed(self._lineage.authored.get(self._path, [])[-_MAX_VERSIONS:]):
            before, after = map(self._keys, change[:2])
            if arrived.intersection(after).difference(before):
                return change.authors_version if self._objects.text(change.authors_version) else ""
        return ""

    def _base(
        self, sides: Sequence[Lines], may_reword: bool, may_delete: bool
    ) -> tuple[Lines, bool]:
        """Undo in `new` the changes that the team lacks. Also say if a removal is withheld."""
        old, new, current = sides
        had, has = Counter(old), Counter(current)
        inserted = changed_lines(new, old)[0]  # By the same alignment as the hunks below.
        shared = {line for line in inserted if line in self._removed or has[line] > had[line]}
        if not may_delete:  # Git doubles a line that reached both sides of a merge through sync.
            shared |= {line for line in inserted & self._added if has[line]}
        undone, withheld = [], set[bytes]()
        for hunk in diff3.hunks(new, old):
            added = text_lines(new[hunk.start : hunk.end])
            is_original = added.isdisjoint(shared)
            # Those that the team has too. One that it has removed or moved is dealt with.
            gone = {x for x in text_lines(hunk.lines) - shared if has[x] >= had[x]}
            # Git's merge can remove a repeated line a second time, from another place.
            gone -= {line for line in gone & self._removed if had[line] > 1}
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
