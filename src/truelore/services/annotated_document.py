"""A whole document, with the verdict on each of its claims."""

from contextlib import closing
from typing import NamedTuple

from truelore.core.findings import Claim, Finding, Verdict
from truelore.documents.document import Document
from truelore.project import discovery
from truelore.project.project import Project
from truelore.retrieval import read as pages
from truelore.retrieval.read import Page
from truelore.retrieval.verdicts import Verdicts
from truelore.search.store import PROJECT, Entry, View
from truelore.verify.claims import parsed_document


class Annotated(NamedTuple):
    page: Page
    document: Document  # The text to show, which the claims' offsets count in.
    claims: list[tuple[Claim, Finding]]  # Those of which something is known.
    links: dict[str, str]  # The document that each link's target leads to.


def read(project: Project, path: str, view: View) -> Annotated:
    """`pages.read` alone decides what may be shown."""
    page = pages.read(project, f"{path}:1-", view)
    document = Document(page.path, page.text.encode(errors="replace"))
    documents = set(discovery.documents(project))
    found = parsed_document.of_document(document)
    claims = found.claims if page.source == PROJECT else []
    entry = Entry(PROJECT, page.path, "", genre=found.genre, verified=found.verified)
    with closing(Verdicts(project)) as verdicts:
        findings = verdicts.assess([(entry, claims)])[0] if claims else []
    known = [
        (claim, finding)
        for claim, finding in zip(claims, findings, strict=True)
        if finding.evidence or finding.verdict is not Verdict.UNCHECKED
    ]
    links = {link.target: link.path for link in page.links if link.path and link.path in documents}
    return Annotated(page, document, known, links)
