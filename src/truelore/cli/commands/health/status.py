"""`truelore status`."""

from argparse import ArgumentParser, Namespace
from typing import Any

from truelore.cli.formatters import chores
from truelore.cli.options import add_access, add_json
from truelore.cli.output import as_json, one_line
from truelore.core.formatting import pluralize
from truelore.project import access_classes
from truelore.project.project import Project
from truelore.pulse.last_modified import REVIEW_DAYS
from truelore.retrieval.usage_stats import MIN_DAYS
from truelore.services import status

EXAMPLES = ("status",)
_DAYS_SHOWN = 10
_COLUMNS = {
    "documents": "Documents",
    "stale": f"Over {REVIEW_DAYS} days old",
    "contradictions": "Conflicts",
    "policies_invalid": "Faulty policies",
    "policies_stale_refs": "Outdated policies",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--company", metavar="SLUG", help="the company")
    add_access(parser)
    add_json(parser)


def run(project: Project, options: Namespace) -> int:
    summary = status.of(project, options.company, access_classes.reader(project, options.access))
    if options.json:
        print(as_json(summary))
        return 0
    print(chores.render(summary, summary["waiting"]))
    if days := {str(pulse.get("timestamp"))[:10]: pulse for pulse in summary["history"]}:
        print("\nPast pulses, as each counted when it ran. What was fixed since is still in them.")
        print("Day       ", *_COLUMNS.values(), sep="  ")
        for day, counts in list(days.items())[-_DAYS_SHOWN:]:
            cells = (one_line(str(counts.get(key, "-"))) for key in _COLUMNS)
            widths = map(len, _COLUMNS.values())
            print(one_line(day), *map(str.rjust, cells, widths), sep="  ")
    else:
        print("\nThere is no trend yet. `truelore pulse` records each day's health.")
    if summary["served"]["times"]:
        print(f"\n{one_line(_usage(summary['served']))}")
    return 0


def _usage(served: dict[str, Any]) -> str:
    given = f"{pluralize(served['documents'], 'document')} {pluralize(served['times'], 'time')}"
    text = (
        f"In {pluralize(served['days'] + 1, 'day')}, agents here were given {given}, "
        f"most often {served['most'][0]['path']}."
    )
    if served["days"] >= MIN_DAYS and (names := ", ".join(served["never_served"][:3])):
        more = ", …" if served["never"] > 3 else ""
        text += f" Never served: {served['never']:,} ({names}{more})."
    return text
