"""Cut a change into edits, leaving out what only moved or was formatted anew."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from truelore.impact.diff import FileDiff
from truelore.verify.code.usages import is_product

NEAR_LINES = 3
MAX_LINE = 1000  # Characters. A longer line is data.
_MAX_SCOPES = 3
# Formatters add and drop commas and semicolons, and swap quotes.
_SYMBOL = re.compile(r"""["'][^"']*["']|\w+|[^\w\s,;]""")
_COMMENT = re.compile(r'^(?:[#*](?: |$)|//|/\*|\*/).*|^"""(?s:.*?)"""$', re.MULTILINE)


class Edit(NamedTuple):
    """Edited lines that lie together, as a range of a `FileDiff`'s lines."""

    file: FileDiff
    start: int
    end: int
    scopes: list[int]  # The lines that enclose it, nearest first.
    removed: list[str]  # The lines, or only the old names if it `is_rename`.
    added: list[str]
    is_rename: bool = False

    @property
    def context(self) -> list[str]:
        """The enclosing lines. What they declare is no different after a rename within it."""
        return [] if self.is_rename else [self.file.lines[i][:MAX_LINE] for i in self.scopes]

    @property
    def checksum(self) -> int:
        """It stays the same when other parts of the file are edited."""
        return zlib.crc32(ascii((self.file.path, self.context, self.removed, self.added)).encode())

    @property
    def alters_the_product(self) -> bool:
        texts = ("\n".join(map(str.strip, lines)) for lines in (self.removed, self.added))
        return is_product(self.file.path) and any(_COMMENT.sub("", each).strip() for each in texts)


def by_file(files: Sequence[FileDiff]) -> list[list[Edit]]:
    before, after = (
        Counter(line[1:].strip() for file in files for line in file.lines if line[0] == mark)
        for mark in "-+"
    )
    moved = {"", *(text for text, count in before.items() if after[text] == count)}
    return [list(_of_file(file, moved)) for file in files]


def _of_file(file: FileDiff, moved: set[str]) -> Iterator[Edit]:
    groups: list[list[int]] = []
    for index, line in enumerate(file.lines):
        if line[0] != " " and line[1:].strip() not in moved:
            if not groups or index - groups[-1][-1] > NEAR_LINES + 1:
                groups.append([])
            groups[-1].append(index)
    if not groups:
        if file.is_deleted:  # Its lines have moved, and only its name is gone.
            yield Edit(file, 0, 1, [], [], [], is_rename=True)
        return
    enclosing, found = scopes(file.lines, {group[0] for group in groups}), []
    for group in groups:
        lines = [file.lines[index][:MAX_LINE] for index in group]
        removed, added = ([line[1:] for line in lines if line[0] == mark] for mark in "-+")
        found.append(Edit(file, group[0], group[-1] + 1, enclosing[group[0]], removed, added))
    swaps = list(map(_swaps, found))
    renames = _renames(file, Counter(pair for each in swaps for pair in each or ()))
    for edit, pairs in zip(found, swaps, strict=True):
        if pairs is None or not renames.issuperset(pairs):
            yield edit
        elif pairs:
            old, new = map(list, zip(*pairs, strict=True))
            yield edit._replace(removed=old, added=new, is_rename=True)


def _swaps(edit: Edit) -> list[tuple[str, str]] | None:
    """Return the symbols that took another's place, or None if more than that differs."""
    old, new = (
        _SYMBOL.findall(" ".join(lines).replace("'", '"')) for lines in (edit.removed, edit.added)
    )
    if not old or len(old) != len(new):
        return None
    return [pair for pair in zip(old, new, strict=True) if pair[0] != pair[1]]


def _renames(file: FileDiff, swaps: Counter[tuple[str, str]]) -> set[tuple[str, str]]:
    """A renamed name is swapped where it is declared and where it is used, and is left nowhere."""
    repeated = {pair for pair, n in swaps.items() if n > 1 and all(map(str.isidentifier, pair))}
    if not repeated:
        return set()
    # A member keeps its dot here, so that a variable's namesake in a library does not count.
    had, has = (
        set(re.findall(r"\.?\w+", " ".join(line for line in file.lines if line[0] != mark)))
        for mark in "+-"
    )
    lost, gained = had - has, has - had
    return {
        (old, new)
        for old, new in repeated
        if old in lost and new in gained and {old.lower(), new.lower()} != {"true", "false"}
    }


def scopes(lines: list[str], wanted: set[int]) -> dict[int, list[int]]:
    """Return the lines that enclose each wanted one. Indentation tells, in any language."""
    found, enclosing = {}, list[tuple[int, int]]()
    for index, line in enumerate(lines[: max(wanted) + 1]):
        content = line[1:].lstrip()
        indent = len(line) - len(content)
        # A line such as `) -> int:` goes on with the one that it closes.
        goes_on = not content or content[0] in ")]{"
        while enclosing and not goes_on and enclosing[-1][0] >= indent:
            enclosing.pop()
        if index in wanted:
            found[index] = [each for _, each in reversed(enclosing[-_MAX_SCOPES:])]
        if not goes_on:
            enclosing.append((indent, index))
    return found
