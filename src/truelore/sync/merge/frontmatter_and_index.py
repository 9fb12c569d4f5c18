"""Merge the parts of a document that are not prose: front matter, and a generated index."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from truelore.sync.merge import diff3
from truelore.sync.merge.diff3 import BOTH, MINE, Lines

_KEY = re.compile(rb"([\w\"'$][^:\n]*):(?:\s|$)")
_FLOW_LIST = re.compile(rb"([^:]*: *\[)([^][{}\"'#]*)(\]\s*)")
_STAMP = re.compile(
    rb"(?i:\w*(?:updated|modified|verified|reviewed)\w*): *[\"']?\d{4}-\d\d-\d\d.*\s*"
)
_GENERATED = re.compile(rb"> Auto-generated\. Updated: [\d-]*")
_ROW = re.compile(rb"\| *`+ ?(.+?) ?`+ *\|")
_COUNT = re.compile(rb"\(\d+ files?\)")

Keyed = dict[bytes, Lines]
Settle = Callable[[Lines, Lines, Lines], Lines | None]


def _by_key(sides: Sequence[Keyed], settle: Settle) -> Keyed | None:
    base, mine, theirs = sides
    merged = {}
    for key in {**theirs, **mine}:
        was, a, b = (side.get(key, []) for side in (base, mine, theirs))
        value = b if a in (was, b) else a if b == was else settle(was, a, b)
        if value is None:
            return None
        merged[key] = value
    return merged


def _split(document: Lines) -> tuple[Keyed, Lines] | None:
    """Return the front matter by key, with the opening fence as its first part, and the rest."""
    if not document or document[0].removeprefix(b"\xef\xbb\xbf").rstrip() != b"---":
        return None
    parts, key = {b"": [document[0]]}, b""
    for index, line in enumerate(document[1:], 1):
        if line.rstrip() in (b"---", b"..."):
            return {**parts}, document[index:]
        if found := _KEY.match(line):
            if (key := found[1]) in parts:
                return None
            parts[key] = []
        parts[key].append(line)
    return None


def _value(base: Lines, mine: Lines, theirs: Lines, keep: str) -> Lines | None:
    if len(mine) == len(theirs) == 1:
        if _STAMP.fullmatch(mine[0]) and _STAMP.fullmatch(theirs[0]):
            return max(mine, theirs, key=lambda side: re.sub(rb"\D", b"", side[0]))
        was, a, b = (_FLOW_LIST.fullmatch(b"".join(side)) for side in (base, mine, theirs))
        if a and b and (was or not base):
            old, ours, others = (
                re.findall(rb"[^,\s](?:[^,]*[^,\s])?", m[2]) if m else [] for m in (was, a, b)
            )
            kept = [x for x in others + ours if x not in old or (x in ours and x in others)]
            return [b[1] + b", ".join(dict.fromkeys(kept)) + b[3]]
    elif mine and theirs and mine[0] == theirs[0]:
        items = [line for side in (base, mine, theirs) for line in side[1:]]
        is_list = all(line.lstrip().startswith(b"- ") for line in items)
        merged = diff3.merge(base or mine[:1], mine, theirs, keep * is_list)
        if merged is not None and (is_list or not _repeats_a_key(merged)):
            return merged
    if keep == BOTH and mine and theirs:  # A key has one value, so the other becomes a comment.
        return [*mine, *(b"# " + line for line in theirs)]
    return (
        mine or theirs if keep == BOTH else None if not keep else mine if keep == MINE else theirs
    )


def _repeats_a_key(value: Lines) -> bool:
    keys = [line.partition(b":")[0] for line in value[1:] if _KEY.match(line.lstrip())]
    outer = [key for key in keys if value[1].startswith(key[: len(key) - len(key.lstrip())])]
    return len(outer) != len(set(outer))


def merge(sides: Sequence[Lines], keep: str, merge_body: Settle) -> Lines | None:
    """Merge front matter by key, and the rest with `merge_body`. The sides start with the base."""
    base, mine, theirs = map(_split, sides)
    if not (mine and theirs):
        return merge_body(*sides)
    base = base or ({}, [*theirs[1][:1], *sides[0]] if sides[0] else [])
    fields = _by_key((base[0], mine[0], theirs[0]), partial(_value, keep=keep))
    body = merge_body(base[1], mine[1], theirs[1])
    if fields is None or body is None:
        return None
    return [*(line for value in fields.values() for line in value), *body]


def _table(document: Lines) -> tuple[Keyed, Lines] | None:
    """Return an index's rows by name, and the rest with one mark for them and no date."""
    at = [index for index, line in enumerate(document) if _ROW.match(line)]
    rows: Keyed = {_ROW.findall(document[index])[0]: [document[index]] for index in at}
    if not at or at[-1] - at[0] + 1 != len(rows) or not any(map(_GENERATED.match, document)):
        return None
    rest = [*document[: at[0]], b"|\0", *document[at[-1] + 1 :]]
    return rows, [_GENERATED.sub(b"\0", line) for line in rest]


def index(sides: Sequence[Lines], keep: str, sizes: Mapping[bytes, int]) -> Lines | None:
    """Make the table anew from both sides' rows. `sizes` counts the files in each subfolder."""
    base, mine, theirs = map(_table, sides)
    if not (mine and theirs and (base or not sides[0])):
        return None
    base = base or ({}, theirs[1] if mine[1] == theirs[1] else [])

    def settle(was: Lines, a: Lines, b: Lines) -> Lines | None:
        was, a_words, b_words = ([_COUNT.sub(b"", row) for row in side] for side in (was, a, b))
        if a_words in (was, b_words) or b_words == was:
            return b if a_words == was else a
        return diff3.merge(was, a, b, keep) if was else b  # Two first descriptions are generated.

    rows = _by_key((base[0], mine[0], theirs[0]), settle)
    rest = diff3.merge(base[1], mine[1], theirs[1], keep)
    if rows is None or rest is None or rest.count(b"|\0") != 1:
        return None
    table = []
    for name in sorted(rows, key=lambda name: (not name.endswith(b"/"), name.lower(), name)):
        size = sizes.get(name, 0)
        count = f"({size} file{'s' * (size != 1)})".encode()
        table += [_COUNT.sub(count, row) if size else row for row in rows[name]]
    latest = max(_GENERATED.findall(b"".join((*sides[1], *sides[2]))))
    at = rest.index(b"|\0")
    return [line.replace(b"\0", latest) for line in (*rest[:at], *table, *rest[at + 1 :])]
