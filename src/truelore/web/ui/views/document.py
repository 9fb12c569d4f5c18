"""A document with its claims marked in place, and where it came from."""

from datetime import date
from functools import partial
from urllib.parse import unquote

from truelore.core.findings import Claim, Finding, Verdict
from truelore.core.formatting import counted
from truelore.retrieval import read as pages
from truelore.retrieval.read import Page
from truelore.review.inbox import Item
from truelore.services import annotated_document, provenance
from truelore.services.annotated_document import Annotated
from truelore.services.redaction import Redactor
from truelore.verify.links import anchors
from truelore.web.ui import components, render_markdown
from truelore.web.ui.html import Child, Html, closing, join, opening, tag
from truelore.web.ui.render_markdown import Mark
from truelore.web.ui.request import Visit, address, link_to
from truelore.web.ui.views import proposal

_MAX_LISTED = 100
_MAX_LINES = 10
_MAX_ACCEPTED = 10
_MILD = (Verdict.UNRESOLVED, Verdict.UNCHECKED)  # Often an example, and so no alarm.


def view(visit: Visit) -> Html:
    read = annotated_document.read(visit.project, visit.text("path"), visit.view)
    document, front = read.document, read.document.front_matter
    marks = [_mark(claim, finding) for claim, finding in read.claims]
    body = render_markdown.render(document.text, front.body_start, marks, partial(_leads_to, read))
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
        data_goal=visit.number("line") or _line_of_anchor(read, visit.text("anchor")) or None,
    )
    verified = front.get("last_verified")
    side = tag(
        "div.margin",
        components.section("Claims", _claims(read)),
        components.section(
            "Provenance",
            isinstance(verified, str) and tag("p", f"Marked as verified on {verified}."),
            _release(read.page)
            or components.later(address("provenance", path=document.path), "Reading the history…"),
        ),
    )
    about = (
        "/" in document.path and components.place(document.path, is_link=False),
        " ",
        components.verdict(read.page.verdict),
    )
    return join(
        components.heading(document.path.rstrip("/").rpartition("/")[2], about),
        components.notices(invalid, "warn"),
        tag("div.reading", text, side),
    )


def _mark(claim: Claim, finding: Finding) -> Mark:
    holds = finding.verdict is Verdict.HOLDS
    selector = f"mark.claim.{'' if finding.verdict in _MILD else components.TONES[finding.verdict]}"
    title = f"This {finding.kind} resolves" if holds else finding.evidence
    if finding.verdict in _MILD:
        label = tag("span.unseen", f" ({finding.verdict})")
    else:
        label = Html() if holds else components.verdict(finding.verdict)
    link_start = claim.used_at if claim.kind in ("link", "anchor") else None
    before, after = opening(selector, title=title), join(closing(selector), label)
    return Mark(claim.text, claim.start, link_start, before, after)


def _leads_to(read: Annotated, target: str) -> str | None:
    file, _, anchor = target.partition("#")
    path = read.links.get(target) if file else read.document.path
    return link_to("document", path=path, anchor=unquote(anchor)) if path else None


def _line_of_anchor(read: Annotated, anchor: str) -> int:
    if not anchor:
        return 0
    headings = sorted(read.document.outline.headings, key=lambda heading: heading.start)
    for heading, (slug, _, _) in zip(headings, anchors.collect(read.document)[0], strict=True):
        if slug == anchors.slug(anchor):
            return read.document.line_of(heading.start)
    return 0


def _claims(read: Annotated) -> Html:
    if not read.claims:
        return tag("p.quiet", "Nothing in it can be checked against the code.")
    lines: dict[Finding, list[int]] = {}  # A reference that is repeated is listed once.
    for claim, finding in sorted(read.claims, key=lambda c: list(Verdict).index(c[1].verdict)):
        if finding.verdict is not Verdict.HOLDS:
            key = finding._replace(line=0, column=0)
            lines.setdefault(key, []).append(read.document.line_of(claim.used_at))
    holding = len(read.claims) - sum(map(len, lines.values()))
    alarms = {finding: at for finding, at in lines.items() if finding.verdict not in _MILD}
    mild = {finding: at for finding, at in lines.items() if finding.verdict in _MILD}
    resolve = f"{counted(holding, 'reference')} resolve{'s' * (holding == 1)}"
    caveat = ". That does not make the text true."
    unknown = tag("summary", tag("mark.claim", f"{len(mild):,} not found"), ", perhaps examples")
    return join(
        bool(alarms) and _listed(read.document.path, alarms, is_stepped=True),
        holding > 0 and tag("p.quiet", tag("mark.claim.good", resolve), caveat),
        bool(mild) and tag("details", unknown, _listed(read.document.path, mild, is_stepped=False)),
    )


def _listed(path: str, lines: dict[Finding, list[int]], is_stepped: bool) -> Html:
    def jump(line: int) -> Html:
        href = link_to("document", path=path, line=line)
        return tag("a", f"line {line}", href=href, data_jump=line, data_step=is_stepped)

    rows = [
        tag(
            "li",
            tag(
                "p.about",
                components.verdict(finding.verdict),
                map(jump, sorted({*at})[:_MAX_LINES]),
            ),
            tag("p", components.reason(finding)),
        )
        for finding, at in list(lines.items())[:_MAX_LISTED]
    ]
    rest = len(lines) > _MAX_LISTED and tag("p.quiet", "The rest are marked in the text.")
    return join(tag("ul.entries", rows), rest)


def _release(page: Page) -> Child:
    return page.age and components.facts(
        {
            "Source": page.source,
            "Release": tag("a", str(page.release), href=link_to("releases")),
            "Fetched": components.moment(page.age.fetched),
            "Last seen there": components.moment(page.age.checked),
            "Trouble": page.age.trouble,
        }
    )


def origins(visit: Visit) -> Html:
    project = visit.project
    found = provenance.of(
        project, pages.read(project, f"{visit.text('path')}:1-1", visit.view).path
    )
    if not project.git:
        standing: Child = tag("p.quiet", "This folder has no git history.")
    elif not found.is_committed:
        words = "It has edits that are not committed." if found.edits else "It is not committed."
        standing = tag("p", words)
    else:
        standing = None
    accepted = [item for item in found.accepted if visit.sight.may_review(item.proposal)]
    rest = len(accepted) - _MAX_ACCEPTED
    return join(
        standing,
        bool(found.edits)
        and tag("ul.entries", (tag("li", components.change(each)) for each in found.edits)),
        bool(accepted)
        and [
            tag("h3", "Accepted from the inbox"),
            tag("ul.entries", (_accepted(i, visit.sight) for i in accepted[:_MAX_ACCEPTED])),
            rest > 0 and tag("p.quiet", f"And {rest:,} earlier."),
        ],
    )


def _accepted(item: Item, sight: Redactor) -> Html:
    made = item.proposal
    title = tag(
        "a",
        components.sentence(sight.text(made.title) or made.id),
        href=link_to("inbox", show="decided", id=made.id),
    )
    cited = (join(", from ", proposal.source(each)) for each in made.evidence[:1])
    when = f"{date.fromtimestamp(item.time)}, judge: {made.judge}"
    return tag("li", tag("p", title), tag("p.quiet", when, cited))
