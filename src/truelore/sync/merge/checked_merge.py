"""Merge lines so that moves are followed, and each line stays under its heading."""

from collections.abc import Sequence
from itertools import pairwise

from truelore.sync.merge import diff3, disputes, moves
from truelore.sync.merge.diff3 import BOTH, MINE, Hunk, Lines
from truelore.sync.merge.nesting import BLOCK, OPEN_FENCE, Nester, ancestors, depth, shape


def merge(base: Lines, mine: Lines, theirs: Lines, keep: str, nest: Nester = list) -> Lines | None:
    """None is a conflict. `keep` resolves it, unless that would leave a code fence open."""
    if mine in (base, theirs) or theirs == base:
        return theirs if mine == base else mine
    # Every block is taken to start with a blank line, so the first block is given one.
    sides = [nest([b"\n", *side]) for side in (base, mine, theirs)]
    merged = _merge(sides, keep, nest)
    return merged[1:] if merged and merged[0] == b"\n" else merged


def _merge(sides: Sequence[Lines], keep: str, nest: Nester) -> Lines | None:
    base, mine, theirs = sides
    followed = moves.followed(base, mine, theirs)
    for attempt in [followed] if followed[0] == base else [followed, (base, mine, theirs)]:
        merged = diff3.merge(*attempt)
        if merged is not None and not disputes.find(sides, nest(merged)):
            return merged
    if not keep:
        return None
    resolved = nest(diff3.merge(*followed, keep) or [])
    disputed = disputes.find(sides, resolved)
    if keep == BOTH:
        resolved = _with_parents(theirs, _with_parents(mine, resolved, disputed), disputed)
        if disputes.misplaced_lines(sides, nest(resolved)):
            resolved = _by_section(sides) or resolved
    else:
        resolved = _as_in(mine if keep == MINE else theirs, resolved, disputed)
    was_open, is_open = (OPEN_FENCE in map(shape, x) for x in ([*mine, *theirs], nest(resolved)))
    return None if is_open and not was_open else resolved


def _sections(lines: Lines) -> dict[bytes, list[bytes]] | None:
    """Return the lines from each heading or outermost key on, or None if one is repeated."""
    sections: dict[bytes, list[bytes]] = {b"": []}
    name = b""
    for line in lines:
        is_key = depth(line) == BLOCK and line.rstrip().endswith(b":")
        if (is_key or depth(line) < BLOCK) and (name := line) in sections:
            return None
        sections.setdefault(name, []).append(line)
    return sections


def _by_section(sides: Sequence[Lines]) -> Lines | None:
    """Keep both sides within each section, so that no line can end up in another."""
    base, mine, theirs = map(_sections, sides)
    if not (base and mine and theirs):
        return None
    names = list(theirs)
    for before, name in pairwise(mine):
        if name not in names:
            names.insert(names.index(before) + 1, name)
    merged: list[bytes] = []
    for name in names:
        was, ours, others = (side.get(name, []) for side in (base, mine, theirs))
        if ours and others:
            merged += diff3.merge(was or ours[:1], ours, others, BOTH) or []
        elif (kept := ours or others) != was:
            merged += kept
    return merged


def _with_parents(side: Lines, merged: Lines, disputed: set[bytes]) -> Lines:
    """Bring back the deleted sections that `side` added something to."""
    missing = disputed - set(merged)
    changes = []
    for start, end, lines in diff3.edits(side, merged):
        old = side[start:end]
        changes.append(Hunk(start, end, lines if missing.isdisjoint(old) else [*old, *lines]))
    return diff3.applied(side, changes)


def _as_in(side: Lines, merged: Lines, disputed: set[bytes]) -> Lines:
    """Give the disputed lines the places that they have in `side`, and keep the other changes."""
    foreign = disputed - set(side)
    changes = []
    for start, end, lines in diff3.edits(side, merged):
        old = side[start:end]
        new = [x for x in lines if x not in disputed and foreign.isdisjoint(ancestors(x))]
        if new != lines and not any(map(bytes.strip, new)):
            new = []
        changes.append(Hunk(start, end, new if disputed.isdisjoint(old) else [*old, *new]))
    return diff3.applied(side, changes)
