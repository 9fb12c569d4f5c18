"""What a reader needs to check a released passage: its claims, and its place in a repository."""

import threading
import time
from collections import OrderedDict
from typing import NamedTuple

from truelore.core.errors import DocumentError
from truelore.core.findings import Claim
from truelore.documents.document import Document
from truelore.project import source_registry
from truelore.project.source_registry import Source
from truelore.retrieval.remote import protocol, repositories
from truelore.retrieval.remote.repositories import RepositoryPath
from truelore.retrieval.remote.schema import Json
from truelore.retrieval.stores import SearchSnapshot
from truelore.search.store import DocumentEntry
from truelore.system.cache import digest
from truelore.system.stat import stat_key
from truelore.verify.claims import parsed_document
from truelore.web.server import log

_MAX_CACHED_CLAIMS = 100_000
_REPOSITORY_SECONDS = 60  # A source's remotes may change without the registry.
_PASSAGE_CHARACTERS, _PAGE_CHARACTERS = 100_000, 4_000_000


class DocumentClaims(NamedTuple):
    genre: str = "living"
    verified: float = 0.0
    claims: tuple[tuple[int, Claim], ...] = ()  # Each with the line that uses it.

    def of_lines(self, first: int, last: int) -> list[Json]:
        return protocol.claims_json(
            [c for n, c in self.claims if first <= n <= last], _PAGE_CHARACTERS
        )

    def of_passage(self, first: int, last: int, text: str) -> list[Json]:
        """Passages may share a long line, so keep only the claims that occur in `text`.

        A reference-style link is kept too, though its target is written elsewhere.
        """
        found = [claim for line, claim in self.claims if first <= line <= last]
        own = [claim for claim in found if claim.text in text or claim.start != claim.used_at]
        return protocol.claims_json(own, _PASSAGE_CHARACTERS)


class ClaimCache:
    """Safe to share between threads. Claims are kept in memory, by their document's content."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._lock, self._sources_lock = threading.Lock(), threading.Lock()
        self._extracts = OrderedDict[tuple[str, str, str], DocumentClaims]()
        self._size = 0
        self._registry: tuple[str | None, float] = None, 0.0
        self._sources: dict[str, Source] = {}
        self._repositories: dict[str, RepositoryPath | None] = {}

    def extract(self, snapshot: SearchSnapshot, number: int, path: str) -> DocumentClaims:
        assert snapshot.reader
        text = snapshot.reader.text(number)
        key = path, digest(text.encode()), snapshot.retracted.fingerprint
        with self._lock:
            if key in self._extracts:
                self._extracts.move_to_end(key)
                return self._extracts[key]
        found = _extract(path, snapshot.released_text(number))
        with self._lock:
            if key not in self._extracts:
                self._size += len(found.claims) + 1
            self._extracts[key] = found
            while self._size > _MAX_CACHED_CLAIMS:
                self._size -= len(self._extracts.popitem(last=False)[1].claims) + 1
        return found

    def describe(self, entry: DocumentEntry, extract: DocumentClaims) -> Json:
        return protocol.document_json(self.repository(entry), extract.genre, extract.verified)

    def repository(self, entry: DocumentEntry) -> RepositoryPath | None:
        with self._sources_lock:
            version, now = stat_key(f"{self._root}/{source_registry.REGISTRY}"), time.monotonic()
            if version != self._registry[0] or now > self._registry[1]:
                self._registry, self._sources, self._repositories = (
                    (version, now + _REPOSITORY_SECONDS),
                    {},
                    {},
                )
                try:
                    self._sources = source_registry.load(self._root)
                except DocumentError as error:
                    log.write(f"No passage names its repository: {error}.")
            if not (source := self._sources.get(entry.source)):
                return None
            if source.id not in self._repositories:
                self._repositories[source.id] = repositories.of_source(self._root, source)
            base = self._repositories[source.id]
        return repositories.of_document(base, source, entry.path) if base else None


def _extract(path: str, text: str) -> DocumentClaims:
    try:
        document = Document.from_text(path, text)
        genre, verified, claims, _ = parsed_document.of_document(document)
    except DocumentError:
        return DocumentClaims()
    return DocumentClaims(genre, verified, tuple((document.line_of(c.used_at), c) for c in claims))
