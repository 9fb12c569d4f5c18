"""Find what changed between two lists of lines, in about linear time."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from truelore.sync.merge.nesting import BLOCK, INSIDE, depth, first_words

ITEM = re.compile(rb"(?:[-*+]|\d+[.)]) |\|")  # It starts a list item or a table row.

_MAX_PAIRS = 40_000  # A larger stretch without one unique line counts as replaced whole.
_WINDOW = 8  # How many lines ahead a rewording is looked for.
_MIN_LIKENESS = 0.5
_COMPARED_BYTES = 500

Lines = Sequence[bytes]


class Span(NamedTuple):
    """The new lines `new_start` to `new_end` stand in place of the old `start` to `end`."""

    start: int
    end: int
    new_start: int
    new_end: int

    @property
    def removed(self) -> int:
        return self.end - self.start

    @property
    def added(self) -> int:
        return self.new_end - self.new_start


def spans(old: Lines, new: Lines) -> list[Span]:
    """Return the stretches that differ, in order. It anchors on lines that each side has once."""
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
            found += [Span(a + i, a + k, b + j, b + m) for x, i, k, j, m in steps if x != "equal"]
        elif left or right:
            found.append(Span(a, a_end, b, b_end))
    return sorted(found)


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


def unchanged(changes: Sequence[Span], size: int) -> dict[int, int]:
    """Return the new position of each old line that is in no span. `size` counts the old lines."""
    places: dict[int, int] = {}
    for before, after in pairwise([Span(0, 0, 0, 0), *changes, Span(size, size, 0, 0)]):
        places |= {at: at - before.end + before.new_end for at in range(before.end, after.start)}
    return places


def edits(old: Lines, new: Lines) -> list[Span]:
    """Return the changes as a person made them: each rewording apart, and blocks whole."""
    found: list[Span] = []
    for span in spans(old, new):
        for part in _parts(old, new, span):
            found.append(_slid(old, new, part, found[-1].end if found else 0))
    return found


def _slid(old: Lines, new: Lines, span: Span, floor: int) -> Span:
    """Among repeated lines an insertion or a deletion fits at several places. Start it at the
    outermost block, with the blank line before that, so that both sides choose alike."""
    if span.added and span.removed:
        return span
    lines, start, end = (new, *span[2:]) if span.added else (old, *span[:2])
    room = 0
    while span.start - room > floor and lines[start - room - 1] == lines[end - room - 1]:
        room += 1

    def cost(up: int) -> tuple[int, bool]:
        opening = lines[start - up : min(start - up + 3, end - up)]
        return depth(first_words(opening)), bool(opening[0].strip())

    best = min(range(room + 1), key=cost)
    return Span._make(at - best for at in span)


@lru_cache(maxsize=4 * _WINDOW)
def _trigrams(start: bytes) -> set[bytes]:
    return {start[at : at + 3] for at in range(len(start) - 2)}


def likeness(first: bytes, second: bytes) -> float:
    """Return the share of three-byte pieces in common, which needs no spaces between words."""
    a, b = _trigrams(first[:_COMPARED_BYTES]), _trigrams(second[:_COMPARED_BYTES])
    return 2 * len(a & b) / (len(a) + len(b)) if a and b else 0


def is_rewording(old: bytes, new: bytes) -> bool:
    return likeness(old, new) >= _MIN_LIKENESS


def _rewordings(old: Lines, new: Lines, span: Span) -> Iterator[Span]:
    at, new_at = span.start, span.new_start
    while at < span.end and new_at < span.new_end:
        ahead = range(new_at, min(new_at + _WINDOW, span.new_end))
        score, back = max((likeness(old[at], new[j]), -j) for j in ahead)
        rivals = old[at + 1 : min(at + _WINDOW, span.end)]
        if score >= _MIN_LIKENESS and all(likeness(x, new[-back]) <= score for x in rivals):
            yield Span(at, at + 1, -back, 1 - back)
            new_at = 1 - back
        at += 1


def _parts(old: Lines, new: Lines, span: Span) -> list[Span]:
    """Cut a replacement into rewordings, and what was added or removed beside them."""
    if not (span.added and span.removed):
        return [span]
    pairs = list(_rewordings(old, new, span)) if span.added + span.removed > 2 else []
    bounds = [Span(0, span.start, 0, span.new_start), *pairs, Span(span.end, 0, span.new_end, 0)]
    between = [Span(a.end, b.start, a.new_end, b.new_start) for a, b in pairwise(bounds)]
    shrunk = (old[part.start : part.end] for part in between if part.removed > part.added)
    if any(line.strip() and not is_unit(line) for lines in shrunk for line in lines):
        pairs, between = [], [span]  # A paragraph's line may live on, wrapped into its neighbours.
    parts = [part for each in between for part in _unpaired(old, new, each)]
    return sorted(part for part in pairs + parts if part.added or part.removed)


def _unpaired(old: Lines, new: Lines, span: Span) -> list[Span]:
    """Set apart the sections that came or went after a replacement. Pair the rest by position."""
    start, end, new_start, new_end = span
    if not (span.added and span.removed):
        return [span]
    before, after = old[start:end], new[new_start:new_end]
    cut, new_cut = start + _own_lines(before, after), new_start + _own_lines(after, before)
    parts = [Span(start, cut, new_start, new_cut)]
    if cut - start == new_cut - new_start:
        parts = [Span(i, i + 1, j, j + 1) for j, i in enumerate(range(start, cut), new_start)]
    return [*parts, Span(cut, end, new_cut, new_end)]


def _own_lines(lines: Lines, counterpart: Lines) -> int:
    """Count the lines before the first heading that has no like in `counterpart`."""
    outermost = min(map(depth, counterpart))
    headings = (at for at, line in enumerate(lines) if depth(line) < min(outermost, BLOCK))
    cut = next(headings, len(lines))
    while 0 < cut < len(lines) and not lines[cut - 1].strip():
        cut -= 1
    is_restyled = not cut and outermost <= BLOCK  # A paragraph or a heading became this heading.
    return len(lines) if is_restyled else cut


def is_unit(line: bytes) -> bool:
    """Say whether a line is a heading, an item or a row, which is never wrapped into another."""
    return depth(line) not in (BLOCK, INSIDE) or bool(ITEM.match(line))
