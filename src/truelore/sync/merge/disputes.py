"""Find the lines of a merge that are there too often, too seldom, or under the wrong heading."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from truelore.sync.merge import alignment
from truelore.sync.merge.alignment import Lines
from truelore.sync.merge.nesting import BLOCK, CODE, ancestors, depth, parent, shape

_RIVALS = 8  # How many new headings of one edit are tried as an old one's new name.


def allowed(base: int, mine: int, theirs: int) -> range:
    """Return how often a merge may hold something, given how often each version does.

    If both sides added it, or both removed it, that may be one change or two.
    """
    apart = mine + theirs - base
    if min(mine, theirs) > base:
        return range(max(mine, theirs), apart + 1)
    if max(mine, theirs) < base:
        return range(max(apart, 0), min(mine, theirs) + 1)
    return range(apart, apart + 1)


def find(sides: Sequence[Lines], merged: Lines) -> set[bytes]:
    """Return the disputed lines, with what a misplaced one is under. The base is the first side."""
    base, mine, theirs, result = map(Counter, (*sides, merged))
    miscounted = {
        line
        for line in {*mine, *theirs, *result}
        if line.strip() and result[line] not in allowed(base[line], mine[line], theirs[line])
    }
    misplaced = misplaced_lines(sides, merged)
    copies = (line for side in (*sides, merged) for line in side if line in misplaced)
    return miscounted | misplaced | {above for line in copies for above in ancestors(line)}


def misplaced_lines(sides: Sequence[Lines], merged: Lines) -> set[bytes]:
    if not any(parent(line) for side in (*sides, merged) for line in side):
        return set()
    former = _former_wordings(sides[0], sides[1]) | _former_wordings(sides[0], sides[2])
    numbers: dict[Hashable, int] = {}

    def places(lines: Lines) -> Iterator[int]:
        """Number each line by its text and all that it is under."""
        known = {id(None): -1}
        for line in lines:
            name = shape(line) if shape(line).startswith(CODE) else former.get(line, line)
            key = known.get(id(parent(line))), name, shape(line)
            known[id(line)] = numbers.setdefault(key, len(numbers))
            yield known[id(line)]

    base, mine, theirs, result = (Counter(places(lines)) for lines in (*sides, merged))
    return {
        line
        for line, place in zip(merged, places(merged), strict=True)
        if line.strip() and result[place] >= allowed(base[place], mine[place], theirs[place]).stop
    }


def _children(lines: Lines, former: dict[bytes, bytes]) -> dict[int, set[bytes]]:
    children = defaultdict(set)
    for line in filter(bytes.strip, lines):
        children[id(parent(line))].add(former.get(line, line))
    return children


def _former_wordings(base: Lines, side: Lines) -> dict[bytes, bytes]:
    """Return the base's wording of each line that `side` reworded.

    A heading was renamed if a line of its own is still under it. If not, its section was replaced.
    """
    known, old_children = set(base), _children(base, {})
    former = {}
    for span in alignment.edits(base, side):
        if span.removed == span.added == 1:
            old, new = base[span.start], side[span.new_start]
            is_same = depth(old) == depth(new) < BLOCK or alignment.is_rewording(old, new)
            if is_same and new not in known and id(old) not in old_children:
                former[new] = old
    new_children = _children(side, former)
    repeated = {line for lines in (base, side) for line, n in Counter(lines).items() if n > 1}

    def is_continued(before: set[bytes], after: set[bytes]) -> bool:
        common = before & after
        return not common <= repeated or 2 * len(common) >= len(before | after)

    for span in alignment.spans(base, side):
        added = side[span.new_start : span.new_end]
        names = [line for line in reversed(added) if id(line) in new_children and line not in known]
        for old in (line for line in base[span.start : span.end] if id(line) in old_children):
            heirs = [
                (alignment.likeness(old, names[at]), at)
                for at in range(len(names))[-_RIVALS:]
                if is_continued(old_children[id(old)], new_children[id(names[at])])
            ]
            if heirs:
                _, at = max(heirs)
                former[names[at]] = old
                del names[at:]
    return former
