"""The releases that are kept, the way back to each, and the latest runs with their gates."""

from collections.abc import Mapping
from typing import Any

from truelore.core.errors import TrueloreError
from truelore.core.phrases import counted
from truelore.refresh import releases
from truelore.web.page import parts
from truelore.web.page.markup import Child, Html, join, tag
from truelore.web.page.views import receipt
from truelore.web.page.visit import Done, Visit, link_to


def view(visit: Visit) -> Html:
    overview = releases.overview(visit.project)
    live = overview["release"]
    if not overview["runs"]:
        advice = "Approve a source with `truelore source add`, then run `truelore refresh`."
        return join(parts.heading("Releases"), parts.empty("There is no release yet", advice))
    kept = [_release(each, live) for each in overview["releases"]]
    return join(
        parts.heading("Releases", f"Release {live} is live." if live else "No release is live."),
        bool(kept) and tag("ul.entries.card.panel", kept),
        parts.section("Latest runs", tag("ul.entries.card.panel", map(_run, overview["runs"]))),
    )


def _release(release: Mapping[str, Any], live: int | None) -> Html:
    number = release["release"]
    about = tag(
        "p.about",
        tag("span.strong", f"Release {number}"),
        release["live"] and parts.badge("live", "good"),
        tag("span", counted(release["documents"], "document")),
        tag("span.quiet", parts.moment(release["promoted"])),
    )
    return tag("li.spread", about, not release["live"] and _way_back(number, live))


def _way_back(number: int, live: int | None) -> Child:
    is_earlier = live is not None and number < live
    title = f"Roll back to release {number}" if is_earlier else f"Make release {number} live"
    effect = tag("p", "Search and answers switch to it at once. Retracted text stays out.")
    given = {"release": str(number), "live": str(live or "")}
    return (
        parts.button(title, data_opens=f"release-{number}"),
        parts.dialog(f"release-{number}", title, "switch", given, effect),
    )


def _run(run: Mapping[str, Any]) -> Html:
    name = f"{run['kind'].capitalize()} of {parts.moment(run['started'])}"
    about = tag(
        "p.about",
        tag("a", name, href=link_to("receipt", run=run["run"]), data_step=True),
        receipt.decision(run),
        tag("span.quiet", receipt.tally(run["changes"])),
    )
    gates = (
        parts.badge(
            f"{gate['name']} passed" if gate["passed"] else f"{gate['name']} failed",
            "" if gate["passed"] else "bad",
        )
        for gate in run["gates"]
    )
    return tag("li", about, bool(run["gates"]) and tag("p.about", gates))


def switch(visit: Visit) -> Done:
    live, wanted = releases.overview(visit.project, runs=0)["release"], visit.number("release")
    if not wanted or visit.number("live") != (live or 0):
        raise TrueloreError("The live release has changed since it was shown. Nothing was changed.")
    return Done(f"Release {releases.roll_back(visit.project, wanted)['release']} is live.")
