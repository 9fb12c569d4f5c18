"""Whether knowledge is being shared, and what is held up."""

from collections.abc import Mapping
from typing import Any

from truelore.sync import status
from truelore.web.page import parts
from truelore.web.page.markup import Child, Html, join, tag
from truelore.web.page.visit import Visit, link_to


def view(visit: Visit) -> Html:
    state = status.of(visit.project)
    is_on = state["active"]
    standing = tag(
        "p.about",
        parts.badge("on", "good") if is_on else parts.badge("off"),
        tag("span", parts.sentence(state["explanation"] or "Knowledge is shared through git.")),
    )
    return join(
        parts.heading("Sync"),
        parts.notices(state.get("problems", ()), "bad"),
        parts.notices(state.get("notices", ())),
        tag("div.card.panel", standing, is_on and _facts(state)),
        _held(state.get("held", [])),
        parts.entries(
            "Not brought in yet", [parts.place(p, is_link=False) for p in state.get("waiting", ())]
        ),
    )


def _facts(state: Mapping[str, Any]) -> Html:
    queued = state.get("queued", 0)
    return parts.facts(
        {
            "Remote": state.get("remote"),
            "This branch": state.get("branch"),
            "Shared through": tag("code", state["exchange_branch"]),
            "What is shared": (join(tag("code", path), " ") for path in state["paths"]),
            "Last fetch": parts.moment(state["last_fetch"]) if state.get("last_fetch") else "Never",
            "Waiting to be sent": parts.counted(queued, "change") if queued else "Nothing",
        }
    )


def _held(held: list[Mapping[str, str]]) -> Child:
    rows = [
        join(
            tag(
                "p.about",
                parts.badge(each["reason"], "warn"),
                parts.place(each["path"], is_link=False),
                each["reason"] == "clash"
                and tag("a", "Settle it", href=link_to("inbox", kind="clash")),
            ),
            tag("p", parts.sentence(each["detail"])),
        )
        for each in held
    ]
    return parts.entries("Held back", rows)
