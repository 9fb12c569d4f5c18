"""The few best passages for a prompt. A common term costs the most to look up, and tells least."""

from collections.abc import Callable, Iterable, Set
from itertools import accumulate, islice
from typing import cast

from truelore.retrieval.stores import FetchedPassage, SearchSnapshot
from truelore.search import ranking
from truelore.search.store import Frequencies, Key, Readable, View
from truelore.search.tokenize import Query

_LENGTH = 6
_DOCUMENTS = 20
_MAX_TERMS, _MAX_PAIRS = 24, 12
_TOO_COMMON = 0.2  # A term that this share of the passages has is not searched for.
# The rarest terms pick the documents, until they cover this share or this number of passages.
_RARE_SHARE, _RARE_PASSAGES = 0.1, 600
_MIN_RARE_TERMS = 2


class _RareTermStore:
    """What keyword ranking needs of a store, where only the rarest terms pick the documents."""

    def __init__(self, store: Readable, rarest: Set[str]) -> None:
        self._store, self._rarest = store, rarest

    def match_documents(self, query: Query, view: View, limit: int) -> dict[int, float]:
        terms = [term for term in query.terms if term in self._rarest]
        pairs = [pair for pair in query.neighbours if not self._rarest.isdisjoint(pair.split())]
        return self._store.match_documents(Query(terms, pairs), view, _DOCUMENTS)

    def match_passages(self, query: Query, documents: Iterable[int]) -> dict[Key, float]:
        return self._store.match_passages(query, documents)


def candidates(
    snapshot: SearchSnapshot,
    query: Query,
    frequencies: Frequencies,
    is_eligible: Callable[[str], bool],
) -> list[tuple[Key, FetchedPassage]]:
    total, counts = frequencies
    known = sorted(filter(counts.get, counts), key=lambda term: (counts[term], term))[:_MAX_TERMS]
    covered = zip(known, accumulate(counts[term] for term in known), strict=True)
    rarest = {term for term, count in covered if count <= max(_RARE_SHARE * total, _RARE_PASSAGES)}
    rarest.update(known[:_MIN_RARE_TERMS])
    searched = rarest | {term for term in known if counts[term] <= _TOO_COMMON * total}
    terms = [term for term in query.terms if term in searched][: 2 * _MAX_TERMS]
    pairs = [pair for pair in query.neighbours if searched.issuperset(pair.split())][:_MAX_PAIRS]
    store = cast(Readable, _RareTermStore(snapshot.store, rarest))
    ranked = ranking.rank(store, Query(terms, pairs), None, snapshot.view, _LENGTH)
    fetched = ((key, snapshot.fetch(key)) for key, _ in ranked[: 10 * _LENGTH])
    eligible = ((key, hit) for key, hit in fetched if hit and is_eligible(hit.entry.path))
    return list(islice(eligible, _LENGTH))
