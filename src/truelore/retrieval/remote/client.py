"""Search and read a shared server's release beside the project's own files."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from truelore.core.findings import Verdict
from truelore.models import embedding
from truelore.project import tombstones
from truelore.project.project import Project
from truelore.retrieval.hits import SERVER
from truelore.retrieval.page import Page, PageLink
from truelore.retrieval.remote import connection, protocol, remote_store
from truelore.retrieval.remote.schema import Json, Malformed, validate
from truelore.retrieval.stores import SearchSnapshot
from truelore.retrieval.verdicts import UNCHECKED, PassageVerdict, summarize
from truelore.search.multi_store import MultiStore
from truelore.search.store import DocumentEntry, Key, Passage, Readable
from truelore.search.tokenize import Query
from truelore.verify.kinds.registry import NAMES, kind_named

if TYPE_CHECKING:
    from truelore.retrieval.remote.verdicts import RemoteVerifier

# After a request that failed slowly, the server is left out for a while, so that no query waits.
_SLOW_SECONDS, _PAUSE_SECONDS = 0.5, 30
_NEWER_SERVER = (
    "Some claims in the server's passages are unchecked, because this version of truelore "
    "does not know their kind. Upgrade truelore to check them."
)


class RemoteSearch:
    """Adds the server's passages to a search, with one request each. Close it after use."""

    def __init__(self, project: Project, notify: Callable[[str], None]) -> None:
        self.store = remote_store.RemoteStore()
        self._project, self._notify = project, notify
        self._verifier: RemoteVerifier | None = None
        self._problem, self._paused_until = "", 0.0
        self._has_advised_upgrade = False

    def join(self, snapshot: SearchSnapshot, own: Readable) -> SearchSnapshot:
        """Return the shelf joined with the server's store, which is empty until `fetch`."""
        self.store.clear()
        stores = [own, *filter(None, [snapshot.reader]), self.store]
        return snapshot._replace(store=MultiStore(stores, snapshot.view))

    def fetch(
        self,
        snapshot: SearchSnapshot,
        text: str,
        query: Query,
        vector: bytes | None,
        limit: int,
    ) -> None:
        """Load the server's best passages. A failure is a notice, and leaves none loaded."""
        self.store.clear()
        if (started := time.monotonic()) < self._paused_until:
            return
        phrases = list(dict.fromkeys((*query.terms, *query.neighbours)))
        own = [snapshot.store.frequencies(phrases, snapshot.view, each) for each in (False, True)]
        body = {"query": text, "k": limit, "frequencies": protocol.frequencies_json(own)}
        if vector:
            body |= {"vector": vector.hex(), "model": embedding.MODEL.revision}
        problem = ""
        try:
            connection.post("/candidates", body, self.store.load)
        except connection.ServerError as error:
            problem = str(error)
            if time.monotonic() - started > _SLOW_SECONDS:
                self._paused_until = time.monotonic() + _PAUSE_SECONDS
        if problem != self._problem:
            self._notify(
                f"The server is not searched: {problem}" if problem else "The server answers again."
            )
        self._problem = problem

    def drop_duplicates(
        self, snapshot: SearchSnapshot, ranked: Sequence[tuple[Key, float]], limit: int
    ) -> list[tuple[Key, float]]:
        """Drop the server's passages that the reader has too."""
        store = snapshot.store
        assert isinstance(store, MultiStore)
        remote = {key for key, _ in ranked if store.split(key[0])[0] is self.store}
        near = [key for key, _ in ranked if key not in remote][: 2 * remote_store.depth(limit)]
        own = {found[1].id for key in near if remote and (found := store.fetch(key))}
        copies = {key for key in remote if (found := store.fetch(key)) and found[1].id in own}
        return [each for each in ranked if each[0] not in copies]

    def judge(self, entry: DocumentEntry, passage: Passage) -> PassageVerdict:
        about = self.store.documents[entry]
        is_newer = any(claim.kind not in NAMES for claim in passage.claims)
        if is_newer and not self._has_advised_upgrade:
            self._has_advised_upgrade = True
            self._notify(_NEWER_SERVER)
        if not (is_newer or (about.repository and passage.claims)):
            return UNCHECKED
        from truelore.retrieval.remote.verdicts import RemoteVerifier

        self._verifier = self._verifier or RemoteVerifier(self._project)
        return summarize(self._verifier.assess(about, passage.line, passage.text, passage.claims))

    def close(self) -> None:
        if self._verifier:
            self._verifier.close()


def read(project: Project, address: str) -> Page:
    """Return lines of one of the server's documents, with verdicts against this checkout."""
    from truelore.retrieval.remote.verdicts import RemoteVerifier

    about, reply = connection.post("/read", {"address": address.removeprefix(SERVER)}, _page)
    first, last, total = reply["line"], reply["end_line"], reply["total_lines"]
    claims, links = protocol.claims(reply), reply["links"]
    retracted = tombstones.load(project)
    if (text := retracted.without_retracted(reply["text"])) != reply["text"]:
        claims = [claim for claim in claims if not retracted.covers(claim.block)]
        links = [link for link in links if link["target"] in text]
    with closing(RemoteVerifier(project)) as verifier:
        findings = verifier.assess(about, first, reply["text"], claims)
    known = {each.text: each.verdict for each in findings if _is_link(each.kind)}
    links = [
        PageLink(link["line"], link["target"], None, known.get(link["target"], Verdict.UNCHECKED))
        for link in links
    ]
    origin = about.source, about.release, about.age
    verdict, noted = summarize(findings)
    return Page(about.path, first, last, total, text, verdict, noted, links, *origin)


def _is_link(kind: str) -> bool:
    return kind in NAMES and kind_named(kind).is_link


def _page(reply: Json) -> tuple[protocol.RemoteDocument, Json]:
    validate(reply, protocol.READ_REPLY)
    lines = range(reply["line"], reply["end_line"] + 1)
    if not reply["line"] <= reply["end_line"] <= reply["total_lines"]:
        raise Malformed("`end_line` must lie between `line` and `total_lines`")
    if any(link["line"] not in lines for link in reply["links"]):
        raise Malformed("a link's `line` is not among the lines that were read")
    return protocol.document(reply), reply
