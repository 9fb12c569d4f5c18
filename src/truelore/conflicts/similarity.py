"""How alike two statements are, in meaning and in words."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from truelore.conflicts import scope
from truelore.conflicts.statements import Statement, prose
from truelore.judge.embeddings import Embeddings, Matrix
from truelore.text import statement_diff, words

BLOCK = 256  # Statements embedded or compared between two looks at the clock.
_WORDS_WEIGHT, _WORDS_WEIGHT_ALONE = 0.85, 2.0  # Beside the cosine, and without the model.
_CONTEXT_WEIGHT = 0.5  # Of a heading's word, beside a word of the statement.
_COMMON_WORD = 2000  # A word in more statements than this, and in a tenth of all, is left out.
_FEW_WORDS = 2.5


def vectors_of(
    statements: Sequence[Statement], embeddings: Embeddings, check_time: Callable[[], None]
) -> Matrix | None:
    """Return each statement's meaning. The shorter it is, the more its place counts."""
    blocks = []
    for start in range(0, len(statements), BLOCK):
        check_time()
        block = statements[start : start + BLOCK]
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


class Similarity:
    """The cosine of two statements' embeddings, plus that of their words weighted by rarity."""

    def __init__(self, statements: Sequence[Statement], vectors: Matrix | None) -> None:
        self._vectors = vectors
        self._weight = _WORDS_WEIGHT_ALONE if vectors is None else _WORDS_WEIGHT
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
            if company := self._companies[own]:
                row[(self._companies != company) & (self._companies != 0)] = 0
            row[own] = 0
        return rows


def _terms(statement: Statement) -> dict[str, float]:
    place = (statement.title, *statement.headings, prose(statement.lead), statement.previous)
    terms = dict.fromkeys(words.content(" ".join(place)), _CONTEXT_WEIGHT)
    return terms | dict.fromkeys(sorted(statement_diff.subject(statement.prose)), 1.0)


def _numbered(values: Sequence[object]) -> NDArray[np.intp]:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.intp)
