"""Read more of a document than a hit shows, with its verdicts and links."""

import os
import re
from contextlib import closing
from typing import Any, NamedTuple

from truelore.core.errors import TrueloreError
from truelore.core.findings import Claim, Finding, Verdict
from truelore.documents.document import Document
from truelore.project import paths
from truelore.project.project import Project
from truelore.releases.store import Age
from truelore.retrieval import indexer, stores
from truelore.retrieval.hits import SERVER, provenance
from truelore.retrieval.stores import Library
from truelore.retrieval.verdicts import Verdicts, summarize
from truelore.search.store import PROJECT, Entry, View
from truelore.verify.claims import parsed_document
from truelore.verify.kinds.registry import kind_named

_ADDRESS = re.compile(r"(.+):(\d{1,9})(?:([-:,])(\d{0,9}))?", re.DOTALL)


class PageLink(NamedTuple):
    line: int
    target: str
    path: str | None  # The project's file that it leads to.
    verdict: Verdict


class Page(NamedTuple):
    path: str
    line: int
    end_line: int
    total_lines: int
    text: str
    verdict: Verdict
    findings: list[Finding]
    links: list[PageLink]
    source: str = PROJECT
    release: int | None = None
    age: Age | None = None

    def as_json(self) -> dict[str, Any]:
        findings = [finding.as_json() for finding in self.findings]
        return (
            dict(zip(self._fields[:6], self, strict=False))
            | {
                "findings": findings,
                "links": [link._asdict() for link in self.links],
            }
            | provenance(self.source, self.release, self.age)
        )


def read(project: Project, address: str, view: View | None = None) -> Page:
    """Return `PATH`, the lines `PATH:FIRST-LAST`, or the section around `PATH:LINE`."""
    if address.startswith(SERVER) and not os.path.exists(f"{project.root}/{path_in(address)}"):
        from truelore.retrieval.remote import client

        return client.read(project, address)
    opened = _open(project, path_in(address), view)
    document, path = opened.document, opened.path
    first, last, total = _span(document, path, address)

    found = parsed_document.of_document(document)
    claims = [claim for claim in found.claims if first <= document.line_of(claim.used_at) <= last]
    claims = claims if opened.source == PROJECT else []  # No other speaks of this checkout.
    entry = Entry(PROJECT, path, "", genre=found.genre, verified=found.verified)
    with closing(Verdicts(project)) as verdicts:
        findings = verdicts.assess([(entry, claims)])[0]
        links = _links(document, first, last, dict(zip(claims, findings, strict=True)), verdicts)
    verdict, noted = summarize(findings)
    text = document.lines(first, last)
    return Page(path, first, last, total, text, verdict, noted, links, *opened[2:])


def path_in(address: str) -> str:
    return match[1] if (match := _ADDRESS.fullmatch(address)) else address


def _span(document: Document, path: str, address: str) -> tuple[int, int, int]:
    """Return the first and the last line of an address, and how many the document has."""
    match, total = _ADDRESS.fullmatch(address), document.line_of(max(0, len(document.text) - 1))
    first, last = (int(match[2]), int(match[4] or total)) if match else (1, total)
    if not 1 <= first <= min(last, total):
        raise TrueloreError(
            f"{path} has lines 1 to {total}. Give a line or a range, such as {path}:1-{total}."
        )
    if match and not match[3]:
        return *_section(document, first, total), total
    return first, min(last, total), total


def unchecked(document: Document, address: str) -> Page:
    """Return the addressed lines, for a reader whose checkout is not at hand."""
    first, last, total = _span(document, document.path, address)
    links: dict[str, PageLink] = {}
    for link in document.outline.links:
        if first <= (line := document.line_of(link.used_at)) <= last:
            links.setdefault(link.target, PageLink(line, link.target, None, Verdict.UNCHECKED))
    text = document.lines(first, last)
    return Page(document.path, first, last, total, text, Verdict.UNCHECKED, [], [*links.values()])


class _Opened(NamedTuple):
    document: Document
    path: str
    source: str
    release: int | None = None
    age: Age | None = None


def _open(project: Project, typed: str, view: View | None) -> _Opened:
    with closing(Library(project, view)) as library, library.pinned() as shelf:
        reader, retracted = shelf.reader, shelf.retracted
        if reader and (found := reader.find(typed, shelf.view._replace(folder=""))):
            number, entry = found
            document = Document(typed, retracted.cleared(reader.text(number)).encode())
            return _Opened(document, typed, entry.source, shelf.release, reader.age(number))
    places_of_it = (os.path.join(project.folder, typed), paths.path_of(project.root, typed))
    if library.problem and not any(map(os.path.exists, places_of_it)):
        raise TrueloreError(library.problem)  # It may well be in the release.
    path = paths.name_of(project.root, paths.path_of(project.root, typed))
    is_personal = path in stores.versions(project)
    path = path if is_personal else project.relative(typed)
    if not is_personal and path not in indexer.own_documents(project):
        raise TrueloreError(
            f"{path or '.'} is not one of the project's Markdown documents. "
            f"Use a path that `search` gives."
        )
    document = Document.load(
        project.root, paths.path_of(project.root, path) if is_personal else path
    )
    source = stores.SOURCE if is_personal else PROJECT
    return _Opened(indexer.fit_to_serve(document, retracted), path, source)


def _section(document: Document, line: int, total: int) -> tuple[int, int]:
    """Return the lines from the heading above `line` to the next one of its level or higher."""
    headings = [
        (document.line_of(heading.start), heading.level) for heading in document.outline.headings
    ]
    first, level = max((entry for entry in headings if entry[0] <= line), default=(1, 6))
    return first, next(
        (start - 1 for start, other in headings if start > line and other <= level), total
    )


def _links(
    document: Document, first: int, last: int, judged: dict[Claim, Finding], verdicts: Verdicts
) -> list[PageLink]:
    by_place = {claim.used_at: claim for claim in judged if claim.kind in ("link", "anchor")}
    links: dict[str, PageLink] = {}
    for link in document.outline.links:
        line, claim = document.line_of(link.used_at), by_place.get(link.used_at)
        if first <= line <= last and link.target not in links:
            place = (
                claim
                and kind_named(claim.kind)
                .resolve(verdicts.verifier.checkout, document.path, claim)
                .place
            )
            verdict = judged[claim].verdict if claim else Verdict.UNCHECKED
            links[link.target] = PageLink(line, link.target, place or None, verdict)
    return list(links.values())
