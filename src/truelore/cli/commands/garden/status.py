"""`truelore status`."""

from argparse import Namespace
from typing import Any

from truelore.cli.output import as_json, one_line
from truelore.core.formatting import counted
from truelore.project.project import Project
from truelore.services import status

_DAYS_SHOWN = 10
_COLUMNS = {
    "documents": "Documents",
    "stale": "Stale",
    "contradictions": "Conflicts",
    "policies_invalid": "Bad policies",
    "policies_stale_refs": "Stale policies",
}


def run(project: Project, options: Namespace) -> int:
    summary = status.of(project, options.company)
    if options.json:
        print(as_json(summary))
        return 0
    days = list({str(run.get("timestamp"))[:10]: run for run in summary["history"]}.items())
    if days:
        print("  ".join(["Day       ", *_COLUMNS.values()]))
    for day, counts in days[-_DAYS_SHOWN:]:
        cells = (
            one_line(str(counts.get(key, "-"))).rjust(len(name)) for key, name in _COLUMNS.items()
        )
        print("  ".join([one_line(day), *cells]))
    print("\n" * bool(days) + ("Most worth doing:" if summary["next"] else "Nothing needs doing."))
    for number, chore in enumerate(summary["next"], 1):
        count = f" ({chore['count']:,})" * (chore["count"] > 1)
        print(one_line(f"{number}. {chore['what']}{count}. Start with: {chore['start']}"))
    if (served := summary["served"])["times"]:
        print(f"\n{one_line(_use(served))}")
    return 0


def _use(served: dict[str, Any]) -> str:
    given = f"{counted(served['documents'], 'document')} {counted(served['times'], 'time')}"
    never = ", ".join(served["never_served"][:3]) + ", …" * (served["never"] > 3)
    return (
        f"In {counted(served['days'] + 1, 'day')}, agents here were given {given}, "
        f"most often {served['most'][0]['path']}."
    ) + f" Never served: {served['never']:,} ({never})." * bool(never)
