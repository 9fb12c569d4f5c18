"""The server's half of a joint ranking. `retrieval.remote.remote_store` is the client's."""

from collections.abc import Iterable, Sequence

from truelore.retrieval.ask import question
from truelore.retrieval.hits import provenance
from truelore.retrieval.remote import protocol, remote_store
from truelore.retrieval.remote.schema import Json
from truelore.retrieval.stores import SearchSnapshot
from truelore.search import ranking, tokenize
from truelore.search.multi_store import MultiStore
from truelore.search.store import (
    DocumentEntry,
    Frequencies,
    Key,
    Passage,
    Readable,
    Similarity,
    View,
)
from truelore.search.tokenize import Query
from truelore.web.server.claim_cache import ClaimCache, DocumentClaims


class RecordingStore:
    """Wraps a store, and records the raw scores that it gives. It is also `ask`'s `Rarity`."""

    def __init__(self, store: Readable, view: View) -> None:
        self._store, self._view = store, view
        self.word_counts: dict[bool, Frequencies] = {}
        self.document_scores: dict[int, float] = {}
        self.passage_scores: dict[Key, float] = {}
        self.similar: dict[int, Similarity] = {}

    @property
    def passages(self) -> int:
        return self.frequencies([], self._view, True).total

    def count(self, phrase: str) -> int:
        return self.frequencies([phrase], self._view, True).counts[phrase]

    def is_empty(self, view: View) -> bool:
        return self._store.is_empty(view)

    def frequencies(self, phrases: Sequence[str], view: View, by_passage: bool) -> Frequencies:
        if by_passage not in self.word_counts:
            self.word_counts[by_passage] = self._store.frequencies(phrases, view, by_passage)
        total, counts = self.word_counts[by_passage]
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

    def fetch(self, key: Key) -> tuple[DocumentEntry, Passage] | None:
        return self._store.fetch(key)


def gather(
    snapshot: SearchSnapshot,
    cache: ClaimCache,
    query: str,
    vector: bytes | None,
    limit: int,
    client_counts: list[Frequencies],
) -> Json:
    """Return the best passages with raw scores, weighing words by their counts at both ends."""
    recorder, client = (
        RecordingStore(snapshot.reader or snapshot.store, snapshot.view),
        remote_store.RemoteStore(),
    )
    client.word_counts = client_counts
    joined, ranked = MultiStore([recorder, client], snapshot.view), []
    if (parsed := tokenize.parse(query)).terms:
        found = ranking.rank(joined, parsed, vector, snapshot.view, limit)
        ranked = [(joined.split(number)[1], index) for (number, index), _ in found]
    question.read(query, recorder)  # The query may be a question, which needs these counts too.
    by_document: dict[int, list[int]] = {}
    for number, index in sorted(_chosen(recorder, ranked, limit)):
        by_document.setdefault(number, []).append(index)
    described = (_document(snapshot, cache, recorder, *each) for each in by_document.items())
    word_counts = [recorder.word_counts.get(each, Frequencies(0, {})) for each in (False, True)]
    return {
        "frequencies": protocol.frequencies_json(word_counts),
        "documents": [*filter(None, described)],
    }


def _chosen(recorder: RecordingStore, ranked: list[Key], limit: int) -> set[Key]:
    """Always include the best document and passage by keywords, since they scale the scores."""
    documents, passages = recorder.document_scores, recorder.passage_scores
    best = max(documents, key=documents.__getitem__, default=None)
    scale = [key for key in ranked if key[0] == best][:1]
    scale += [max(passages, key=passages.__getitem__)] if passages else []
    return {*ranked[: remote_store.depth(limit)], *scale}


def _document(
    snapshot: SearchSnapshot,
    cache: ClaimCache,
    recorder: RecordingStore,
    number: int,
    indexes: list[int],
) -> Json | None:
    served = {
        index: found.screened() for index in indexes if (found := snapshot.fetch((number, index)))
    }
    if not served:
        return None
    entry, _, age = next(iter(served.values()))
    repository, similar = cache.repository(entry), recorder.similar.get(number)
    # Outside a repository, no reader could check a claim.
    extract = cache.extract(snapshot, number, entry.path) if repository else DocumentClaims()
    passages = [
        {
            **{name: getattr(p, name) for name in ("line", "end_line", "heading", "text")},
            "context": p.context,
            "claims": extract.of_passage(p.line, p.end_line, p.text),
            "keywords": recorder.passage_scores.get((number, index), 0),
            "meaning": similar.passages[index] if similar else None,
        }
        for index, (_, p, _) in served.items()
    ]
    return {
        "path": entry.path,
        **provenance(entry.source, snapshot.release, age),
        **protocol.document_json(repository, extract.genre, extract.verified),
        "keywords": recorder.document_scores.get(number, 0),
        "meaning": similar.document if similar else None,
        "passages": passages,
    }
