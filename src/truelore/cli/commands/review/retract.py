"""`truelore retract`."""

import sys
from argparse import ArgumentParser, Namespace

from truelore.cli import prompts
from truelore.cli.options import add_json
from truelore.cli.output import as_json, notice, one_line
from truelore.core.formatting import pluralize
from truelore.project import tombstones
from truelore.project.project import Project
from truelore.services.retract.run import RetractionReport, retract

EXAMPLES = (
    "retract handbook/refunds.md --dry-run",
    "retract docs/wiki/deploy.md:14-16",
    "retract 3f9c2ab41d07",
)
_SHOWN = 10


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("target", metavar="PATH_OR_ID", help="a document, PATH:LINES, accepted proposal or source")
    add("--dry-run", action="store_true", help="show what would go, and change nothing")
    add("--yes", action="store_true", help="do not ask at a terminal")
    add_json(parser)


def run(project: Project, options: Namespace) -> int:
    def confirm(plan: RetractionReport) -> bool:
        if options.dry_run or options.yes or not sys.stdin.isatty():
            return not options.dry_run
        notice(_render(plan))
        answer = prompts.ask("This cannot be undone. Retract it? [y/N]") or ""
        return answer.lower() in ("y", "yes")

    report = retract(project, options.target, confirm)
    if options.json:
        print(as_json(report))
    else:
        print(_render(report) if report["done"] or options.dry_run else "Nothing was changed.")
    return 2 if report["problems"] else 0


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _SHOWN:,} more" if len(names) > _SHOWN else ""
    return ", ".join(names[:_SHOWN]) + more


def _render(report: RetractionReport) -> str:
    is_done, tombstone = report["done"], report["tombstone"]
    lines = [f"{'Retracted' if is_done else 'Would retract'} {report['target']}."]
    for file in report["files"]:
        lines.append(f"{file['path']} {'is' if is_done else 'would be'} {file['action']}.")
    if report["copies"]:
        lines.append(f"It also goes from: {_some(report['copies'])}")
    if is_done:
        lines.append(
            f"Removed from {pluralize(report['versions'], 'stored version')}, "
            f"{pluralize(report['proposals'], 'proposal')} and the caches."
        )
        lines.append(
            f"Commit or sync {tombstones.FOLDER}/{tombstone}.json to hide it for the team."
        )
    if waiting := _some(report["waiting"]):
        lines.append(f"Hidden, but left in these files until `truelore review`: {waiting}")
    if count := report["common_sentences"]:
        lines.append(
            f"{pluralize(count, 'sentence')} of it stood in three or more other documents, and "
            "will stay there. Retract PATH:LINES of one of them to remove that too."
        )
    if report["origin"]:
        lines.append(f"{report['origin']} itself still holds it, as does any earlier export.")
    history = [f"{e['path']} ({pluralize(e['commits'], 'commit')})" for e in report["history"]]
    if history:
        lines.append(
            f"Git history still holds it, in every clone that has these commits: {_some(history)}. "
            "truelore never rewrites history. If it is a secret, change the secret."
        )
    else:
        lines.append("Git history is never rewritten: any commit that has the text keeps it.")
    for problem in report["problems"]:
        lines.append(f"error: {problem}. To finish, run: truelore retract {tombstone}")
    return "\n".join(map(one_line, lines))
