"""What the server answers, whatever the protocol. It reads the live release, and nothing else."""

import re
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import anyio

from truelore.core.errors import TrueloreError
from truelore.documents.document import Document
from truelore.models import embedding
from truelore.models.embedding import Embedder
from truelore.project.project import Project
from truelore.retrieval import read, search
from truelore.retrieval.ask import run as asking
from truelore.retrieval.hits import Hit
from truelore.retrieval.remote import protocol
from truelore.retrieval.remote.client import MAX_LINKS
from truelore.retrieval.remote.fields import Fields, Malformed
from truelore.retrieval.stores import Shelf
from truelore.web.server import candidates, log, rate_limits
from truelore.web.server.documents import Documents
from truelore.web.server.rate_limits import Refusal
from truelore.web.server.reader_pool import OUTAGES, Readers
from truelore.web.server.tokens import Token

Reply = dict[str, Any]
Work = Callable[[Shelf], Reply]

DEFAULT_HITS = 5
_EMBEDDED = 0.9  # Below this share, meaning would favour whatever was embedded first.
_COVERAGE_SECONDS = 30


class Service:
    """Each operation checks its request, and returns the work to be done on a release."""

    def __init__(self, project: Project, workers: int, model: Embedder | None) -> None:
        self.readers = Readers(project, workers)
        self._documents = Documents(project.root)
        self._model = model
        self._workers = anyio.Semaphore(workers)
        self._threads = anyio.CapacityLimiter(workers)
        self._embedded: dict[str, tuple[int | None, float, bool]] = {}
        self.operations: dict[str, Callable[[Token, Fields], Work]] = {
            "search": self._search,
            "ask": self._ask,
            "read": self._read,
            "candidates": self._candidates,
        }

    async def answer(self, operation: str, token: Token, request: Fields) -> Reply:
        """Raise Refusal for whatever the caller is to be told."""
        try:
            work = self.operations[operation](token, request)
        except Malformed as error:
            raise Refusal(400, f"{error}.") from None
        with anyio.move_on_after(rate_limits.QUEUE_SECONDS) as waiting:
            await self._workers.acquire()
        if waiting.cancelled_caught:
            raise rate_limits.busy()
        try:
            use = partial(self.readers.use, token, lambda s: work(s) | {"release": s.release})
            return await anyio.to_thread.run_sync(use, limiter=self._threads)
        except OUTAGES as error:
            log.write(f"error: {error}")
            raise Refusal(503, "the releases cannot be read just now. Try again.", 5) from None
        finally:
            self._workers.release()

    def _model_for(self, token: Token, shelf: Shelf) -> Embedder | None:
        if not (self._model and shelf.reader):
            return None
        release, expires, is_enough = self._embedded.get(token.company, (None, 0.0, False))
        if release != shelf.release or time.monotonic() > expires:
            done, total = shelf.reader.coverage()
            is_enough, expires = done >= _EMBEDDED * total, time.monotonic() + _COVERAGE_SECONDS
            self._embedded[token.company] = shelf.release, expires, is_enough
        return self._model if is_enough else None

    def _with_claims(self, shelf: Shelf, hit: Hit) -> Reply:
        found = shelf.reader.find(hit.path, shelf.view) if shelf.reader else None
        assert found, "a pinned release does not change"
        extract = self._documents.extract(shelf, found[0], hit.path)
        about = protocol.document_json(self._documents.home(found[1]), *extract[:2])
        claims = extract.of_passage(hit.line, hit.end_line, hit.text)
        return hit.as_json() | about | {"claims": claims}

    def _search(self, token: Token, request: Fields) -> Work:
        request.only("query", "k", "keywords")
        query, by_keywords = _query(request, "query"), request.flag("keywords")
        limit = request.whole("k", 1, rate_limits.MAX_HITS, DEFAULT_HITS)

        def work(shelf: Shelf) -> Reply:
            model = None if by_keywords else self._model_for(token, shelf)
            hits = search.ranked_hits(shelf, query, limit, model)
            return {"hits": [self._with_claims(shelf, hit) for hit in hits], "mode": _mode(model)}

        return work

    def _ask(self, token: Token, request: Fields) -> Work:
        request.only("question", "keywords")
        question, by_keywords = _query(request, "question"), request.flag("keywords")

        def work(shelf: Shelf) -> Reply:
            from truelore.judge.embeddings import Meaning

            model = None if by_keywords else self._model_for(token, shelf)
            hits = search.ranked_hits(shelf, question, asking.DEPTH, model)
            rarity = candidates.Witness(shelf.store, shelf.view)
            meaning = Meaning.of_model(model) if model else None
            answer = asking.answer(question, hits, rarity, meaning)
            cited = [self._with_claims(shelf, hit) for hit in answer.citations]
            return answer.as_json() | {"citations": cited, "mode": _mode(model)}

        return work

    def _read(self, token: Token, request: Fields) -> Work:
        request.only("address")
        address = request.text("address", protocol.MAX_PATH + 20)

        def work(shelf: Shelf) -> Reply:
            path, reader = read.path_in(address), shelf.reader
            if not reader or not (found := reader.find(path, shelf.view)):
                # What is hidden from this token looks the same as what does not exist.
                raise Refusal(404, "there is no such document. Use a path that `search` gives.")
            number, entry = found
            text = shelf.retracted.cleared(reader.text(number))
            try:
                page = read.unchecked(Document.from_text(path, text), address)
            except TrueloreError as error:
                raise Refusal(400, str(error)) from None
            links = [link for link in page.links if len(link.target) <= protocol.MAX_PATH][
                :MAX_LINKS
            ]
            page = page._replace(links=links, source=entry.source, age=reader.age(number))
            extract = self._documents.extract(shelf, number, path)
            about = protocol.document_json(self._documents.home(entry), *extract[:2])
            return page.as_json() | about | {"claims": extract.of_lines(page.line, page.end_line)}

        return work

    def _candidates(self, token: Token, request: Fields) -> Work:
        query, theirs = _query(request, "query"), protocol.frequencies(request)
        limit, vector = min(request.whole("k", 1), rate_limits.MAX_HITS), None
        if request.text("model", 100, "") == embedding.MODEL.revision:
            digits = request.text("vector", 2 * embedding.DIMENSIONS)
            if not re.fullmatch(r"[0-9a-f]{2}" * embedding.DIMENSIONS, digits) or not int(
                digits, 16
            ):
                raise Malformed(f"`vector` must be {embedding.DIMENSIONS} bytes in hexadecimal")
            vector = bytes.fromhex(digits)
        return lambda shelf: candidates.gather(shelf, self._documents, query, vector, limit, theirs)


def _query(request: Fields, name: str) -> str:
    if not (text := request.text(name, search.MAX_QUERY_CHARACTERS)).strip():
        raise Malformed(f"`{name}` is empty")
    return text


def _mode(model: Embedder | None) -> str:
    return "hybrid" if model else "keywords"
