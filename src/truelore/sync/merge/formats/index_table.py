"""Merge the table of a generated INDEX.md row by row."""

import re
from collections.abc import Mapping, Sequence

from truelore.sync.merge import diff3
from truelore.sync.merge.diff3 import Keyed, Lines, Merger

_GENERATED = re.compile(rb"> Auto-generated\. Updated: [\d-]*")
_ROW = re.compile(rb"\| *`+ ?(.+?) ?`+ *\|")
_COUNT = re.compile(rb"\(\d+ files?\)")
_TABLE = b"|\0\n"  # It stands for the rows while the rest is merged.


def _table(document: Lines) -> tuple[Keyed, Lines] | None:
    """Return an index's rows by name, and the rest with placeholders for the rows and date."""
    at = [index for index, line in enumerate(document) if _ROW.match(line)]
    rows: Keyed = {_ROW.findall(document[index])[0]: [document[index]] for index in at}
    if not at or at[-1] - at[0] + 1 != len(rows) or not any(map(_GENERATED.match, document)):
        return None
    rest = [*document[: at[0]], _TABLE, *document[at[-1] + 1 :]]
    return rows, [_GENERATED.sub(b"\0", line) for line in rest]


def merge(
    sides: Sequence[Lines], keep: str, sizes: Mapping[bytes, int], merge_rest: Merger
) -> Lines | None:
    """Rebuild the table from both sides' rows. `sizes` counts the files in each subfolder."""
    base, mine, theirs = map(_table, sides)
    if not (mine and theirs and (base or not sides[0])):
        return None
    base = base or ({}, theirs[1] if mine[1] == theirs[1] else [])

    def merge_row(was: Lines, a: Lines, b: Lines) -> Lines | None:
        was, a_words, b_words = ([_COUNT.sub(b"", row) for row in side] for side in (was, a, b))
        if a_words in (was, b_words) or b_words == was:
            return b if a_words == was else a
        return diff3.merge(was, a, b, keep) if was else b  # Two first descriptions are generated.

    rows = diff3.merge_by_key(base[0], mine[0], theirs[0], merge_row)
    rest = merge_rest(base[1], mine[1], theirs[1])
    if rows is None or rest is None or rest.count(_TABLE) != 1:
        return None
    table = []
    for name in sorted(rows, key=lambda name: (not name.endswith(b"/"), name.lower(), name)):
        size = sizes.get(name, 0)
        count = b"(1 file)" if size == 1 else b"(%d files)" % size
        table += [_COUNT.sub(count, row) if size else row for row in rows[name]]
    latest = max(_GENERATED.findall(b"".join((*sides[1], *sides[2]))))
    at = rest.index(_TABLE)
    return [line.replace(b"\0", latest) for line in (*rest[:at], *table, *rest[at + 1 :])]
