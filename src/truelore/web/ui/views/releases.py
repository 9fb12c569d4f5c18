"""The stored releases, a button to switch to each, and the latest runs with their gates."""

from collections.abc import Mapping
from typing import Any

from truelore.core.errors import TrueloreError
from truelore.core.formatting import pluralize
from truelore.refresh import releases
from truelore.web.ui import components
from truelore.web.ui.html import Child, Html, join, tag
from truelore.web.ui.request import ActionResult, PageRequest, link_to
from truelore.web.ui.views import receipt


def view(request: PageRequest) -> Html:
    overview = releases.overview(request.project)
    live = overview["release"]
    if not overview["runs"]:
        advice = "Approve a source with `truelore source add`, then run `truelore refresh`."
        return join(
            components.heading("Releases"),
            components.empty_state("There is no release yet", advice),
        )
    rows = [_release(each, live) for each in overview["releases"]]
    return join(
        components.heading(
            "Releases", f"Release {live} is live." if live else "No release is live."
        ),
        bool(rows) and tag("ul.entries.card.panel", rows),
        components.section(
            "Latest runs", tag("ul.entries.card.panel", map(_run, overview["runs"]))
        ),
    )


def _release(release: Mapping[str, Any], live: int | None) -> Html:
    number = release["release"]
    about = tag(
        "p.about",
        tag("span.strong", f"Release {number}"),
        release["live"] and components.badge("live", "good"),
        tag("span", pluralize(release["documents"], "document")),
        tag("span.quiet", components.local_time(release["promoted"])),
    )
    return tag("li.spread", about, not release["live"] and _switch_button(number, live))


def _switch_button(number: int, live: int | None) -> Child:
    is_earlier = live is not None and number < live
    title = f"Roll back to release {number}" if is_earlier else f"Make release {number} live"
    effect = tag("p", "Search and answers switch to it at once. Retracted text stays out.")
    given = {"release": str(number), "live": str(live or "")}
    return (
        components.button(title, data_opens=f"release-{number}"),
        components.dialog(f"release-{number}", title, "switch", given, effect),
    )


def _run(run: Mapping[str, Any]) -> Html:
    name = f"{run['kind'].capitalize()} of {components.local_time(run['started'])}"
    about = tag(
        "p.about",
        tag("a", name, href=link_to("receipt", run=run["run"]), data_step=True),
        receipt.decision(run),
        tag("span.quiet", receipt.tally(run["changes"])),
    )
    gates = (
        components.badge(
            f"{gate['name']} passed" if gate["passed"] else f"{gate['name']} failed",
            "" if gate["passed"] else "bad",
        )
        for gate in run["gates"]
    )
    return tag("li", about, bool(run["gates"]) and tag("p.about", gates))


def switch(request: PageRequest) -> ActionResult:
    live, wanted = releases.overview(request.project, runs=0)["release"], request.number("release")
    if not wanted or request.number("live") != (live or 0):
        raise TrueloreError("The live release has changed since it was shown. Nothing was changed.")
    return ActionResult(
        f"Release {releases.roll_back(request.project, wanted)['release']} is live."
    )
