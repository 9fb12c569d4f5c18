"""Rank the pairs of statements that a language model should read, by meaning and by words."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from truelore.conflicts import scope
from truelore.conflicts.statements import Statement, prose
from truelore.judge.embeddings import Embeddings, Matrix
from truelore.text import quantities, statement_diff, words

Pair = tuple[int, int]
Numbers = NDArray[np.intp]

_BLOCK = 256  # Statements embedded or compared between two looks at the clock.
_NEIGHBOURS = 12
_MIN_SIMILARITY = 0.45
_WORDS_WEIGHT, _WORDS_WEIGHT_ALONE = 0.85, 2.0  # Beside the cosine, and without the model.
_CONTEXT_WEIGHT = 0.5  # Of a heading's word, beside a word of the statement.
_COMMON_WORD = 2000  # A word in more statements than this, and in a tenth of all, is left out.
_FEW_WORDS = 2.5
# Neighbours on one page are alike by nature, and seldom disagree.
_SAME_PAGE, _SAME_SECTION = 0.15, 0.15
# Where many statements are alike, being alike says little.
_CROWDING = 0.45
_BOTH_MEASURE, _ONE_DENIES, _FRAGMENT = 0.12, 0.1, 0.12


def size_for(statement_count: int) -> int:
    """Return how many pairs to read. A few statements can afford several pairs each."""
    return max(10, min(5 * statement_count, 1500), statement_count * 6 // 10)


def ranked_pairs(
    statements: Sequence[Statement],
    chosen: Sequence[int],
    embeddings: Embeddings,
    check_time: Callable[[], None],
) -> list[Pair]:
    """Return the likeliest conflicts that have a side in `chosen`, the best first."""
    vectors = _vectors(statements, embeddings, check_time)
    similarity = _Similarity(statements, vectors)
    similar: dict[Pair, float] = {}
    crowding: dict[int, float] = {}
    for start in range(0, len(chosen), _BLOCK):
        check_time()
        block = chosen[start : start + _BLOCK]
        for own, row in zip(block, similarity.rows(block), strict=True):
            nearest = np.argpartition(-row, min(_NEIGHBOURS, len(row) - 1))[:_NEIGHBOURS]
            crowding[own] = float(np.maximum(row[nearest], 0).sum()) / _NEIGHBOURS
            for other in map(int, nearest[row[nearest] >= _MIN_SIMILARITY]):
                similar[min(own, other), max(own, other)] = float(row[other])
    signs = {at: _signs(statements[at]) for at in {at for pair in similar for at in pair}}

    def promise(pair: Pair) -> float:
        (ours, we_deny), (theirs, they_deny) = signs[pair[0]], signs[pair[1]]
        known = [crowding[at] for at in pair if at in crowding]
        return (
            similar[pair]
            - _CROWDING * 2 * sum(known) / len(known)
            + _BOTH_MEASURE * bool(ours & theirs)
            + _ONE_DENIES * (we_deny != they_deny)
            - _FRAGMENT * sum(statements[at].is_fragment for at in pair)
        )

    found: list[Pair] = []
    for first, second in sorted(similar, key=lambda pair: (-round(promise(pair), 4), pair)):
        if not _only_repeats(statements[first].prose, statements[second].prose):
            found.append((first, second))
            if len(found) == size_for(len(chosen)):
                break
    return found


def _signs(statement: Statement) -> tuple[set[str], bool]:
    """Return the kinds of quantity that a statement gives, and whether it denies something."""
    kinds = {each.kind for each in quantities.read(statement.prose).quantities}
    return kinds - {"ordinal", "year"}, statement_diff.is_negative(statement.prose)


def _only_repeats(first: str, second: str) -> bool:
    ours, theirs = set(words.content(first)), set(words.content(second))
    return (
        (ours <= theirs or theirs <= ours)
        and words.numbers(first) == words.numbers(second)
        and words.negations(first) == words.negations(second)
    )


def _vectors(
    statements: Sequence[Statement], embeddings: Embeddings, check_time: Callable[[], None]
) -> Matrix | None:
    """Return each statement's meaning. The shorter it is, the more its place counts."""
    blocks = []
    for start in range(0, len(statements), _BLOCK):
        check_time()
        block = statements[start : start + _BLOCK]
        texts = [
            text
            for each in block
            for text in (
                each.prose,
                " > ".join(dict.fromkeys([each.title, *each.headings[-1:]])) or each.prose,
                prose(each.lead) or each.previous or each.prose,
            )
        ]
        if (rows := embeddings.embed(texts)) is None:
            return None
        sizes = np.array([[len(statement_diff.subject(each.prose))] for each in block], np.float32)
        weights = _FEW_WORDS / np.maximum(sizes, _FEW_WORDS)
        mixed = rows[0::3] + weights * (rows[1::3] + 0.6 * rows[2::3])
        blocks.append(mixed / np.linalg.norm(mixed, axis=1, keepdims=True))
    return np.concatenate(blocks) if blocks else None


class _Similarity:
    """The cosine of two statements' embeddings, plus that of their words weighted by rarity."""

    def __init__(self, statements: Sequence[Statement], vectors: Matrix | None) -> None:
        self._vectors = vectors
        self._weight = _WORDS_WEIGHT_ALONE if vectors is None else _WORDS_WEIGHT
        self._pages = _numbered([each.file for each in statements])
        self._sections = _numbered([(each.file, each.headings) for each in statements])
        self._companies = _numbered(["", *(scope.company(each) for each in statements)])[1:]
        self._terms = list(map(_terms, statements))
        holders: dict[str, list[int]] = defaultdict(list)
        for at, terms in enumerate(self._terms):
            for term in terms:
                holders[term].append(at)
        for terms in self._terms:
            for term in terms:
                terms[term] *= math.log(2 + len(statements) / len(holders[term]))
            length = math.hypot(*terms.values())
            for term in terms:
                terms[term] /= length
        self._postings = {
            term: (np.array(found), np.array([self._terms[at][term] for at in found], np.float32))
            for term, found in holders.items()
            if 1 < len(found) <= max(_COMMON_WORD, len(statements) / 10)
        }

    def rows(self, block: Sequence[int]) -> Matrix:
        """Return how similar each of these statements is to every other."""
        if self._vectors is None:
            rows = np.zeros((len(block), len(self._terms)), np.float32)
        else:
            rows = self._vectors[list(block)] @ self._vectors.T
        for own, row in zip(block, rows, strict=True):
            for term, weight in self._terms[own].items():
                if term in self._postings:
                    holders, weights = self._postings[term]
                    row[holders] += self._weight * weight * weights
            row[self._pages == self._pages[own]] -= _SAME_PAGE
            row[self._sections == self._sections[own]] -= _SAME_SECTION
            if company := self._companies[own]:
                row[(self._companies != company) & (self._companies != 0)] = 0
            row[own] = 0
        return rows


def _terms(statement: Statement) -> dict[str, float]:
    place = (statement.title, *statement.headings, prose(statement.lead), statement.previous)
    terms = dict.fromkeys(words.content(" ".join(place)), _CONTEXT_WEIGHT)
    return terms | dict.fromkeys(sorted(statement_diff.subject(statement.prose)), 1.0)


def _numbered(values: Sequence[object]) -> Numbers:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.intp)
