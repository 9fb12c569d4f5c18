"""The part of a server's release that bears on one query, as a store that can be ranked.

The scores of two indexes do not compare: each has its own idea of which words are rare, and is
scaled to its own best match. So the two ends add up their word counts, the server sends the raw
evidence on its best passages, and the client ranks those with its own as if all were in one index.
"""

from collections.abc import Iterable, Sequence

from truelore.retrieval.remote import protocol
from truelore.retrieval.remote.fields import Fields, Malformed
from truelore.search.store import Entry, Frequencies, Key, Passage, Similarity, View
from truelore.search.tokenize import Query
from truelore.system.cache import digest

MAX_PASSAGES = 2100
_MAX_PASSAGE_CHARACTERS = 1_000_000
_MAX_LINE = 10**8


def depth(limit: int) -> int:
    """How many to send: joined with the client's, their order shifts and some are dropped."""
    return 2 * limit + 20


class Sample:
    """It is empty until it is loaded."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.counted = [Frequencies(0, {}), Frequencies(0, {})]  # Of documents, of passages.
        self.about: dict[Entry, protocol.About] = {}
        self._documents: dict[int, float] = {}
        self._passages: dict[Key, float] = {}
        self._similar: dict[int, Similarity] = {}
        self._stored: dict[Key, tuple[Entry, Passage]] = {}

    def load(self, reply: Fields) -> None:
        """Raise Malformed, and stay empty, unless all of it is sound."""
        self.clear()
        try:
            self.counted = protocol.frequencies(reply)
            for number, document in enumerate(reply.each("documents", MAX_PASSAGES)):
                self._add(number, document)
        except Malformed:
            self.clear()
            raise

    def _add(self, number: int, document: Fields) -> None:
        about = protocol.about(document)
        entry = Entry(about.source, about.path, "", genre=about.genre, verified=about.verified)
        self.about[entry] = about
        if not (passages := document.each("passages", MAX_PASSAGES - len(self._stored))):
            return
        if score := document.number("keywords"):
            self._documents[number] = max(score, 1e-12)
        for place, fields in enumerate(passages):
            self._stored[number, place] = entry, _passage(fields)
            if score := fields.number("keywords"):
                self._passages[number, place] = max(score, 1e-12)
        if document.has("meaning"):
            whole, *parts = (each.number("meaning", -1.01, 1.01) for each in (document, *passages))
            self._similar[number] = Similarity(whole, parts)

    def is_empty(self, view: View) -> bool:
        return not self._stored

    def frequencies(self, phrases: Sequence[str], view: View, by_passage: bool) -> Frequencies:
        total, counts = self.counted[by_passage]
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

    def fetch(self, key: Key) -> tuple[Entry, Passage] | None:
        return self._stored.get(key)


def _passage(fields: Fields) -> Passage:
    line = fields.whole("line", 1, _MAX_LINE)
    end_line = fields.whole("end_line", line, _MAX_LINE)
    heading, text, context = (
        fields.text(name, _MAX_PASSAGE_CHARACTERS) for name in ("heading", "text", "context")
    )
    name = digest(f"{context}\0{text}".encode())
    return Passage(name, line, end_line, heading, text, context, "", "", protocol.claims(fields))
