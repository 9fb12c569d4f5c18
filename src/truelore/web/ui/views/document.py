"""A document with its claims marked in place, and where it came from."""

import re
from collections.abc import Iterator
from datetime import date
from functools import partial
from urllib.parse import unquote

from truelore.core.findings import Claim, Finding, Verdict
from truelore.documents.document import Document
from truelore.documents.parsers import is_rst
from truelore.project import discovery
from truelore.retrieval import read
from truelore.retrieval.hits import Disagreement
from truelore.retrieval.page import Page
from truelore.retrieval.stores import WAITING
from truelore.review import evidence
from truelore.review.inbox import InboxItem
from truelore.search.store import PROJECT
from truelore.services import annotated_document, provenance
from truelore.services.annotated_document import AnnotatedDocument
from truelore.services.redaction import Redactor
from truelore.verify.kinds.registry import kind_named
from truelore.verify.links import anchors
from truelore.web.ui import components, render_markdown, render_source, wording
from truelore.web.ui.html import Child, Html, closing, join, opening, tag
from truelore.web.ui.render_markdown import Highlight
from truelore.web.ui.request import PageRequest, link_to, view_url
from truelore.web.ui.views import findings, proposal

_MAX_LISTED = 100
_MAX_LINES = 10
_MAX_ACCEPTED = 10
# Code, links and tags are passed over. The group is text that is shown as it is written.
_PLAIN_TEXT = re.compile(
    r"`+[^`]*`+|\[[^\[\]]*\](?:\([^()]*\))?|<[^<>]*>|&#?\w+;|\s+|([^`\[\]<>&*_~\\|\r\n]+)"
)
_UNCERTAIN = (Verdict.UNRESOLVED, Verdict.UNCHECKED)  # Often examples, so shown without a warning.


def view(request: PageRequest) -> Html:
    annotated = annotated_document.read(request.project, request.text("path"), request.view)
    document, front = annotated.document, annotated.document.front_matter
    highlights = [_highlight(claim, finding) for claim, finding in annotated.claims]
    conflicts = annotated.page.conflicts
    highlights += [mark for side in conflicts for mark in _disputed(annotated, side)]
    if is_rst(document.path):
        body = render_source.render(document, highlights)
    else:
        body = render_markdown.render(
            document.text, front.body_start, highlights, partial(_resolve_link, annotated)
        )
    matter = front.body_start > 0 and tag(
        "details.matter",
        tag("summary", "Front matter"),
        tag("pre", document.text[front.start : front.end]),
        open=bool(front.error),
    )
    invalid = [f"The front matter is not valid YAML: {front.error}."] if front.error else []
    text = tag(
        "article.prose.card",
        matter,
        body or tag("p.quiet", "This document has no text."),
        aria_label="Text",
        data_goal=request.number("line")
        or _line_of_anchor(annotated, request.text("anchor"))
        or None,
    )
    verified = front.get("last_verified")
    side = tag(
        "div.margin",
        bool(request.number("chores")) and _chores(request, document.path),
        bool(conflicts) and components.section("Conflicts", _conflicts(annotated)),
        components.section("Claims", _way_out(annotated, request), _claims(annotated)),
        components.section(
            "Provenance",
            isinstance(verified, str) and tag("p", f"Marked as verified on {verified}."),
            _release(annotated.page)
            or components.deferred(
                view_url("provenance", path=document.path), "Reading the history…"
            ),
        ),
    )
    about = (
        "/" in document.path and components.location(document.path, is_link=False),
        " ",
        components.verdict_badge(annotated.page.verdict),
        bool(conflicts) and (" ", components.badge("in conflict", "warn")),
    )
    return join(
        components.heading(document.path.rstrip("/").rpartition("/")[2], about),
        components.notices(invalid, "warn"),
        tag("div.reading", text, side),
    )


def _highlight(claim: Claim, finding: Finding) -> Highlight:
    holds = finding.verdict is Verdict.HOLDS
    selector = (
        f"mark.claim.{'' if finding.verdict in _UNCERTAIN else components.TONES[finding.verdict]}"
    )
    title = f"This {finding.kind} resolves" if holds else finding.evidence
    if finding.verdict in _UNCERTAIN:
        label = tag("span.unseen", f" ({finding.verdict})")
    else:
        label = Html() if holds else components.verdict_badge(finding.verdict)
    link_start = claim.used_at if kind_named(claim.kind).is_link else None
    before, after = opening(selector, title=title), join(closing(selector), label)
    return Highlight(claim.text, claim.start, link_start, before, after)


def _span(document: Document, side: Disagreement) -> tuple[int, int] | None:
    near = document.line_starts[min(side.line, len(document.line_starts)) - 1]
    return evidence.find(side.text, document.text, near)


def _disputed(annotated: AnnotatedDocument, side: Disagreement) -> Iterator[Highlight]:
    """Mark a statement in pieces, as no mark can cross its markup or hold one of its claims."""
    document = annotated.document
    if not (span := _span(document, side)):
        return
    claimed = {
        offset
        for claim, _ in annotated.claims
        if span[0] <= claim.start < span[1]
        for offset in range(claim.start, claim.start + len(claim.text))
    }
    text = "".join("\n" if at in claimed else document.text[at] for at in range(*span))
    pieces = [each for each in _PLAIN_TEXT.finditer(text) if each[1]]
    before = opening("mark.disputed", title=f"{side.other_place} says: {side.other_text}")
    link = tag("a.badge.warn.settle", "in conflict", href=link_to("inbox", id=side.id))
    for piece in pieces:
        after = join(closing("mark"), piece is pieces[-1] and link)
        yield Highlight(piece[1].rstrip(), span[0] + piece.start(), None, before, after)


def _conflicts(annotated: AnnotatedDocument) -> Html:
    page, document = annotated.page, annotated.document

    def edit(side: Disagreement) -> Child:
        """Where neither statement can replace the other, this is the way to settle it."""
        if page.source != PROJECT or not (span := _span(document, side)):
            return None
        why, end = f'{side.other_place} says "{side.other_text}"', document.line_of(span[1] - 1)
        asks = view_url("lines", path=page.path, line=side.line, end=end, why=why)
        button = components.button("Edit…", data_asks=asks, aria_label=f"Edit: line {side.line}")
        return tag("div.buttons", button)

    rows = (
        tag(
            "li",
            tag(
                "p",
                "A statement on ",
                components.line_link(page.path, side.line, is_step=True),
                components.disagreement(side),
            ),
            edit(side),
        )
        for side in page.conflicts[:_MAX_LISTED]
    )
    return tag("ul.entries", rows)


def _chores(request: PageRequest, path: str) -> Html:
    """They take seconds in a large project, so only a reader who comes from one sees them."""
    source = view_url("todo", path=path, company=request.text("company"))
    return components.section("To do", components.deferred(source, "Looking…"))


def _resolve_link(annotated: AnnotatedDocument, target: str) -> str | None:
    file, _, anchor = target.partition("#")
    path = annotated.links.get(target) if file else annotated.document.path
    return link_to("document", path=path, anchor=unquote(anchor)) if path else None


def _line_of_anchor(annotated: AnnotatedDocument, anchor: str) -> int:
    if not anchor:
        return 0
    headings = sorted(annotated.document.outline.headings, key=lambda heading: heading.start)
    for heading, (slug, _, _) in zip(headings, anchors.collect(annotated.document)[0], strict=True):
        if slug == anchors.slug(anchor):
            return annotated.document.line_of(heading.start)
    return 0


def _way_out(annotated: AnnotatedDocument, request: PageRequest) -> Child:
    page = annotated.page
    broken = sorted({each.text for _, each in annotated.claims if each.verdict is Verdict.BROKEN})
    if not (
        broken and page.source == PROJECT and discovery.within(page.path, [request.view.folder])
    ):
        return None
    return tag("p", tag("a", "Repair what is broken", href=findings.link_to_those(broken)))


def _claims(annotated: AnnotatedDocument) -> Html:
    if not annotated.claims:
        return tag("p.quiet", "Nothing in it can be checked against the code.")
    lines: dict[Finding, list[int]] = {}  # A reference that is repeated is listed once.
    for claim, finding in sorted(annotated.claims, key=lambda c: list(Verdict).index(c[1].verdict)):
        if finding.verdict is not Verdict.HOLDS:
            key = finding._replace(line=0, column=0)
            lines.setdefault(key, []).append(annotated.document.line_of(claim.used_at))
    holding = len(annotated.claims) - sum(map(len, lines.values()))
    problems = {finding: at for finding, at in lines.items() if finding.verdict not in _UNCERTAIN}
    uncertain = {finding: at for finding, at in lines.items() if finding.verdict in _UNCERTAIN}
    resolve = "1 reference resolves" if holding == 1 else f"{holding:,} references resolve"
    caveat = ". That does not make the text true."
    unknown = tag(
        "summary", tag("mark.claim", f"{len(uncertain):,} not found"), ", perhaps examples"
    )
    return join(
        bool(problems) and _finding_list(annotated.document.path, problems, is_navigable=True),
        holding > 0 and tag("p.quiet", tag("mark.claim.good", resolve), caveat),
        bool(uncertain)
        and tag(
            "details",
            unknown,
            _finding_list(annotated.document.path, uncertain, is_navigable=False),
        ),
    )


def _finding_list(path: str, lines: dict[Finding, list[int]], is_navigable: bool) -> Html:
    rows = [
        tag(
            "li",
            tag(
                "p.about",
                components.verdict_badge(finding.verdict),
                (components.line_link(path, n, is_navigable) for n in sorted({*at})[:_MAX_LINES]),
            ),
            tag("p", components.finding_reason(finding)),
        )
        for finding, at in list(lines.items())[:_MAX_LISTED]
    ]
    rest = len(lines) > _MAX_LISTED and tag("p.quiet", "The rest are marked in the text.")
    return join(tag("ul.entries", rows), rest)


def _release(page: Page) -> Child:
    if page.age and page.source == WAITING:
        return tag("p", f"This is the version on {WAITING}, which this checkout does not have.")
    return page.age and components.definitions(
        {
            "Source": page.source,
            "Release": tag("a", str(page.release), href=link_to("releases")),
            "Fetched": components.local_time(page.age.fetched),
            "Last seen there": components.local_time(page.age.checked),
            "Problem": wording.for_page(page.age.trouble or ""),
        }
    )


def history(request: PageRequest) -> Html:
    project = request.project
    found = provenance.of(
        project, read.read(project, f"{request.text('path')}:1-1", request.view).path
    )
    if not project.git:
        state: Child = tag("p.quiet", "This folder has no git history.")
    elif not found.is_committed:
        words = "It has edits that are not committed." if found.edits else "It is not committed."
        state = tag("p", words)
    else:
        state = None
    accepted = [item for item in found.accepted if request.redactor.may_review(item.proposal)]
    rest = len(accepted) - _MAX_ACCEPTED
    return join(
        state,
        bool(found.edits)
        and tag("ul.entries", (tag("li", components.commit_summary(each)) for each in found.edits)),
        bool(accepted)
        and [
            tag("h3", "Accepted from the inbox"),
            tag("ul.entries", (_accepted(i, request.redactor) for i in accepted[:_MAX_ACCEPTED])),
            rest > 0 and tag("p.quiet", f"And {rest:,} earlier."),
        ],
    )


def _accepted(item: InboxItem, redactor: Redactor) -> Html:
    accepted = item.proposal
    title = tag(
        "a",
        components.with_code(redactor.text(accepted.title) or accepted.id),
        href=link_to("inbox", show="decided", id=accepted.id),
    )
    cited = (join(", from ", proposal.source(each)) for each in accepted.evidence[:1])
    when = f"{date.fromtimestamp(item.time)}, judge: {accepted.judge}"
    return tag("li", tag("p", title), tag("p.quiet", when, cited))
