"""The few best passages for a prompt. A common word costs the most to look up, and tells least."""

from collections.abc import Callable, Iterable, Set
from itertools import accumulate, islice
from typing import cast

from truelore.retrieval.stores import Served, Shelf
from truelore.search import ranking
from truelore.search.store import Frequencies, Key, Readable, View
from truelore.search.tokenize import Query

_LENGTH = 6
_DOCUMENTS = 20
_MAX_CUES, _MAX_PAIRS = 24, 12
_FEW = 600  # So many passages are looked through in no time.
_TOO_COMMON = 0.2  # A cue that this share of passages has is not searched for.
_PICKING = 0.1  # Documents are picked by the rarest cues, until these reach this share.
_ALWAYS = 2


class _Picking:
    """What ranking by keywords needs of a store. Only the rarest cues pick the documents."""

    def __init__(self, store: Readable, rarest: Set[str]) -> None:
        self._store, self._rarest = store, rarest

    def match_documents(self, query: Query, view: View, limit: int) -> dict[int, float]:
        terms = [cue for cue in query.terms if cue in self._rarest]
        pairs = [pair for pair in query.neighbours if not self._rarest.isdisjoint(pair.split())]
        return self._store.match_documents(Query(terms, pairs), view, _DOCUMENTS)

    def match_passages(self, query: Query, documents: Iterable[int]) -> dict[Key, float]:
        return self._store.match_passages(query, documents)


def of(
    shelf: Shelf, query: Query, frequencies: Frequencies, is_for: Callable[[str], bool]
) -> list[tuple[Key, Served]]:
    total, counts = frequencies
    known = sorted(filter(counts.get, counts), key=lambda cue: (counts[cue], cue))[:_MAX_CUES]
    sums = accumulate(counts[cue] for cue in known)
    rarest = {c for c, n in zip(known, sums, strict=True) if n <= max(_PICKING * total, _FEW)}
    rarest.update(known[:_ALWAYS])
    searched = rarest | {cue for cue in known if counts[cue] <= _TOO_COMMON * total}
    terms = [cue for cue in query.terms if cue in searched][: 2 * _MAX_CUES]
    pairs = [pair for pair in query.neighbours if searched.issuperset(pair.split())][:_MAX_PAIRS]
    store = cast(Readable, _Picking(shelf.store, rarest))
    ranked = ranking.rank(store, Query(terms, pairs), None, shelf.view, _LENGTH)
    fetched = ((key, shelf.fetch(key)) for key, _ in ranked[: 10 * _LENGTH])
    return list(islice(((k, s) for k, s in fetched if s and is_for(s.entry.path)), _LENGTH))
