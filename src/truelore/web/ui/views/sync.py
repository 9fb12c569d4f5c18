"""Whether knowledge is being shared, and what is held up."""

from collections.abc import Mapping
from typing import Any

from truelore.core.formatting import pluralize
from truelore.sync import status
from truelore.sync.plan import CONFLICT_KIND
from truelore.web.ui import components
from truelore.web.ui.html import Html, join, tag
from truelore.web.ui.request import PageRequest, link_to

_LISTS = {
    "waiting": "Waiting to come in",
    "uncommitted": "Uncommitted until you merge",
    "contested": "Clashes with the default branch",
}


def view(request: PageRequest) -> Html:
    state, reaches = status.of(request.project), request.redactor.may_read
    if state["active"]:
        summary = components.badge("on", "good"), tag("span", "Knowledge is shared through git.")
    else:
        cause = components.message(f"Sync is not running: {state['explanation']}.")
        summary = components.badge("off"), tag("span", cause)
    lists = (
        components.list_section(
            title, (components.location(p, is_link=False) for p in state[key] if reaches(p))
        )
        for key, title in _LISTS.items()
    )
    return join(
        components.heading("Sync"),
        components.notices(state["problems"], "bad"),
        tag("div.card.panel", tag("p.about", summary), state["remote"] and _details(state)),
        components.list_section(
            "Held back", (_held(each) for each in state["held"] if reaches(each["path"]))
        ),
        components.list_section(
            "Questions", (_question(each) for each in state["questions"] if reaches(each["path"]))
        ),
        lists,
        components.list_section(
            "To be told at your agent's next request", map(components.message, state["notices"])
        ),
    )


def _details(state: Mapping[str, Any]) -> Html:
    default, fetched, queued = state["default_branch"], state["last_fetch"], state["queued"]
    return components.definitions(
        {
            "This branch": state["branch"],
            "Default branch": default
            and f"{default} ({'closed' if state['trunk_closed'] else 'open'})",
            "Shared through": components.message(
                f"`{state['exchange_branch']}` on {state['remote']}"
            ),
            "What is shared": (join(tag("code", path), " ") for path in state["paths"]),
            "Last fetch": components.local_time(fetched) if fetched else "Never",
            "Waiting to be sent": pluralize(queued, "file") if queued else "Nothing",
        }
    )


def _question(question: Mapping[str, Any]) -> Html:
    return tag(
        "p.about",
        components.badge(question["kind"], "warn"),
        components.location(question["path"], is_link=False),
        tag("a", "Answer it", href=link_to("inbox", kind=question["kind"])),
    )


def _held(held: Mapping[str, Any]) -> Html:
    about = tag(
        "p.about",
        components.badge(held["reason"], "warn"),
        components.location(held["path"], held["line"] or 0, is_link=False),
        held["reason"] == CONFLICT_KIND
        and tag("a", "Settle it", href=link_to("inbox", kind=CONFLICT_KIND)),
    )
    return join(about, tag("p.quiet", components.message(held["detail"])))
