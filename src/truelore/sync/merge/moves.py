"""Carry one side's edits along with the lines that the other side moved."""

from collections import Counter
from typing import NamedTuple

from truelore.sync.merge import alignment
from truelore.sync.merge.alignment import Lines, Span
from truelore.sync.merge.nesting import first_words, parent


class _Layout(NamedTuple):
    """Where a side has the base's lines, by their positions."""

    edits: list[Span]
    stayed: dict[int, int]
    moved: dict[int, int]


def _layout(base: Lines, side: Lines) -> _Layout:
    """A move is known by a line that occurs once, and takes in the repeated lines around it.

    A line that went under another heading may now mean something else, so no edit follows it.
    """
    edits = alignment.edits(base, side)
    stayed = alignment.unchanged(edits, len(base))
    removed = {at for span in edits for at in range(span.start, span.end)}
    added = {at for span in edits for at in range(span.new_start, span.new_end)}
    in_base, in_side = Counter(base), Counter(side)
    once = {side[at]: at for at in added if in_base[side[at]] == in_side[side[at]] == 1}
    pairs = ((at, once[base[at]]) for at in sorted(removed) if base[at] in once)
    seeds = {i: j for i, j in pairs if base[i].strip() and parent(base[i]) == parent(side[j])}
    moved = dict(seeds)
    for step in (-1, 1):
        for seed in seeds.items():
            i, j = (at + step for at in seed)
            while i in removed and j in added and base[i] == side[j] and base[i] not in once:
                removed.remove(i)
                added.remove(j)
                moved[i] = j
                i, j = i + step, j + step
    return _Layout(edits, stayed, moved)


def _follow(base: Lines, mover: Lines, other: Lines) -> tuple[Lines, Lines]:
    """Return `base` and `other` with the moves of `mover` made, or as they are if that fails."""
    _, stayed, moved = _layout(base, mover)
    if not moved:
        return base, other
    theirs = _layout(base, other)
    moved = {at: place for at, place in moved.items() if at not in theirs.moved}
    parents = {base[at] for at in moved}
    # For each number of base lines: the place of the last, and of the last that stayed.
    last, last_stayed = [-1], [-1]
    for at in range(len(base)):
        last_stayed.append(stayed.get(at, last_stayed[-1]))
        goes_along = at not in stayed and parent(first_words(base[at : at + 3])) in parents
        last.append(moved.get(at, last[-1] if goes_along else last_stayed[-1]))
    order = sorted(range(len(base)), key=lambda at: last[at + 1])
    rank = {at: position for position, at in enumerate(order)}

    pieces = [(last[at + 1], at, 1, other[j : j + 1]) for at, j in theirs.stayed.items()]
    for start, end, new_start, new_end in theirs.edits:
        lines = other[new_start:new_end]
        if start == end:
            is_within = rank.get(start) == rank.get(start - 1, -1) + 1
            goes_along = is_within or parent(first_words(lines)) in parents
            pieces.append(((last if goes_along else last_stayed)[start], start, 0, lines))
        elif lines and any(rank[at] - rank[start] != at - start for at in range(start, end)):
            return base, other
        else:
            pieces.append((last[start + 1], start, 1, lines))
    pieces.sort(key=lambda piece: piece[:3])
    return [base[at] for at in order], [line for piece in pieces for line in piece[3]]


def followed(base: Lines, mine: Lines, theirs: Lines) -> tuple[Lines, Lines, Lines]:
    """Make in all three versions each move that only one side made."""
    base, theirs = _follow(base, mine, theirs)
    base, mine = _follow(base, theirs, mine)
    return base, mine, theirs
