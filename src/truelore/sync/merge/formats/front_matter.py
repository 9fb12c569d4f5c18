"""Merge front matter key by key. It works on bytes, so any encoding and layout survive."""

import re
from collections.abc import Sequence
from functools import partial

from truelore.documents import frontmatter
from truelore.sync.merge import checked_merge, diff3, nesting
from truelore.sync.merge.diff3 import BOTH, MINE, THEIRS, Keyed, Lines, Merger

_KEY = re.compile(rb"([\w\"'$][^:\n]*):(?:\s|$)")
_FLOW_LIST = re.compile(rb"([^:]*: *\[)([^][{}\"'#]*)(\]\s*)")
DATE_KEY = r"(?i:\w*(?:updated|modified|verified|reviewed)\w*)"  # Of two dates, the later wins.
_DATE = re.compile(DATE_KEY.encode() + rb": *[\"']?\d{4}-\d\d-\d\d.*\s*")
_FLOW_ITEM = re.compile(rb"[^,\s](?:[^,]*[^,\s])?")


def _split(document: Lines) -> tuple[Lines, Lines]:
    """Return the front matter with its fences, and the rest."""
    text = b"".join(document).decode("latin-1")  # Any bytes fit, and only the fences matter.
    block = frontmatter.locate(text)
    end = text.count("\n", 0, block.body_start) if block else 0
    return document[:end], document[end:]


def _by_key(block: Lines) -> Keyed | None:
    """The opening fence is the first part, and the closing one is left out."""
    parts, key = {b"": list(block[:1])}, b""
    for line in block[1:-1]:
        if found := _KEY.match(line):
            if (key := found[1]) in parts:
                return None
            parts[key] = []
        parts[key].append(line)
    return dict(parts)


def _value(base: Lines, mine: Lines, theirs: Lines, keep: str) -> Lines | None:
    if len(mine) == len(theirs) == 1:
        if _DATE.fullmatch(mine[0]) and _DATE.fullmatch(theirs[0]):
            return max(mine, theirs, key=lambda side: re.sub(rb"\D", b"", side[0]))
        was, a, b = (_FLOW_LIST.fullmatch(b"".join(side)) for side in (base, mine, theirs))
        if a and b and (was or not base):
            old, ours, others = (_FLOW_ITEM.findall(m[2]) if m else [] for m in (was, a, b))
            kept = [x for x in others + ours if x not in old or (x in ours and x in others)]
            return [b[1] + b", ".join(dict.fromkeys(kept)) + b[3]]
    elif mine and theirs and mine[0] == theirs[0]:
        items = [line for side in (base, mine, theirs) for line in side[1:]]
        is_list = all(line.lstrip().startswith(b"- ") for line in items)
        merged = checked_merge.merge(
            base or mine[:1], mine, theirs, keep if is_list else "", nesting.of_yaml
        )
        if merged is not None and (is_list or not _repeats_a_key(merged)):
            return merged
    if keep == BOTH:  # A key has one value, so the other becomes a comment.
        return [*mine, *(b"# " + line for line in theirs)] if mine else theirs
    return {MINE: mine, THEIRS: theirs}.get(keep)


def _repeats_a_key(value: Lines) -> bool:
    keys = [line.partition(b":")[0] for line in value[1:] if _KEY.match(line.lstrip())]
    outer = [key for key in keys if value[1].startswith(key[: len(key) - len(key.lstrip())])]
    return len(outer) != len(set(outer))


def _merge_blocks(base: Lines, mine: Lines, theirs: Lines, keep: str) -> Lines | None:
    if mine in (base, theirs) or theirs == base:
        return theirs if mine == base else mine
    if not (mine and theirs):
        return {MINE: mine, THEIRS: theirs, BOTH: mine or theirs}.get(keep)
    was, a, b = map(_by_key, (base, mine, theirs))
    if was is None or a is None or b is None:
        return diff3.merge(base, mine, theirs, keep)
    fields = diff3.merge_by_key(was, a, b, partial(_value, keep=keep))
    if fields is None:
        return None
    closing = theirs[-1] if mine[-1:] == base[-1:] else mine[-1]
    return [*(line for value in fields.values() for line in value), closing]


def merge(sides: Sequence[Lines], keep: str, merge_body: Merger) -> Lines | None:
    """Merge front matter by key, and the rest with `merge_body`. The sides start with the base."""
    base, mine, theirs = map(_split, sides)
    block = _merge_blocks(base[0], mine[0], theirs[0], keep)
    body = None if block is None else merge_body(base[1], mine[1], theirs[1])
    return None if block is None or body is None else [*block, *body]
