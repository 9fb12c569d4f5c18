"""Compare and merge lists of lines. They are bytes, and are never decoded."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from truelore.sync.merge import alignment
from truelore.sync.merge.nesting import BLOCK, INSIDE, depth, first_words, parent

MINE, THEIRS, BOTH = "mine", "theirs", "both"
ITEM = alignment.ITEM

Lines = Sequence[bytes]
Keyed = dict[bytes, Lines]
Merger = Callable[[Lines, Lines, Lines], Lines | None]  # Of base, mine and theirs.


class Hunk(NamedTuple):
    """`lines` stand in place of the original's `start` to `end`."""

    start: int
    end: int
    lines: Lines


def hunks(old: Lines, new: Lines) -> list[Hunk]:
    return [Hunk(a, end, new[b:new_end]) for a, end, b, new_end in alignment.spans(old, new)]


def applied(old: Lines, changes: Sequence[Hunk], start: int = 0, end: int = -1) -> list[bytes]:
    result: list[bytes] = []
    for hunk in changes:
        result += [*old[start : hunk.start], *hunk.lines]
        start = hunk.end
    return [*result, *old[start : len(old) if end < 0 else end]]


def edits(old: Lines, new: Lines) -> list[Hunk]:
    """Unlike `hunks`, this sets each rewording apart from the changes beside it."""
    return [Hunk(a, end, new[b:new_end]) for a, end, b, new_end in alignment.edits(old, new)]


def _around_insertions(base: Lines, changes: list[Hunk], others: list[Hunk]) -> Iterator[Hunk]:
    """Cut a deletion where the other side inserted a sibling of the deleted items or blocks."""
    inserted = {hunk.start: hunk.lines for hunk in others if hunk.start == hunk.end}
    for hunk in changes:
        start, outermost = hunk.start, INSIDE
        for at in range(start + 1, hunk.end + 1) if not hunk.lines else ():
            outermost = min(outermost, depth(base[at - 1]))
            if not (lines := inserted.get(at)):
                continue
            if lines[0].strip() and start == hunk.start and not base[start].strip():
                start += 1  # What is left of the block needs the blank line before it.
            words = first_words(lines)
            if depth(words) <= outermost and (depth(words) < INSIDE or ITEM.match(words)):
                yield from [Hunk(start, at, [])] if start < at else []
                start = at
        if hunk.lines or start < hunk.end:
            yield hunk._replace(start=start)


def _less_repeats(changes: list[Hunk], others: list[Hunk]) -> Iterator[Hunk]:
    """Leave out an insertion that the other side made too, as part of a change beside it."""
    beside = {at: hunk for hunk in others if hunk.end > hunk.start for at in hunk[:2]}
    for hunk in changes:
        other = beside.get(hunk.start) if hunk.start == hunk.end else None
        if not (other and any(map(bytes.strip, hunk.lines)) and _within(hunk.lines, other.lines)):
            yield hunk


def _overlapping(mine: list[Hunk], theirs: list[Hunk]) -> Iterator[tuple[list[Hunk], list[Hunk]]]:
    tagged = [(hunk, side) for side, changes in enumerate((mine, theirs)) for hunk in changes]
    group: tuple[list[Hunk], list[Hunk]] = ([], [])
    start = end = -1
    for hunk, side in sorted(tagged, key=lambda pair: pair[0][:2]):
        if hunk.start >= end and not start == end == hunk.end:
            if any(group):
                yield group
            group, start = ([], []), hunk.start
        group[side].append(hunk)
        end = max(end, hunk.end)
    if any(group):
        yield group


def merge(
    base: Lines, mine: Lines, theirs: Lines, keep: str = "", resolve: Merger | None = None
) -> list[bytes] | None:
    """Return both sides' changes together.

    Where they conflict, try `resolve`, then take `keep`, or else return None.
    """
    if mine in (base, theirs) or theirs == base:
        return list(theirs if mine == base else mine)
    ours, others = edits(base, mine), edits(base, theirs)
    ours, others = (list(_around_insertions(base, *x)) for x in ((ours, others), (others, ours)))
    ours, others = list(_less_repeats(ours, others)), list(_less_repeats(others, ours))
    merged = []
    for a, b in _overlapping(ours, others):
        start, end = min(hunk.start for hunk in a + b), max(hunk.end for hunk in a + b)
        sides = {MINE: applied(base, a, start, end), THEIRS: applied(base, b, start, end)}
        lines: Lines | None = _reconciled(a, b) if a and b else sides[MINE if a else THEIRS]
        if lines is None and resolve:
            lines = resolve(base[start:end], sides[MINE], sides[THEIRS])
        if lines is None and not keep:
            return None
        if lines is None:
            lines = union(sides[THEIRS], sides[MINE]) if keep == BOTH else sides[keep]
        merged.append(Hunk(start, end, lines))
    return applied(base, merged)


def merge_by_key(base: Keyed, mine: Keyed, theirs: Keyed, merge_value: Merger) -> Keyed | None:
    """Merge mappings. `merge_value` is called for the keys that both sides changed."""
    merged = {}
    for key in {**theirs, **mine}:
        was, a, b = (side.get(key, []) for side in (base, mine, theirs))
        if a in (was, b):
            merged[key] = b
        elif (value := a if b == was else merge_value(was, a, b)) is not None:
            merged[key] = value
        else:
            return None
    return merged


def _reconciled(a: list[Hunk], b: list[Hunk]) -> list[bytes] | None:
    """Changes to one place agree if what took the old lines' place is the same on both sides."""
    mine, theirs = ([line for hunk in side for line in hunk.lines] for side in (a, b))
    removed = [sum(hunk.end - hunk.start for hunk in side) for side in (a, b)]
    if mine == theirs or not any(removed):
        return union(theirs, mine)
    if 0 < (size := min(removed)) <= min(len(mine), len(theirs)):
        if mine[:size] == theirs[:size] and any(map(bytes.strip, mine[:size])):
            return [*mine[:size], *union(theirs[size:], mine[size:])]
        if mine[-size:] == theirs[-size:] and any(map(bytes.strip, mine[-size:])):
            return [*union(theirs[:-size], mine[:-size]), *mine[-size:]]
    return None


def _within(part: Lines, whole: Lines) -> bool:
    rest = iter(whole)
    return all(line in rest for line in part)


def union(first: Lines, second: Lines) -> list[bytes]:
    """Put two insertions at one place.

    What continues the open item, table or section goes before either side starts a new one.
    """
    a, b = _by_depth(first), _by_depth(second)
    levels = sorted({*a, *b}, reverse=True)
    return [line for level in levels for line in _siblings(a.get(level, []), b.get(level, []))]


def _by_depth(lines: Lines) -> dict[int, list[bytes]]:
    """Cut lines wherever they step further out than before. Blank lines go with what follows."""
    parts: dict[int, list[bytes]] = {}
    level, blanks = INSIDE, []
    for line in lines:
        blanks.append(line)
        if line.strip():
            level = min(level, depth(line))
            parts.setdefault(level, []).extend(blanks)
            blanks = []
    if blanks:
        parts.setdefault(level if level <= BLOCK else 0, []).extend(blanks)
    return parts


def _siblings(first: Lines, second: Lines) -> list[bytes]:
    """Keep once what both wrote. Paragraphs and code blocks are never shuffled into each other."""
    if _within(first, second) or _within(second, first):
        return list(first if len(first) > len(second) else second)
    same = next(i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    if same and depth(first_words(first[:same])) < BLOCK:  # Both started the same section.
        heading = first.index(first_words(first)) + 1
        if min(map(depth, (*first[heading:], *second[heading:]))) > depth(first[heading - 1]):
            return [*first[:heading], *union(first[heading:], second[heading:])]
    if all(ITEM.match(line) or not line.strip() for line in (*first[same:], *second[same:])):
        end, known, fresh = len(first), Counter(first[same:]), []
        while not first[end - 1].strip() and end > same:
            end -= 1
        for line in second[same:]:
            known[line] -= 1
            fresh += [line] if known[line] < 0 else []
        return [*first[:end], *fresh, *first[end:]]
    if same and ITEM.match(first[same]) and ITEM.match(second[same]):
        return [*first, *second[same:]]
    blanks = (at for at in range(same) if not first[at].strip())
    shared = max((at for at in blanks if not parent(first[at])), default=0)
    return [*first, *second[shared:]]
