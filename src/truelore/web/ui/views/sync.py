"""Whether knowledge is being shared, and what is held up."""

from collections.abc import Mapping
from typing import Any

from truelore.core.formatting import counted
from truelore.sync import status
from truelore.sync.plan import CLASH
from truelore.web.ui import components
from truelore.web.ui.html import Html, join, tag
from truelore.web.ui.request import Visit, link_to

_LISTS = {
    "waiting": "Waiting to come in",
    "uncommitted": "Uncommitted until you merge",
    "contested": "Clashes with the default branch",
}


def view(visit: Visit) -> Html:
    state, reaches = status.of(visit.project), visit.sight.reaches
    if state["active"]:
        standing = components.badge("on", "good"), tag("span", "Knowledge is shared through git.")
    else:
        cause = components.sentence(f"Sync is not running: {state['explanation']}.")
        standing = components.badge("off"), tag("span", cause)
    lists = (
        components.entries(
            title, (components.place(p, is_link=False) for p in state[key] if reaches(p))
        )
        for key, title in _LISTS.items()
    )
    return join(
        components.heading("Sync"),
        components.notices(state["problems"], "bad"),
        tag("div.card.panel", tag("p.about", standing), state["remote"] and _facts(state)),
        components.entries(
            "Held back", (_held(each) for each in state["held"] if reaches(each["path"]))
        ),
        lists,
        components.entries(
            "To be told at your agent's next request", map(components.sentence, state["notices"])
        ),
    )


def _facts(state: Mapping[str, Any]) -> Html:
    trunk, fetched, queued = state["default_branch"], state["last_fetch"], state["queued"]
    return components.facts(
        {
            "This branch": state["branch"],
            "Default branch": trunk
            and f"{trunk} ({'closed' if state['trunk_closed'] else 'open'})",
            "Shared through": components.sentence(
                f"`{state['exchange_branch']}` on {state['remote']}"
            ),
            "What is shared": (join(tag("code", path), " ") for path in state["paths"]),
            "Last fetch": components.moment(fetched) if fetched else "Never",
            "Waiting to be sent": counted(queued, "file") if queued else "Nothing",
        }
    )


def _held(held: Mapping[str, Any]) -> Html:
    about = tag(
        "p.about",
        components.badge(held["reason"], "warn"),
        components.place(held["path"], held["line"] or 0, is_link=False),
        held["reason"] == CLASH and tag("a", "Settle it", href=link_to("inbox", kind=CLASH)),
    )
    return join(about, tag("p.quiet", components.sentence(held["detail"])))
