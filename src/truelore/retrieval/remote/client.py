"""Search and read a shared server's release beside the project's own files."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from truelore.core.findings import Verdict
from truelore.documents.document import MAX_BYTES
from truelore.models import embedding
from truelore.project import tombstones
from truelore.project.project import Project
from truelore.retrieval.hits import SERVER
from truelore.retrieval.read import Page, PageLink
from truelore.retrieval.remote import protocol, remote_store
from truelore.retrieval.remote import settings as connection
from truelore.retrieval.remote.fields import Malformed
from truelore.retrieval.remote.settings import ServerError
from truelore.retrieval.stores import Shelf
from truelore.retrieval.verdicts import UNCHECKED, Judged, summarize
from truelore.search.multi_store import Joined
from truelore.search.store import Entry, Key, Passage, Readable
from truelore.search.tokenize import Query

if TYPE_CHECKING:
    from truelore.retrieval.remote.verdicts import Judging

MAX_LINKS = 2000
_PAUSE_SECONDS = 30  # After a server kept us waiting in vain, so that the next query does not wait.
_SLOW_SECONDS = 0.5


class Remote:
    """One request to the server for each query. Close it after use."""

    def __init__(self, project: Project, notify: Callable[[str], None]) -> None:
        self.sample = remote_store.Sample()
        self._project, self._notify = project, notify
        self._judging: Judging | None = None
        self._problem, self._paused_until = "", 0.0

    def beside(self, shelf: Shelf, own: Readable) -> Shelf:
        """Return the shelf with the sample on it, which is empty until `fetch` fills it."""
        self.sample.clear()
        stores = [own, *filter(None, [shelf.reader]), self.sample]
        return shelf._replace(store=Joined(stores, shelf.view))

    def fetch(
        self, shelf: Shelf, text: str, query: Query, vector: bytes | None, limit: int
    ) -> None:
        """A failure is a notice, and leaves the sample empty."""
        self.sample.clear()
        if (started := time.monotonic()) < self._paused_until:
            return
        phrases = list(dict.fromkeys((*query.terms, *query.neighbours)))
        own = [shelf.store.frequencies(phrases, shelf.view, each) for each in (False, True)]
        body = {"query": text, "k": limit, "frequencies": protocol.frequencies_json(own)}
        if vector:
            body |= {"vector": vector.hex(), "model": embedding.MODEL.revision}
        problem = ""
        try:
            settings = connection.from_environment()
            self.sample.load(connection.post(settings, "/candidates", body))
        except Malformed as error:
            problem = str(connection.unusable(settings, error))
        except ServerError as error:
            problem = str(error)
            if time.monotonic() - started > _SLOW_SECONDS:
                self._paused_until = time.monotonic() + _PAUSE_SECONDS
        if problem != self._problem:
            self._notify(
                f"The server is not searched: {problem}" if problem else "The server answers again."
            )
        self._problem = problem

    def without_copies(
        self, shelf: Shelf, ranked: Sequence[tuple[Key, float]], limit: int
    ) -> list[tuple[Key, float]]:
        """Drop the server's passages that the reader has too."""
        store = shelf.store
        assert isinstance(store, Joined)
        theirs = {key for key, _ in ranked if store.split(key[0])[0] is self.sample}
        near = [key for key, _ in ranked if key not in theirs][: 2 * remote_store.depth(limit)]
        own = {found[1].id for key in near if theirs and (found := store.fetch(key))}
        copies = {key for key in theirs if (found := store.fetch(key)) and found[1].id in own}
        return [each for each in ranked if each[0] not in copies]

    def judge(self, entry: Entry, passage: Passage) -> Judged:
        about = self.sample.about[entry]
        if not (about.home and passage.claims):
            return UNCHECKED
        from truelore.retrieval.remote.verdicts import Judging

        self._judging = self._judging or Judging(self._project)
        return summarize(self._judging.assess(about, passage.line, passage.text, passage.claims))

    def close(self) -> None:
        if self._judging:
            self._judging.close()


def read(project: Project, address: str) -> Page:
    from truelore.retrieval.remote.verdicts import Judging

    settings = connection.from_environment()
    reply = connection.post(settings, "/read", {"address": address.removeprefix(SERVER)})
    try:
        about, claims = protocol.about(reply), protocol.claims(reply)
        total = reply.whole("total_lines", 1, MAX_BYTES + 1)
        first = reply.whole("line", 1, total)
        last, text = reply.whole("end_line", first, total), reply.text("text", MAX_BYTES)
        targets = [
            (each.whole("line", first, last), each.text("target", protocol.MAX_PATH))
            for each in reply.each("links", MAX_LINKS)
        ]
    except Malformed as error:
        raise connection.unusable(settings, error) from None
    retracted = tombstones.load(project)
    if (kept := retracted.cleared(text)) != text:
        claims = [each for each in claims if not retracted.covers(each.block)]
        targets = [each for each in targets if each[1] in kept]
    with closing(Judging(project)) as judging:
        findings = judging.assess(about, first, text, claims)
    known = {each.text: each.verdict for each in findings if each.kind in ("link", "anchor")}
    links = [PageLink(line, to, None, known.get(to, Verdict.UNCHECKED)) for line, to in targets]
    origin = about.source, about.release, about.age
    verdict, noted = summarize(findings)
    return Page(about.path, first, last, total, kept, verdict, noted, links, *origin)
