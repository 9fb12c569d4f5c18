"""Compare and merge lists of lines. They are bytes, and are never decoded."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

MINE, THEIRS, BOTH = "mine", "theirs", "both"
ITEM = re.compile(rb"(?:[-*+]|\d+[.)]) |\|")  # It starts a list item or a table row.

_MAX_PAIRS = 40_000  # A larger stretch without one unique line counts as replaced whole.

Lines = Sequence[bytes]
Keyed = dict[bytes, Lines]
Merger = Callable[[Lines, Lines, Lines], Lines | None]  # Of base, mine and theirs.


class Hunk(NamedTuple):
    """`lines` stand in place of the original's `start` to `end`."""

    start: int
    end: int
    lines: Lines


def hunks(old: Lines, new: Lines) -> list[Hunk]:
    """Anchor on lines that are unique on both sides, so that it takes about linear time."""
    found, stretches = [], [(0, len(old), 0, len(new))]
    while stretches:
        a, a_end, b, b_end = stretches.pop()
        while a < a_end and b < b_end and old[a] == new[b]:
            a, b = a + 1, b + 1
        while a < a_end and b < b_end and old[a_end - 1] == new[b_end - 1]:
            a_end, b_end = a_end - 1, b_end - 1
        left, right = old[a:a_end], new[b:b_end]
        if anchors := _anchors(left, right):
            bounds = [(-1, -1), *anchors, (len(left), len(right))]
            stretches += [
                (a + i + 1, a + k, b + j + 1, b + m) for (i, j), (k, m) in pairwise(bounds)
            ]
        elif 0 < len(left) * len(right) <= _MAX_PAIRS:
            steps = SequenceMatcher(None, left, right, autojunk=False).get_opcodes()
            found += [Hunk(a + i, a + k, right[j:m]) for tag, i, k, j, m in steps if tag != "equal"]
        elif left or right:
            found.append(Hunk(a, a_end, right))
    return sorted(found, key=lambda hunk: hunk[:2])


def _anchors(old: Lines, new: Lines) -> list[tuple[int, int]]:
    """Return the longest run, in order, of lines that each side has once."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: j for j, line in enumerate(new) if in_new[line] == 1 and line.strip()}
    pairs = [
        (i, places[line]) for i, line in enumerate(old) if in_old[line] == 1 and line in places
    ]
    ends: list[int] = []
    last: list[int] = []
    before = []
    for index, (_, j) in enumerate(pairs):
        length = bisect_left(ends, j)
        before.append(last[length - 1] if length else -1)
        ends[length : length + 1], last[length : length + 1] = [j], [index]
    run, index = [], last[-1] if last else -1
    while index >= 0:
        run.append(pairs[index])
        index = before[index]
    return run[::-1]


def distance(old: Lines, new: Lines) -> int:
    return sum(hunk.end - hunk.start + len(hunk.lines) for hunk in hunks(old, new))


def applied(old: Lines, changes: Sequence[Hunk], start: int = 0, end: int = -1) -> list[bytes]:
    result: list[bytes] = []
    for hunk in changes:
        result += [*old[start : hunk.start], *hunk.lines]
        start = hunk.end
    return [*result, *old[start : len(old) if end < 0 else end]]


def _line_by_line(changes: list[Hunk]) -> Iterator[Hunk]:
    for hunk in changes:
        if hunk.end - hunk.start == len(hunk.lines):
            yield from (Hunk(at, at + 1, [line]) for at, line in enumerate(hunk.lines, hunk.start))
        else:
            yield hunk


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


def merge(base: Lines, mine: Lines, theirs: Lines, keep: str = "") -> list[bytes] | None:
    """Return both sides' changes together. Where they conflict take `keep`, or else return None."""
    ours, others = (list(_line_by_line(hunks(base, side))) for side in (mine, theirs))
    ours, others = list(_less_repeats(ours, others)), list(_less_repeats(others, ours))
    merged = []
    for a, b in _overlapping(ours, others):
        start, end = min(hunk.start for hunk in a + b), max(hunk.end for hunk in a + b)
        sides = {MINE: applied(base, a, start, end), THEIRS: applied(base, b, start, end)}
        lines = _reconciled(a, b) if a and b else sides[MINE if a else THEIRS]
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
    """Put two insertions at one place. Paragraphs are never shuffled into each other."""
    if _within(first, second) or _within(second, first):
        return list(first if len(first) > len(second) else second)
    same = next(i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    if all(ITEM.match(line) or not line.strip() for line in (*first[same:], *second[same:])):
        end, known = len(first), set(first)
        while not first[end - 1].strip() and end > same:
            end -= 1
        return [*first[:end], *(x for x in second[same:] if x not in known), *first[end:]]
    if same and ITEM.match(first[same]) and ITEM.match(second[same]):
        return [*first, *second[same:]]
    blank = max((index for index in range(same) if not first[index].strip()), default=0)
    return [*first, *second[blank:]]
