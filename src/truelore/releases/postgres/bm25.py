"""BM25 as FTS5 works it out. The database finds the terms' places, and they are scored here."""

from collections.abc import Iterable, Iterator, Sequence
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from truelore.releases.postgres import postings
from truelore.releases.postgres.access_filter import AccessFilter
from truelore.releases.postgres.connection import Connection
from truelore.releases.postgres.postings import (
    COLUMN_BITS,
    LAST_PART,
    OFFSET_BITS,
    PART_BITS,
    Places,
)
from truelore.search.sqlite_tables import COLUMN_WEIGHTS
from truelore.search.store import Frequencies, Key
from truelore.search.tokenize import NEIGHBOUR_WEIGHT, Query

Floats = NDArray[np.float64]

_K1, _B = 1.2, 0.75
_WEIGHTS = np.array(COLUMN_WEIGHTS)
_DOCUMENT_SHIFT = PART_BITS + COLUMN_BITS + OFFSET_BITS


class _Matches(NamedTuple):
    """Where a phrase occurs, in order, and how often, weighed by column."""

    documents: Places
    in_documents: Floats
    passages: Places  # The document and the part.
    in_passages: Floats


def _starts(ordered: Places) -> NDArray[np.intp]:
    """Return where each run of equal values begins."""
    is_new = np.ones(len(ordered), np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=is_new[1:])
    return np.flatnonzero(is_new)


def _summed(ordered: Places, weights: Floats) -> tuple[Places, Floats]:
    starts = _starts(ordered)
    return ordered[starts], np.add.reduceat(weights, starts)


def _matches(places: Places) -> _Matches:
    fields = places >> OFFSET_BITS
    parts, columns = fields >> COLUMN_BITS, fields & (1 << COLUMN_BITS) - 1
    weights, is_passage = _WEIGHTS[columns], parts & LAST_PART > 0
    passages = _summed(parts[is_passage], weights[is_passage])
    weights[is_passage & (columns == 0)] = 0  # A document has its headings once, in part 0.
    documents, counts = _summed(parts >> PART_BITS, weights)
    return _Matches(documents[counts > 0], counts[counts > 0], *passages)


def _saturated(counts: Floats, relative_length: Floats) -> Floats:
    return counts * (_K1 + 1) / (counts + _K1 * (1 - _B + _B * relative_length))


class Keywords:
    """For one snapshot. A query asks about each phrase several times, so they are kept."""

    def __init__(
        self, database: Connection, tokenizer: postings.Tokenizer, sight: AccessFilter
    ) -> None:
        self._database, self._tokenizer, self._sight = database, tokenizer, sight
        self._places: dict[bytes, Places] = {}
        self._matches: dict[str, _Matches] = {}

    def _load(self, phrases: Iterable[str]) -> None:
        if not (missing := sorted(set(phrases) - self._matches.keys())):
            return
        split = self._tokenizer.terms(missing)
        if wanted := sorted({term for terms in split for term in terms} - self._places.keys()):
            pieces: dict[bytes, list[bytes]] = {term: [] for term in wanted}
            query = "SELECT term, places FROM postings WHERE term = ANY(%s) ORDER BY term, segment"
            for term, data in self._database.rows(query, wanted):
                pieces[term].append(data)
            for term, parts in pieces.items():
                places = np.frombuffer(b"".join(parts), postings.STORED)
                places = places[self._sight.is_shown.take(places >> _DOCUMENT_SHIFT, mode="clip")]
                places.sort(kind="stable")
                self._places[term] = places
        for phrase, terms in zip(missing, split, strict=True):
            self._matches[phrase] = _matches(postings.of_phrase([self._places[t] for t in terms]))

    def frequencies(self, phrases: Sequence[str], by_passage: bool) -> Frequencies:
        self._load(phrases)
        found = {phrase: self._matches[phrase] for phrase in phrases}
        counts = {p: len(m.passages if by_passage else m.documents) for p, m in found.items()}
        return Frequencies(self._sight.passages if by_passage else self._sight.documents, counts)

    def _weighed(self, query: Query, by_passage: bool) -> Iterator[tuple[_Matches, float]]:
        total, counts = self.frequencies([*query.terms, *query.neighbours], by_passage)
        rarity = query.rarity
        if rarity is None:
            rarity = {p: max(log((total - n + 0.5) / (n + 0.5)), 1e-6) for p, n in counts.items()}
        for phrases, weight in ((query.terms, 1.0), (query.neighbours, NEIGHBOUR_WEIGHT)):
            yield from ((self._matches[p], weight * rarity[p]) for p in phrases if rarity.get(p))

    def documents(self, query: Query, limit: int) -> dict[int, float]:
        lengths = self._sight.relative_length
        scores = np.zeros(len(lengths))
        for found, weight in self._weighed(query, by_passage=False):
            numbers = found.documents
            scores[numbers] += weight * _saturated(found.in_documents, lengths[numbers])
        matched = np.flatnonzero(scores)
        if len(matched) > limit:
            matched = matched[scores[matched] >= np.partition(scores[matched], -limit)[-limit]]
        best = matched[np.argsort(-scores[matched], kind="stable")[:limit]]
        return dict(zip(best.tolist(), scores[best].tolist(), strict=True))

    def passages(self, query: Query, documents: Iterable[int]) -> dict[Key, float]:
        select = "SELECT number, lengths FROM documents WHERE number = ANY(%s) AND size > 0"
        if not (rows := sorted(self._database.rows(select, list(documents)))):
            return {}
        lengths = np.frombuffer(b"".join(row[1] for row in rows), "<i4") / self._sight.mean_passage
        parts = np.concatenate([(n << PART_BITS) + 1 + np.arange(len(d) // 4) for n, d in rows])
        scores = np.zeros(len(parts))
        for found, weight in self._weighed(query, by_passage=True):
            if len(found.passages):
                at = np.minimum(np.searchsorted(found.passages, parts), len(found.passages) - 1)
                counts = found.in_passages[at] * (found.passages[at] == parts)
                scores += weight * _saturated(counts, lengths)
        matched = zip(parts[scores > 0].tolist(), scores[scores > 0].tolist(), strict=True)
        return {(part >> PART_BITS, (part & LAST_PART) - 1): score for part, score in matched}
