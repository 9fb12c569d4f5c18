"""What a reader needs to check a released passage: its claims, and its place in a repository."""

import threading
import time
from collections import OrderedDict
from typing import Any, NamedTuple

from truelore.core.errors import DocumentError
from truelore.core.findings import Claim
from truelore.documents.document import Document
from truelore.project import source_registry
from truelore.project.source_registry import Source
from truelore.retrieval.remote import protocol, repositories
from truelore.retrieval.remote.repositories import Home
from truelore.retrieval.stores import Shelf
from truelore.search.store import Entry
from truelore.system.cache import digest
from truelore.system.stat import stat_key
from truelore.verify.claims import parsed_document
from truelore.web.server import log

_CACHED_CLAIMS = 100_000
_HOME_SECONDS = 60  # A source's remotes may change without the registry.
_PASSAGE_ROOM, _PAGE_ROOM = 100_000, 4_000_000


class Extract(NamedTuple):
    genre: str = "living"
    verified: float = 0.0
    claims: tuple[tuple[int, Claim], ...] = ()  # Each with the line that uses it.

    def of_lines(self, first: int, last: int) -> list[dict[str, Any]]:
        return protocol.claims_json([c for n, c in self.claims if first <= n <= last], _PAGE_ROOM)

    def of_passage(self, first: int, last: int, text: str) -> list[dict[str, Any]]:
        """A long line is shared by several passages. A reference's target stands elsewhere."""
        found = [claim for line, claim in self.claims if first <= line <= last]
        own = [claim for claim in found if claim.text in text or claim.start != claim.used_at]
        return protocol.claims_json(own, _PASSAGE_ROOM)


class Documents:
    """Safe to share between threads. Claims are kept in memory, by their document's content."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._lock, self._homes_lock = threading.Lock(), threading.Lock()
        self._extracts = OrderedDict[tuple[str, str, str], Extract]()
        self._size = 0
        self._registry: tuple[str | None, float] = None, 0.0
        self._sources: dict[str, Source] = {}
        self._homes: dict[str, Home | None] = {}

    def extract(self, shelf: Shelf, number: int, path: str) -> Extract:
        assert shelf.reader
        text = shelf.reader.text(number)
        key = path, digest(text.encode()), shelf.retracted.fingerprint
        with self._lock:
            if key in self._extracts:
                self._extracts.move_to_end(key)
                return self._extracts[key]
        found = _extract(path, shelf.retracted.cleared(text))
        with self._lock:
            self._size += (len(found.claims) + 1) * (key not in self._extracts)
            self._extracts[key] = found
            while self._size > _CACHED_CLAIMS:
                self._size -= len(self._extracts.popitem(last=False)[1].claims) + 1
        return found

    def home(self, entry: Entry) -> Home | None:
        with self._homes_lock:
            version, now = stat_key(f"{self._root}/{source_registry.REGISTRY}"), time.monotonic()
            if version != self._registry[0] or now > self._registry[1]:
                self._registry, self._sources, self._homes = (version, now + _HOME_SECONDS), {}, {}
                try:
                    self._sources = source_registry.load(self._root)
                except DocumentError as error:
                    log.write(f"No passage names its repository: {error}.")
            if not (source := self._sources.get(entry.source)):
                return None
            if source.id not in self._homes:
                self._homes[source.id] = repositories.home_of(self._root, source)
            home = self._homes[source.id]
        return home and repositories.within(home, source, entry.path)


def _extract(path: str, text: str) -> Extract:
    try:
        document = Document.from_text(path, text)
        genre, verified, claims, _ = parsed_document.of_document(document)
    except DocumentError:
        return Extract()
    return Extract(genre, verified, tuple((document.line_of(c.used_at), c) for c in claims))
