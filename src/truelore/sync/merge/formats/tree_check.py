"""Check a merged tree against the three that it came from."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from truelore.sync.merge.disputes import allowed
from truelore.sync.merge.formats.trees import Tree

_ID = repr("id")


def is_merge(base: Tree, mine: Tree, theirs: Tree, result: Tree) -> bool:
    """Say whether `result` has both sides' changes, each at its place, and nothing else.

    None stands for a value that is absent.
    """
    if mine in (base, theirs) or theirs == base:
        return result == (theirs if mine == base else mine)
    kind = type(result)
    if kind not in (frozenset, tuple) or not kind is type(mine) is type(theirs):
        return False
    versions: list[Any] = [base if type(base) is kind else kind(), mine, theirs, result]
    if kind is tuple:
        by_id = [_by_id(items) for items in versions]
        if None in by_id[:3]:
            return _is_list_merge(*versions)
        if by_id[3] is None:
            return False
        versions = by_id
    mappings = list(map(dict, versions))
    keys = {key for mapping in mappings for key in mapping}
    return all(is_merge(*(mapping.get(key) for mapping in mappings)) for key in keys)


def _by_id(items: tuple[Tree, ...]) -> dict[Tree, Tree] | None:
    mappings = (item for item in items if isinstance(item, frozenset))
    named: dict[Tree, Tree] = {dict(item).get(_ID): item for item in mappings}
    return named if len(named) == len(items) and None not in named else None


def _is_list_merge(*versions: tuple[Tree, ...]) -> bool:
    """Items that only one side changed are counted. The rest must be merges themselves."""
    base, mine, theirs, result = map(Counter, versions)
    counts = {x: allowed(base[x], mine[x], theirs[x]) for each in versions for x in each}
    surplus = Counter({x: result[x] - count[-1] for x, count in counts.items()})
    lacking = Counter({x: count[0] - result[x] for x, count in counts.items()})
    merged = _taken(versions[3], surplus)
    ours = _taken(versions[1], lacking & (mine - base))
    others = _taken(versions[2], lacking & (theirs - base))
    if not 2 * len(merged) == 2 * len(ours) == 2 * len(others) == (+lacking).total():
        return False
    originals = iter(_taken(versions[0], (base - mine) & (base - theirs)))
    return all(
        any(is_merge(original, *each) for original in originals)
        for each in zip(ours, others, merged, strict=True)
    )


def _taken(items: Iterable[Tree], counts: Counter[Tree]) -> list[Tree]:
    """Return the counted items in their order, using the counts up."""
    taken = []
    for item in items:
        if counts[item] > 0:
            counts[item] -= 1
            taken.append(item)
    return taken
