"""`truelore retract`."""

import sys
from argparse import Namespace

from truelore.cli import input
from truelore.cli.output import as_json, notice, one_line
from truelore.core.formatting import counted
from truelore.project import tombstones
from truelore.project.project import Project
from truelore.services.retract import run as retracting
from truelore.services.retract.run import Outcome

_SHOWN = 10


def run(project: Project, options: Namespace) -> int:
    def agrees(plan: Outcome) -> bool:
        if options.dry_run or options.yes or not sys.stdin.isatty():
            return not options.dry_run
        notice(_render(plan))
        return (input.ask("This cannot be undone. Retract it? [y/N]") or "").lower() in ("y", "yes")

    outcome = retracting.retract(project, options.target, agrees)
    if options.json:
        print(as_json(outcome))
    elif outcome["done"] or options.dry_run:
        print(_render(outcome))
    else:
        print("Nothing was changed.")
    return 2 if outcome["problems"] else 0


def _some(names: list[str]) -> str:
    return ", ".join(names[:_SHOWN]) + f" and {len(names) - _SHOWN:,} more" * (len(names) > _SHOWN)


def _render(outcome: Outcome) -> str:
    is_done, name = outcome["done"], outcome["tombstone"]
    lines = [f"{'Retracted' if is_done else 'Would retract'} {outcome['target']}."]
    for file in outcome["files"]:
        lines.append(f"{file['path']} {'is' if is_done else 'would be'} {file['action']}.")
    if outcome["copies"]:
        lines.append(f"It also goes from: {_some(outcome['copies'])}")
    if is_done:
        lines.append(
            f"Removed from {counted(outcome['versions'], 'stored version')}, "
            f"{counted(outcome['proposals'], 'proposal')} and the caches."
        )
        lines.append(f"Commit or sync {tombstones.FOLDER}/{name}.json to hide it for the team.")
    if outcome["waiting"]:
        lines.append(
            f"Hidden, but left in these files until `truelore review`: {_some(outcome['waiting'])}"
        )
    if count := outcome["common_sentences"]:
        lines.append(
            f"{counted(count, 'sentence')} of it stood in three or more other documents, and "
            "will stay there. Retract PATH:LINES of one of them to remove that too."
        )
    if outcome["origin"]:
        lines.append(f"{outcome['origin']} itself still holds it, as does any earlier export.")
    if outcome["history"]:
        held = [
            f"{each['path']} ({counted(each['commits'], 'commit')})" for each in outcome["history"]
        ]
        lines.append(
            f"Git history still holds it, in every clone that has these commits: {_some(held)}. "
            "truelore never rewrites history. If it is a secret, change the secret."
        )
    else:
        lines.append("Git history is never rewritten: any commit that has the text keeps it.")
    for problem in outcome["problems"]:
        lines.append(f"error: {problem}. To finish, run: truelore retract {name}")
    return "\n".join(map(one_line, lines))
