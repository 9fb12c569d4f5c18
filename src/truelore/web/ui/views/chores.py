"""The chores, each with the way to the place where it is done."""

from truelore.core.errors import TrueloreError
from truelore.core.formatting import pluralize
from truelore.project import discovery
from truelore.pulse.chores.chore import MAX_LISTED, SHOWN, Chore, Chores, Kind
from truelore.services import chores, status
from truelore.web.ui import components, wording
from truelore.web.ui.html import Child, Html, join, tag
from truelore.web.ui.request import ActionResult, PageRequest, link_to, view_url
from truelore.web.ui.views import corrections, findings


def _company(request: PageRequest) -> str | None:
    return request.company or request.text("company") or None


def _now(request: PageRequest) -> Chores:
    return status.chores_of(request.project, _company(request), request.redactor.reader)


def view(request: PageRequest, is_live: bool = True) -> Html:
    found, not_examined = _now(request)
    documents = set(discovery.documents(request.project))
    rows = [_row(each, request, each.file in documents, is_live) for each in found[:MAX_LISTED]]
    unlisted = len(found) > MAX_LISTED and tag("p.quiet.note", "The rest follow as these are done.")
    rest = tag(
        "details.rest",
        tag("summary", f"{len(found) - SHOWN:,} more"),
        tag("ol.chores.card", rows[SHOWN:]),
        unlisted,
    )
    notes = (f"Not examined: {sentence}" for sentence in not_examined)
    company = {"company": _company(request) or ""}
    return join(
        tag("ol.chores.card", rows[:SHOWN])
        if rows
        else components.empty_state("Nothing", "Nothing that was examined needs doing."),
        len(found) > SHOWN and rest,
        (tag("p.quiet.note", components.message(note)) for note in notes),
        is_live
        and tag(
            "div.note", components.form("compare", company, components.button("Look for conflicts"))
        ),
    )


def _row(chore: Chore, request: PageRequest, is_document: bool, is_live: bool) -> Html:
    places = 1 if chore.proposal else chore.places
    evidence = request.redactor.text(chore.evidence)
    has_place = bool(chore.file) and chore.kind is not Kind.PROPOSAL  # Those are in the inbox.
    place = has_place and components.location(chore.file, chore.line, is_link=False)
    if is_live and has_place and is_document:
        more = {"chores": 1, "company": _company(request)} if chore.passage else {}
        href = link_to("document", path=chore.file, line=chore.line, **more)
        place = tag("a.place", f"{chore.file}:{chore.line}", href=href)
    return tag(
        "li",
        tag(
            "div",
            tag("p.what", components.with_code(chore.what)),
            has_place
            and tag("p.about", place, places > 1 and components.badge(f"{places:,} places")),
            tag("p.quiet.evidence", components.with_code(evidence)),
        ),
        is_live and tag("div.buttons", _ways(chore, request, is_document)),
    )


def _ways(chore: Chore, request: PageRequest, is_document: bool) -> Child:
    if chore.proposal:
        label = "Choose a side" if chore.kind is Kind.CONFLICT else "Open the inbox"
        return tag("a.way", label, href=link_to("inbox", id=chore.proposal), data_step=True)
    if not is_document:
        return tag("span.quiet", "This is done outside the page.")
    if not chore.passage:
        if discovery.within(chore.file, [request.view.folder]):
            href = findings.link_to_those(chore.references)
        else:  # Findings is narrowed to another folder.
            href = link_to("document", path=chore.file, line=chore.line)
        return tag("a.way", "Repair it", href=href, data_step=True)
    first, last = chore.passage
    why = request.redactor.text(f"{chore.what}: {chore.evidence}")
    asks = view_url("lines", path=chore.file, line=first, end=last, why=why)
    place = f"{chore.file}, line {chore.line}"
    given = {"company": _company(request) or "", "id": chore.dismissal or ""}
    holds = components.button("It still holds", aria_label=f"It still holds: {place}")
    return (
        components.button("Edit…", data_asks=asks, data_step=True, aria_label=f"Edit: {place}"),
        bool(chore.dismissal) and components.form("confirm", given, holds),
    )


def in_document(request: PageRequest) -> Html:
    """List those that are done by editing one document. Its own view has the others."""
    found = (c for c in _now(request).found if c.passage and c.file == request.text("path"))
    rows = [
        tag(
            "li",
            tag(
                "p",
                components.line_link(each.file, each.line),
                " ",
                components.with_code(each.what),
            ),
            tag("p.quiet", components.with_code(request.redactor.text(each.evidence))),
            tag("div.buttons", _ways(each, request, is_document=True)),
        )
        for each in found
    ]
    return tag("ul.entries", rows) if rows else tag("p.quiet", "Nothing is left to do here.")


def confirm(request: PageRequest) -> ActionResult:
    for chore in _now(request).found:
        if chore.dismissal == request.text("id"):
            decision = chores.dismiss(request.project, chore)
            return ActionResult(f"Marked {chore.file}:{chore.line} as still true.", decision)
    raise TrueloreError(corrections.CHANGED)


def compare(request: PageRequest) -> ActionResult:
    reader = request.redactor.reader
    count, notices = status.look_for_conflicts(request.project, _company(request), reader)
    found = f"Found {pluralize(count, 'conflict')}." if count else "Found no conflict."
    limit = "Only sentences in nearly the same words are compared."
    left_out = (wording.for_page(f"{notice}.") for notice in notices[:3])
    return ActionResult(" ".join([found, limit, *left_out]), is_change=False)
