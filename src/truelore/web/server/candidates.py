"""The server's half of a joint ranking. `answers.remote.sample` is the client's."""

from collections.abc import Iterable, Sequence
from typing import Any

from truelore.retrieval.ask import question
from truelore.retrieval.hits import provenance
from truelore.retrieval.remote import protocol, remote_store
from truelore.retrieval.stores import Shelf
from truelore.search import ranking, tokenize
from truelore.search.multi_store import Joined
from truelore.search.store import Entry, Frequencies, Key, Passage, Readable, Similarity, View
from truelore.search.tokenize import Query
from truelore.web.server.documents import Documents, Extract


class Witness:
    """A store that remembers what it answered. It also tells `ask` how rare a word is."""

    def __init__(self, store: Readable, view: View) -> None:
        self._store, self._view = store, view
        self.counted: dict[bool, Frequencies] = {}
        self.document_scores: dict[int, float] = {}
        self.passage_scores: dict[Key, float] = {}
        self.similar: dict[int, Similarity] = {}

    @property
    def passages(self) -> int:
        return self.frequencies([], self._view, True).total

    def holding(self, phrase: str) -> int:
        return self.frequencies([phrase], self._view, True).counts[phrase]

    def is_empty(self, view: View) -> bool:
        return self._store.is_empty(view)

    def frequencies(self, phrases: Sequence[str], view: View, by_passage: bool) -> Frequencies:
        if by_passage not in self.counted:
            self.counted[by_passage] = self._store.frequencies(phrases, view, by_passage)
        total, counts = self.counted[by_passage]
        if missing := [phrase for phrase in phrases if phrase not in counts]:
            counts |= self._store.frequencies(missing, view, by_passage).counts
        return Frequencies(total, {phrase: counts[phrase] for phrase in phrases})

    def match_documents(self, query: Query, view: View, limit: int) -> dict[int, float]:
        self.document_scores = self._store.match_documents(query, view, limit)
        return self.document_scores

    def match_passages(self, query: Query, documents: Iterable[int]) -> dict[Key, float]:
        self.passage_scores = self._store.match_passages(query, documents)
        return self.passage_scores

    def nearest(
        self, vector: bytes, view: View, limit: int, also: Iterable[int]
    ) -> dict[int, Similarity]:
        self.similar = self._store.nearest(vector, view, limit, also)
        return self.similar

    def fetch(self, key: Key) -> tuple[Entry, Passage] | None:
        return self._store.fetch(key)


def gather(
    shelf: Shelf,
    documents: Documents,
    query: str,
    vector: bytes | None,
    limit: int,
    theirs: list[Frequencies],
) -> dict[str, Any]:
    """Return the best passages with raw scores, a word being as rare as it is at both ends."""
    witness, client = Witness(shelf.reader or shelf.store, shelf.view), remote_store.Sample()
    client.counted = theirs
    joined, ranked = Joined([witness, client], shelf.view), []
    if (parsed := tokenize.parse(query)).terms:
        found = ranking.rank(joined, parsed, vector, shelf.view, limit)
        ranked = [(joined.split(number)[1], place) for (number, place), _ in found]
    question.read(query, witness)  # The query may be a question, which needs these counts too.
    by_document: dict[int, list[int]] = {}
    for number, place in sorted(_chosen(witness, ranked, limit)):
        by_document.setdefault(number, []).append(place)
    described = (_document(shelf, documents, witness, *each) for each in by_document.items())
    counted = [witness.counted.get(each, Frequencies(0, {})) for each in (False, True)]
    return {
        "frequencies": protocol.frequencies_json(counted),
        "documents": [*filter(None, described)],
    }


def _chosen(witness: Witness, ranked: list[Key], limit: int) -> set[Key]:
    """The best document and passage by keywords set the scale, wherever they rank."""
    documents, passages = witness.document_scores, witness.passage_scores
    best = max(documents, key=documents.__getitem__, default=None)
    scale = [key for key in ranked if key[0] == best][:1]
    scale += [max(passages, key=passages.__getitem__)] if passages else []
    return {*ranked[: remote_store.depth(limit)], *scale}


def _document(
    shelf: Shelf, documents: Documents, witness: Witness, number: int, places: list[int]
) -> dict[str, Any] | None:
    served = {place: found for place in places if (found := shelf.fetch((number, place)))}
    if not served:
        return None
    entry, _, age = next(iter(served.values()))
    home, similar = documents.home(entry), witness.similar.get(number)
    # Outside a repository, no reader could check a claim.
    extract = documents.extract(shelf, number, entry.path) if home else Extract()
    passages = [
        {
            **{name: getattr(p, name) for name in ("line", "end_line", "heading", "text")},
            "context": p.context,
            "claims": extract.of_passage(p.line, p.end_line, p.text),
            "keywords": witness.passage_scores.get((number, place), 0),
            "meaning": similar and similar.passages[place],
        }
        for place, (_, p, _) in served.items()
    ]
    return {
        "path": entry.path,
        **provenance(entry.source, shelf.release, age),
        **protocol.document_json(home, extract.genre, extract.verified),
        "keywords": witness.document_scores.get(number, 0),
        "meaning": similar and similar.document,
        "passages": passages,
    }
