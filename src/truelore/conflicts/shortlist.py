"""Choose the pairs of statements that a language model should read, and their order."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from truelore.conflicts import scope, similarity
from truelore.conflicts.statements import Statement
from truelore.judge.embeddings import Embeddings, Matrix
from truelore.text import quantities, statement_diff, words

Pair = tuple[int, int]
Neighbours = dict[int, dict[int, float]]  # For each statement, the nearest first.

_NEIGHBOURS, _NEIGHBOURS_ON_PAGE = 16, 3
_MIN_SIMILARITY = 0.45
# A page's statements are alike by nature and seldom disagree, so they get one place in this many.
_ONE_PAGE_SHARE = 8
_UNKNOWN_RANK = 2  # Among the neighbours of a statement that was not chosen.
_RULE = re.compile(
    r"(?i)\b(?:must|only|requir\w+|always|never|mandatory|optional|allowed|eligible|own(?:s|ed|er)"
    r"|responsible|cannot|default|automatic\w*|manual\w*|all|every)\b"
)


class _Signs(NamedTuple):
    """What makes a statement likelier to be in a conflict."""

    quantities: set[str]
    denies: bool
    firmness: float


def size_for(statement_count: int) -> int:
    """Return how many pairs to read. A few statements can afford several pairs each."""
    return max(10, min(5 * statement_count, 1500), statement_count * 15 // 100)


def ranked_pairs(
    statements: Sequence[Statement],
    chosen: Sequence[int],
    embeddings: Embeddings,
    check_time: Callable[[], None],
) -> list[Pair]:
    """Return the likeliest conflicts that have a side in `chosen`, the best first.

    Each document's statements must stand together.
    """
    vectors = similarity.vectors_of(statements, embeddings, check_time)
    across, within = _neighbours(statements, chosen, vectors, check_time)
    signs = cache(lambda at: _signs(statements[at]))
    placed = [
        (place * spacing, pair)
        for neighbours, spacing in ((across, 1), (within, _ONE_PAGE_SHARE - 1))
        for place, pair in enumerate(_ranked(neighbours, signs), 1)
    ]
    pairs = (pair for _, pair in sorted(placed))
    differing = (p for p in pairs if not _only_repeats(*(statements[at].prose for at in p)))
    return list(islice(differing, size_for(len(chosen))))


def _neighbours(
    statements: Sequence[Statement],
    chosen: Sequence[int],
    vectors: Matrix | None,
    check_time: Callable[[], None],
) -> tuple[Neighbours, Neighbours]:
    """Return the nearest statements on other pages, and those on the same page."""
    pages, end = {}, 0
    for path, group in groupby(statements, key=lambda each: each.file):
        pages[path] = slice(end, end := end + len(list(group)))
    measure = similarity.Similarity(statements, vectors)
    across: Neighbours = {}
    within: Neighbours = {}
    for start in range(0, len(chosen), similarity.BLOCK):
        check_time()
        block = chosen[start : start + similarity.BLOCK]
        for own, row in zip(block, measure.rows(block), strict=True):
            page = pages[statements[own].file]
            within[own] = dict(_nearest(row[page], _NEIGHBOURS_ON_PAGE, page.start))
            row[page] = 0
            across[own] = dict(_nearest(row, _NEIGHBOURS, 0))
    return across, within


def _nearest(row: Matrix, count: int, offset: int) -> Iterator[tuple[int, float]]:
    near = np.flatnonzero(row >= _MIN_SIMILARITY)
    for at in near[np.argsort(-row[near], kind="stable")[:count]].tolist():
        yield at + offset, float(row[at])


def _ranked(neighbours: Neighbours, signs: Callable[[int], _Signs]) -> list[Pair]:
    """Being each other's nearest says more than being near, as some topics are crowded.

    The weights are rounded from a logistic regression on conflicts planted in a handbook.
    """
    promise: dict[Pair, float] = {}
    for own, nearest in neighbours.items():
        for rank, (other, nearness) in enumerate(nearest.items()):
            back = _rank(own, neighbours[other]) if other in neighbours else _UNKNOWN_RANK
            ours, theirs = signs(own), signs(other)
            promise[min(own, other), max(own, other)] = round(
                min(nearness, 1.2)
                - 0.85 * math.log((1 + rank) * (1 + back))
                + 1.5 * bool(ours.quantities & theirs.quantities)
                + 0.9 * (ours.denies != theirs.denies)
                + ours.firmness
                + theirs.firmness,
                3,
            )
    return sorted(promise, key=lambda pair: (-promise[pair], pair))


def _rank(statement: int, nearest: dict[int, float]) -> int:
    return list(nearest).index(statement) if statement in nearest else _NEIGHBOURS * 3 // 2


def _signs(statement: Statement) -> _Signs:
    text = statement.prose
    kinds = {each.kind for each in quantities.read(text).quantities} - {"ordinal", "year"}
    firmness = (
        0.5 * bool(_RULE.search(text))
        - 0.8 * scope.depends_on_context(statement)
        - 1.0 * statement.is_fragment
    )
    return _Signs(kinds, statement_diff.is_negative(text), firmness)


def _only_repeats(first: str, second: str) -> bool:
    ours, theirs = set(words.content(first)), set(words.content(second))
    return (
        (ours <= theirs or theirs <= ours)
        and words.numbers(first) == words.numbers(second)
        and words.negations(first) == words.negations(second)
    )
