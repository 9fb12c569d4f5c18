"""Several stores ranked as one. A word is as rare as it is in all that the reader may see."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import log

from truelore.search.store import Entry, Frequencies, Key, Passage, Readable, Similarity, View
from truelore.search.tokenize import Query


class Joined:
    """Document `n` of the store at `place` has the number `n * len(stores) + place`."""

    def __init__(self, stores: Sequence[Readable], view: View) -> None:
        self._stores, self._view = stores, view

    def split(self, number: int) -> tuple[Readable, int]:
        own, place = divmod(number, len(self._stores))
        return self._stores[place], own

    def _number(self, place: int, own: int) -> int:
        return own * len(self._stores) + place

    def _own(self, place: int, numbers: Iterable[int]) -> list[int]:
        return [n // len(self._stores) for n in numbers if n % len(self._stores) == place]

    def is_empty(self, view: View) -> bool:
        return all(store.is_empty(view) for store in self._stores)

    def frequencies(self, phrases: Sequence[str], view: View, by_passage: bool) -> Frequencies:
        parts = [store.frequencies(phrases, view, by_passage) for store in self._stores]
        counts = sum((Counter(part.counts) for part in parts), Counter[str]())
        return Frequencies(sum(part.total for part in parts), {p: counts[p] for p in phrases})

    def _weighed(self, query: Query, by_passage: bool) -> Query:
        phrases = list(dict.fromkeys((*query.terms, *query.neighbours)))
        total, counts = self.frequencies(phrases, self._view, by_passage)
        rarity = {p: log(1 + (total - n + 0.5) / (n + 0.5)) for p, n in counts.items() if n}
        return query._replace(rarity=rarity)

    def match_documents(self, query: Query, view: View, limit: int) -> dict[int, float]:
        query = self._weighed(query, by_passage=False)
        scores = [
            (self._number(place, own), score)
            for place, store in enumerate(self._stores)
            for own, score in store.match_documents(query, view, limit).items()
        ]
        return dict(sorted(scores, key=lambda item: -item[1])[:limit])

    def match_passages(self, query: Query, documents: Iterable[int]) -> dict[Key, float]:
        query, documents = self._weighed(query, by_passage=True), list(documents)
        return {
            (self._number(place, own), passage): score
            for place, store in enumerate(self._stores)
            if (among := self._own(place, documents))
            for (own, passage), score in store.match_passages(query, among).items()
        }

    def nearest(
        self, vector: bytes, view: View, limit: int, also: Iterable[int]
    ) -> dict[int, Similarity]:
        also = list(also)
        return {
            self._number(place, own): similarity
            for place, store in enumerate(self._stores)
            for own, similarity in store.nearest(
                vector, view, limit, self._own(place, also)
            ).items()
        }

    def fetch(self, key: Key) -> tuple[Entry, Passage] | None:
        store, own = self.split(key[0])
        return store.fetch((own, key[1]))
