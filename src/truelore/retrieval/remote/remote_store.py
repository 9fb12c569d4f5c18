"""The part of a server's release that bears on one query, as a store that can be ranked.

Scores from two indexes are not comparable: each has its own word frequencies, and is scaled to its
own best match. So both ends add up their word counts, the server sends the raw scores of its best
passages, and the client ranks those with its own as if all were in one index.
"""

from collections.abc import Iterable, Sequence

from truelore.retrieval.remote import protocol
from truelore.retrieval.remote.schema import Json, Malformed, validate
from truelore.search.store import DocumentEntry, Frequencies, Key, Passage, Similarity, View
from truelore.search.tokenize import Query
from truelore.system.cache import digest

_MIN_SCORE = 1e-12


def depth(limit: int) -> int:
    """Return how many passages to send: the client reorders them, and drops some."""
    return 2 * limit + 20


class RemoteStore:
    """A `Readable` that holds one reply of the server. It is empty until it is loaded."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.word_counts = [Frequencies(0, {}), Frequencies(0, {})]  # Of documents, of passages.
        self.documents: dict[DocumentEntry, protocol.RemoteDocument] = {}
        self._documents: dict[int, float] = {}
        self._passages: dict[Key, float] = {}
        self._similar: dict[int, Similarity] = {}
        self._stored: dict[Key, tuple[DocumentEntry, Passage]] = {}

    def load(self, reply: Json) -> None:
        """Raise Malformed, and stay empty, unless the whole reply is valid."""
        self.clear()
        documents = validate(reply, protocol.CANDIDATES_REPLY)["documents"]
        if sum(len(document["passages"]) for document in documents) > protocol.MAX_PASSAGES:
            raise Malformed(f"it has more than {protocol.MAX_PASSAGES:,} `passages`")
        try:
            self.word_counts = protocol.frequencies(reply)
            for number, document in enumerate(documents):
                self._add(number, document)
        except Malformed:
            self.clear()
            raise

    def _add(self, number: int, document: Json) -> None:
        about = protocol.document(document)
        entry = DocumentEntry(
            about.source, about.path, "", genre=about.genre, verified=about.verified
        )
        self.documents[entry] = about
        if not (passages := document["passages"]):
            return
        if document["keywords"]:
            self._documents[number] = max(document["keywords"], _MIN_SCORE)
        for index, passage in enumerate(passages):
            self._stored[number, index] = entry, _passage(passage)
            if passage["keywords"]:
                self._passages[number, index] = max(passage["keywords"], _MIN_SCORE)
        if document.get("meaning") is not None:
            cosines = [passage.get("meaning") for passage in passages]
            if None in cosines:
                raise Malformed("a passage lacks the `meaning` that its document has")
            self._similar[number] = Similarity(document["meaning"], cosines)

    def is_empty(self, view: View) -> bool:
        return not self._stored

    def frequencies(self, phrases: Sequence[str], view: View, by_passage: bool) -> Frequencies:
        total, counts = self.word_counts[1 if by_passage else 0]
        return Frequencies(total, {phrase: counts.get(phrase, 0) for phrase in phrases})

    def match_documents(self, query: Query, view: View, limit: int) -> dict[int, float]:
        return self._documents

    def match_passages(self, query: Query, documents: Iterable[int]) -> dict[Key, float]:
        among = set(documents)
        return {key: score for key, score in self._passages.items() if key[0] in among}

    def nearest(
        self, vector: bytes, view: View, limit: int, also: Iterable[int]
    ) -> dict[int, Similarity]:
        return self._similar

    def fetch(self, key: Key) -> tuple[DocumentEntry, Passage] | None:
        return self._stored.get(key)


def _passage(fields: Json) -> Passage:
    line, end_line = fields["line"], fields["end_line"]
    if end_line < line:
        raise Malformed("a passage's `end_line` is before its `line`")
    heading, text, context = fields["heading"], fields["text"], fields["context"]
    name = digest(f"{context}\0{text}".encode())
    return Passage(name, line, end_line, heading, text, context, "", "", protocol.claims(fields))
