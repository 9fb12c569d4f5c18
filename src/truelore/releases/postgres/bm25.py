"""BM25 as FTS5 computes it. The database returns the posting lists, and they are scored here.

Scores match the SQLite store's, except that mean lengths count only what the reader may see.
PostgreSQL's own ranking would not do, as it ignores how rare a word is.
"""

from collections.abc import Iterable, Iterator, Sequence
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from truelore.releases.postgres import postings
from truelore.releases.postgres.access_filter import AccessFilter
from truelore.releases.postgres.connection import Connection
from truelore.releases.postgres.postings import COLUMN_BITS, LAST_PART, OFFSET_BITS, PART_BITS
from truelore.search.sqlite_tables import COLUMN_WEIGHTS
from truelore.search.store import Frequencies, Key
from truelore.search.tokenize import NEIGHBOUR_WEIGHT, Query

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_K1, _B = 1.2, 0.75
_WEIGHTS = np.array(COLUMN_WEIGHTS)
_DOCUMENT_SHIFT = PART_BITS + COLUMN_BITS + OFFSET_BITS


class _Matches(NamedTuple):
    """The documents and passages that contain a phrase, sorted, with column-weighted counts."""

    documents: Integers
    in_documents: Floats
    passages: Integers  # The document and the part.
    in_passages: Floats


def _summed(ordered: Integers, weights: Floats) -> tuple[Integers, Floats]:
    """Return the distinct values of a sorted array, and the total weight of each."""
    is_new = np.ones(len(ordered), np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=is_new[1:])
    starts = np.flatnonzero(is_new)
    return ordered[starts], np.add.reduceat(weights, starts)


def _matches(positions: Integers) -> _Matches:
    fields = positions >> OFFSET_BITS
    parts, columns = fields >> COLUMN_BITS, fields & (1 << COLUMN_BITS) - 1
    weights, is_passage = _WEIGHTS[columns], parts & LAST_PART > 0
    passages = _summed(parts[is_passage], weights[is_passage])
    weights[is_passage & (columns == 0)] = 0  # A document has its headings once, in part 0.
    documents, counts = _summed(parts >> PART_BITS, weights)
    return _Matches(documents[counts > 0], counts[counts > 0], *passages)


def _saturated(counts: Floats, relative_length: Floats) -> Floats:
    return counts * (_K1 + 1) / (counts + _K1 * (1 - _B + _B * relative_length))


class Bm25Scorer:
    """Scores one snapshot. A query needs each phrase several times, so matches are cached."""

    def __init__(
        self, database: Connection, tokenizer: postings.FtsTokenizer, access: AccessFilter
    ) -> None:
        self._database, self._tokenizer, self._access = database, tokenizer, access
        self._positions: dict[bytes, Integers] = {}
        self._matches: dict[str, _Matches] = {}

    def _load(self, phrases: Iterable[str]) -> None:
        if not (missing := sorted(set(phrases) - self._matches.keys())):
            return
        split = self._tokenizer.terms(missing)
        if wanted := sorted({term for terms in split for term in terms} - self._positions.keys()):
            pieces: dict[bytes, list[bytes]] = {term: [] for term in wanted}
            query = "SELECT term, places FROM postings WHERE term = ANY(%s) ORDER BY term, segment"
            for term, data in self._database.rows(query, wanted):
                pieces[term].append(data)
            for term, parts in pieces.items():
                positions = np.frombuffer(b"".join(parts), postings.STORED)
                is_shown = self._access.is_shown.take(positions >> _DOCUMENT_SHIFT, mode="clip")
                positions = positions[is_shown]
                positions.sort(kind="stable")
                self._positions[term] = positions
        for phrase, terms in zip(missing, split, strict=True):
            self._matches[phrase] = _matches(
                postings.of_phrase([self._positions[t] for t in terms])
            )

    def frequencies(self, phrases: Sequence[str], by_passage: bool) -> Frequencies:
        self._load(phrases)
        found = {phrase: self._matches[phrase] for phrase in phrases}
        counts = {p: len(m.passages if by_passage else m.documents) for p, m in found.items()}
        return Frequencies(self._access.passages if by_passage else self._access.documents, counts)

    def _weighted_matches(self, query: Query, by_passage: bool) -> Iterator[tuple[_Matches, float]]:
        total, counts = self.frequencies([*query.terms, *query.neighbours], by_passage)
        idf = query.idf
        if idf is None:
            idf = {p: max(log((total - n + 0.5) / (n + 0.5)), 1e-6) for p, n in counts.items()}
        for phrases, weight in ((query.terms, 1.0), (query.neighbours, NEIGHBOUR_WEIGHT)):
            yield from ((self._matches[p], weight * idf[p]) for p in phrases if idf.get(p))

    def documents(self, query: Query, limit: int) -> dict[int, float]:
        lengths = self._access.relative_length
        scores = np.zeros(len(lengths))
        for found, weight in self._weighted_matches(query, by_passage=False):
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
        lengths = np.frombuffer(b"".join(row[1] for row in rows), "<i4") / self._access.mean_passage
        parts = np.concatenate([(n << PART_BITS) + 1 + np.arange(len(d) // 4) for n, d in rows])
        scores = np.zeros(len(parts))
        for found, weight in self._weighted_matches(query, by_passage=True):
            if len(found.passages):
                at = np.minimum(np.searchsorted(found.passages, parts), len(found.passages) - 1)
                counts = np.where(found.passages[at] == parts, found.in_passages[at], 0)
                scores += weight * _saturated(counts, lengths)
        matched = zip(parts[scores > 0].tolist(), scores[scores > 0].tolist(), strict=True)
        return {(part >> PART_BITS, (part & LAST_PART) - 1): score for part, score in matched}
