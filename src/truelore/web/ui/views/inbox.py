"""The inbox's list, and the decisions taken on it."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from truelore.core.errors import DocumentError, TrueloreError
from truelore.core.formatting import counted
from truelore.review.handler import Refusal
from truelore.review.inbox import ACCEPTED, PENDING, Item
from truelore.review.proposal import Proposal
from truelore.review.service import ReviewService
from truelore.services.redaction import Redactor
from truelore.services.review import open_desk
from truelore.system.cache import digest
from truelore.web.ui import components
from truelore.web.ui.components import PAGE_SIZE
from truelore.web.ui.html import Child, Html, join, tag
from truelore.web.ui.request import Done, Visit, address, link_to

FIELD = "field:"
_DECIDED = "decided"
_TITLE_CHARACTERS = 200
_FILES_NAMED = 3
_SOURCES = "Proposals come from `truelore distill`, `compound`, `conflicts` and the like."


def view(visit: Visit) -> Html:
    with open_desk(visit.project) as desk:
        everything, problems = desk.items(), desk.inbox.problems[:10]
    items = [item for item in everything if visit.sight.may_review(item.proposal)]
    if hidden := len(everything) - len(items):
        problems.append(f"Not shown: {hidden:,} from an access class that `--access` did not give")
    waiting = [item for item in items if item.state == PENDING]
    decided = sorted((item for item in items if item.state != PENDING), key=lambda i: -i.time)
    show = _DECIDED if visit.text("show") == _DECIDED else None
    listed = decided if show else waiting
    kinds = Counter(item.proposal.kind for item in listed)
    kind = visit.text("kind") if visit.text("kind") in kinds else None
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
        content = _panes(visit, listed, show, kind)
    elif show:
        content = components.empty(
            "Nothing is decided yet", "What you accept or reject is kept here."
        )
    else:
        content = components.empty("Nothing waits for review", _SOURCES)
    return join(
        components.heading("Inbox", None, tag("div.filters", filters)),
        components.notices((f"{problem}." for problem in problems), "warn"),
        content,
    )


def _count(name: str, count: int) -> Html:
    return join(name.capitalize(), " ", tag("span.count", f"{count:,}"))


def _panes(visit: Visit, items: list[Item], show: str | None, kind: str | None) -> Html:
    """Show the page with this id; once that item has left the list, the page that it was on."""
    ids = [item.proposal.id for item in items]
    wanted = visit.text("id")
    chosen = ids.index(wanted) if wanted in ids else min(visit.number("at"), len(items) - 1)
    first, link = chosen - chosen % PAGE_SIZE, partial(link_to, "inbox", show=show, kind=kind)
    rows = (
        _row(item, visit.sight, link(id=item.proposal.id, at=index))
        for index, item in enumerate(items[first : first + PAGE_SIZE], first)
    )
    queue = tag("ul.queue", rows, aria_label="Proposals")
    pager = components.pager(first, len(items), lambda index: link(at=index))
    detail = tag("div.detail.card", tag("p.waiting", "Loading…"))
    return tag("div.panes", tag("div.list.card", queue, pager), detail)


def _row(item: Item, sight: Redactor, href: str) -> Html:
    proposal = item.proposal
    title = sight.text(proposal.title)[:_TITLE_CHARACTERS].strip()
    link = tag(
        "a",
        tag("span.title", components.sentence(title or proposal.id)),
        tag("span.quiet", f"{proposal.kind}, {proposal.action} ", state(item)),
        href=href,
        data_detail=address("proposal", id=proposal.id),
        data_step=True,
    )
    return tag("li", link)


def state(item: Item) -> Child:
    tone = "good" if item.state == ACCEPTED else ""
    return item.state != PENDING and components.badge(item.state, tone)


def version(proposal: Proposal) -> str:
    return digest(json.dumps(proposal.as_json(), sort_keys=True, default=str).encode())


def named(visit: Visit, desk: ReviewService) -> Item:
    (item,) = desk.find([visit.text("id")])
    if not visit.sight.may_review(item.proposal):
        raise TrueloreError("It quotes an access class that `--access` did not give.")
    return item


@contextmanager
def _deciding(visit: Visit, verb: str) -> Iterator[tuple[ReviewService, Proposal]]:
    with open_desk(visit.project) as desk:
        proposal = named(visit, desk).proposal
        try:
            if verb != "undo" and visit.text("version") != version(proposal):
                raise Refusal("it has changed since it was shown; look at it again")
            yield desk, proposal
        except (Refusal, DocumentError) as error:
            raise TrueloreError(f"Cannot {verb} it: {error}. Nothing was changed.") from None


def _told(outcome: str, files: list[str]) -> str:
    names = ", ".join(files) if len(files) <= _FILES_NAMED else counted(len(files), "file")
    return f"{outcome}: changed {names}." if files else f"{outcome}."


def accept(visit: Visit) -> Done:
    with _deciding(visit, "accept") as (desk, proposal):
        way_back = "" if desk.handler(proposal).is_final else proposal.id
        return Done(_told("Accepted", desk.accept(proposal)), way_back)


def reject(visit: Visit) -> Done:
    with _deciding(visit, "reject") as (desk, proposal):
        return Done(_told("Rejected", desk.reject(proposal, visit.text("reason"))), proposal.id)


def edit(visit: Visit) -> Done:
    given = visit.parameters.items()
    fields = {name.removeprefix(FIELD): text for name, text in given if name.startswith(FIELD)}
    with _deciding(visit, "edit") as (desk, proposal):
        desk.edit(proposal, fields)
        return Done("Saved. It still waits for your decision.")


def undo(visit: Visit) -> Done:
    with _deciding(visit, "undo") as (desk, proposal):
        return Done(_told("Undone", desk.undo(proposal)))
