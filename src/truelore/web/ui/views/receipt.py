"""One run's receipt: its gates, what it changed and left out, and what it was made with."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from truelore.refresh import receipts, releases
from truelore.refresh.receipts import Receipt
from truelore.web.ui import components
from truelore.web.ui.html import Child, Html, join, tag
from truelore.web.ui.request import Visit, link_to

_TONES = {
    receipts.PROMOTED: "good",
    receipts.REFUSED: "bad",
    receipts.FAILED: "bad",
    receipts.HELD: "warn",
    receipts.STOPPED: "warn",
}
_PARTIAL = (
    "Some sources are of an access class that `--access` did not give, so details are left out."
)


def decision(run: Mapping[str, Any]) -> Html:
    return components.badge(run["decision"], _TONES.get(run["decision"], ""))


def tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{n:,} {name}" for name, n in counts.items() if n) or "no changes"


def view(visit: Visit) -> Html:
    run, is_whole = releases.receipt(visit.project, visit.number("run")), visit.sight.is_whole
    outcome = decision(run), " ", is_whole and components.sentence(run["reason"])
    about = {
        "Started": f"{components.moment(run['started'])}; it took {run['seconds']:,.1f} s",
        "Changes": tally({name: len(paths) for name, paths in run["changes"].items()}),
        "Live afterwards": f"Release {run['release']}" if run["release"] else "No release",
        **{f"Version of {name}": _version(value) for name, value in run["versions"].items()},
    }
    gates = [_gate(gate, is_whole) for gate in run["gates"]]
    escalations = [
        tag("a", each["title"], href=link_to("inbox", id=each["id"])) for each in run["escalations"]
    ]
    return join(
        components.heading(
            f"Run {run['run']}", outcome, tag("a", "All releases", href=link_to("releases"))
        ),
        components.notices(run.get("notices", ()) if is_whole else [_PARTIAL]),
        tag("div.card.panel", components.facts(about)),
        components.entries("Sent to the inbox", escalations),
        components.entries("Gates", gates),
        is_whole and _left_out(run),
        components.entries("Documents", _documents(run, visit)),
    )


def _version(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(sorted(set(map(str, value.values()))))
    return ", ".join(value) if isinstance(value, list) else str(value or "")


def _gate(gate: Mapping[str, Any], is_whole: bool) -> Html:
    result = (
        components.badge("passed", "good") if gate["passed"] else components.badge("failed", "bad")
    )
    lines: Sequence[str] = [gate["detail"], *gate["faults"][1:]] if is_whole else []
    name = tag("p.about", tag("span.strong", gate["name"].capitalize()), result)
    return join(name, (tag("p.quiet", components.sentence(line)) for line in lines))


def _left_out(run: Receipt) -> Iterator[Child]:
    for title, key in (("Could not be read", "failures"), ("Quarantined", "quarantined")):
        rows = [
            _row(
                each["path"],
                each["kind"],
                each["reason"] + "; the last good version stays" * each["kept"],
            )
            for each in run.get(key, ())
        ]
        yield components.entries(title, rows)
    folded = [_row(each["path"], "", f"a copy of {each['into']}") for each in run.get("folded", ())]
    yield components.entries("Folded as duplicates", folded)


def _documents(run: Receipt, visit: Visit) -> Iterator[Html]:
    fetched = {each["path"]: each for each in run.get("documents", ())}
    for change, paths in run["changes"].items():
        for path in paths:
            if (row := fetched.get(path)) and row["access"] in visit.view.access:
                when = f"fetched {components.moment(row['fetched'])}"
                yield _row(
                    path, change, f"{when}, {row['parser']}, SHA-256 `{row['checksum'][:16]}`"
                )
            elif not row and visit.sight.is_whole:
                yield _row(path, change, "")


def _row(path: str, label: str, detail: str) -> Html:
    name = tag("p.about", components.place(path, is_link=False), label and components.badge(label))
    return join(name, detail and tag("p.quiet", components.sentence(detail)))
