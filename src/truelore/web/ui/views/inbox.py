"""The inbox's list, and the decisions taken on it."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from truelore.core.formatting import pluralize
from truelore.documents.parsers import is_document
from truelore.review.accept_and_undo import ReviewService
from truelore.review.handler import Refusal
from truelore.review.inbox import ACCEPTED, PENDING, InboxItem
from truelore.review.proposal import Proposal
from truelore.services.corrections import record
from truelore.services.redaction import Redactor
from truelore.services.review_handlers import open_review_service
from truelore.system.cache import digest
from truelore.web.ui import components, failures
from truelore.web.ui.components import PAGE_SIZE
from truelore.web.ui.html import Child, Html, join, tag
from truelore.web.ui.request import ActionResult, PageRequest, link_to, view_url

FIELD = "field:"
_DECIDED = "decided"
_TITLE_CHARACTERS = 200
_NAME_CHARACTERS = 60
_FILES_NAMED = 3
_SOURCES = "Lessons from notes and commits, repairs, and statements that disagree arrive here."


def view(request: PageRequest) -> Html:
    with open_review_service(request.project, request.redactor.reader) as service:
        items, problems = service.items(), service.inbox.problems[:10]
    if hidden := len(service.hidden):
        problems.append(f"Left out: {hidden:,} from an access class that this page does not show")
    waiting = [item for item in items if item.state == PENDING]
    decided = sorted((item for item in items if item.state != PENDING), key=lambda i: -i.time)
    show = _DECIDED if request.text("show") == _DECIDED else None
    listed = decided if show else waiting
    kinds = Counter(item.proposal.kind for item in listed)
    kind = request.text("kind") if request.text("kind") in kinds else None
    states = (
        (_count("Waiting", len(waiting)), link_to("inbox"), not show),
        (_count("Decided", len(decided)), link_to("inbox", show=_DECIDED), bool(show)),
    )
    by_kind = (
        (_count(name or "all", count), link_to("inbox", show=show, kind=name), name == kind)
        for name, count in [(None, len(listed)), *sorted(kinds.items())]
    )
    filters = (
        len(kinds) > 1 and components.switch("Kind", by_kind),
        components.switch("State", states),
    )
    listed = [item for item in listed if kind in (None, item.proposal.kind)]
    if listed:
        content = _panes(request, listed, show, kind)
    elif show:
        content = components.empty_state(
            "Nothing is decided yet", "What you accept or reject is kept here."
        )
    else:
        content = components.empty_state("Nothing waits for review", _SOURCES)
    return join(
        components.heading("Inbox", None, tag("div.filters", filters)),
        components.notices((f"{problem}." for problem in problems), "warn"),
        content,
    )


def _count(name: str, count: int) -> Html:
    return join(name.capitalize(), " ", tag("span.count", f"{count:,}"))


def _panes(
    request: PageRequest, items: list[InboxItem], show: str | None, kind: str | None
) -> Html:
    """Show the page that has the item `id` or, if it has left the list, the position `at`."""
    ids = [item.proposal.id for item in items]
    wanted = request.text("id")
    chosen = ids.index(wanted) if wanted in ids else min(request.number("at"), len(items) - 1)
    first, link = chosen - chosen % PAGE_SIZE, partial(link_to, "inbox", show=show, kind=kind)
    rows = (
        _row(item, request.redactor, link(id=item.proposal.id, at=index))
        for index, item in enumerate(items[first : first + PAGE_SIZE], first)
    )
    queue = tag("ul.queue", rows, aria_label="Proposals")
    pager = components.pager(first, len(items), lambda index: link(at=index))
    detail = tag("div.detail.card", tag("p.waiting", "Loading…"))
    return tag("div.panes", tag("div.list.card", queue, pager), detail)


def _row(item: InboxItem, redactor: Redactor, href: str) -> Html:
    proposal = item.proposal
    title = redactor.text(proposal.title)[:_TITLE_CHARACTERS].strip()
    link = tag(
        "a",
        tag("span.title", components.with_code(title or proposal.id)),
        tag("span.quiet", f"{proposal.kind}, {proposal.action} ", state_badge(item)),
        href=href,
        data_detail=view_url("proposal", id=proposal.id),
        data_step=True,
    )
    return tag("li", link)


def state_badge(item: InboxItem) -> Child:
    tone = "good" if item.state == ACCEPTED else ""
    return item.state != PENDING and components.badge(item.state, tone)


def version(proposal: Proposal) -> str:
    """Forms send this back, so that a proposal that changed after it was shown is not decided."""
    return digest(json.dumps(proposal.as_json(), sort_keys=True, default=str).encode())


def requested_item(request: PageRequest, service: ReviewService) -> InboxItem:
    (item,) = service.find([request.text("id")])
    return item


@contextmanager
def _deciding(
    request: PageRequest, verb: str, is_checked: bool = True
) -> Iterator[tuple[ReviewService, Proposal]]:
    with open_review_service(request.project, request.redactor.reader) as service:
        proposal = requested_item(request, service).proposal
        with failures.explained(service.inbox, proposal, verb):
            if is_checked and request.text("version") != version(proposal):
                raise Refusal("it has changed since it was shown; look at it again")
            yield service, proposal


def _summary(outcome: str, files: list[str]) -> str:
    files = list(filter(is_document, files)) or files  # The others are truelore's own records.
    names = ", ".join(files) if len(files) <= _FILES_NAMED else pluralize(len(files), "file")
    return f"{outcome}: changed {names}." if files else f"{outcome}."


def _named(request: PageRequest, deed: str, proposal: Proposal) -> str:
    title = request.redactor.text(proposal.title).replace("`", "")
    title = " ".join(title.split()).removesuffix(".")
    short = title if len(title) <= _NAME_CHARACTERS else f"{title[:_NAME_CHARACTERS].rstrip()}…"
    return f"{deed} “{short or proposal.id}”"


def accept(request: PageRequest) -> ActionResult:
    with _deciding(request, "accept") as (service, proposal):
        what = _named(request, "accepting", proposal)
        undo_id = "" if service.handler(proposal).is_final else proposal.id
        return ActionResult(_summary("Accepted", service.accept(proposal)), undo_id, what)


def reject(request: PageRequest) -> ActionResult:
    with _deciding(request, "reject") as (service, proposal):
        summary = _summary("Rejected", service.reject(proposal, request.text("reason")))
        return ActionResult(summary, proposal.id, _named(request, "rejecting", proposal))


def edit(request: PageRequest) -> ActionResult:
    given = request.parameters.items()
    fields = {name.removeprefix(FIELD): text for name, text in given if name.startswith(FIELD)}
    with _deciding(request, "edit") as (service, proposal):
        handler = service.handler(proposal)
        if fields.items() <= handler.fields(proposal).items():
            return ActionResult("Nothing was changed.", is_change=False)
        service.edit(proposal, fields)
        is_choice = handler.fields(proposal).keys() <= handler.choices(proposal).keys()
        edited = version(requested_item(request, service).proposal)
        return ActionResult(
            "Saved. It still waits for your decision.",
            {"action": "undo-edit", "id": proposal.id, "version": edited},
            _named(request, "your choice in" if is_choice else "editing", proposal),
        )


def undo_edit(request: PageRequest) -> ActionResult:
    with _deciding(request, "undo") as (service, proposal):
        service.undo_edit(proposal)
        return ActionResult("Undone: it is as it was before.")


def undo(request: PageRequest) -> ActionResult:
    with _deciding(request, "undo", is_checked=False) as (service, proposal):
        files = service.undo(proposal)
        if proposal.kind == record.KIND:
            return ActionResult(f"Undone: {proposal.title[0].lower()}{proposal.title[1:]}.")
        return ActionResult(_summary("Undone", files))
