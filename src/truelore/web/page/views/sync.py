"""Whether knowledge is being shared, and what is held up."""

from collections.abc import Mapping
from typing import Any

from truelore.core.phrases import counted
from truelore.sync import status
from truelore.sync.planning import CLASH
from truelore.web.page import parts
from truelore.web.page.markup import Html, join, tag
from truelore.web.page.visit import Visit, link_to

_LISTS = {
    "waiting": "Waiting to come in",
    "uncommitted": "Uncommitted until you merge",
    "contested": "Clashes with the default branch",
}


def view(visit: Visit) -> Html:
    state, reaches = status.of(visit.project), visit.sight.reaches
    if state["active"]:
        standing = parts.badge("on", "good"), tag("span", "Knowledge is shared through git.")
    else:
        cause = parts.sentence(f"Sync is not running: {state['explanation']}.")
        standing = parts.badge("off"), tag("span", cause)
    lists = (
        parts.entries(title, (parts.place(p, is_link=False) for p in state[key] if reaches(p)))
        for key, title in _LISTS.items()
    )
    return join(
        parts.heading("Sync"),
        parts.notices(state["problems"], "bad"),
        tag("div.card.panel", tag("p.about", standing), state["remote"] and _facts(state)),
        parts.entries(
            "Held back", (_held(each) for each in state["held"] if reaches(each["path"]))
        ),
        lists,
        parts.entries(
            "To be told at your agent's next request", map(parts.sentence, state["notices"])
        ),
    )


def _facts(state: Mapping[str, Any]) -> Html:
    trunk, fetched, queued = state["default_branch"], state["last_fetch"], state["queued"]
    return parts.facts(
        {
            "This branch": state["branch"],
            "Default branch": trunk
            and f"{trunk} ({'closed' if state['trunk_closed'] else 'open'})",
            "Shared through": parts.sentence(f"`{state['exchange_branch']}` on {state['remote']}"),
            "What is shared": (join(tag("code", path), " ") for path in state["paths"]),
            "Last fetch": parts.moment(fetched) if fetched else "Never",
            "Waiting to be sent": counted(queued, "file") if queued else "Nothing",
        }
    )


def _held(held: Mapping[str, Any]) -> Html:
    about = tag(
        "p.about",
        parts.badge(held["reason"], "warn"),
        parts.place(held["path"], held["line"] or 0, is_link=False),
        held["reason"] == CLASH and tag("a", "Settle it", href=link_to("inbox", kind=CLASH)),
    )
    return join(about, tag("p.quiet", parts.sentence(held["detail"])))
