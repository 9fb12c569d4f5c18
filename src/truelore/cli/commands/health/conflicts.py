"""`truelore conflicts`."""

from argparse import ArgumentParser, Namespace
from typing import Any

from truelore.cli import conflict_options, task_files
from truelore.cli.options import add_access, add_conflict_options
from truelore.cli.output import as_json, bold, notice_each, one_line
from truelore.conflicts.candidates import RULES
from truelore.core.formatting import pluralize
from truelore.project import access_classes
from truelore.project.project import Project
from truelore.pulse.conflicts import in_project

EXAMPLES = (
    "conflicts",
    "conflicts --judge claude",
    "conflicts docs/refunds.md",
    'conflicts --fact "The Pro plan costs $30 a month."',
)
_SHOWN = 50


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="one side's documents or folders")
    add_access(parser)
    task_files.add_options(parser)
    add_conflict_options(parser)


def run(project: Project, options: Namespace) -> int:
    scopes = [project.relative(path) for path in options.paths] or [options.focus]
    with task_files.open_client(project, options) as files:
        finder = conflict_options.make(project, options, files)
        reader, facts = access_classes.reader(project, options.access), options.fact or []
        conflicts = in_project(project, scopes, facts, finder, reader, bool(options.tasks))
    notice_each(finder.notices)
    if options.json:
        rest = {"judge": finder.name, "complete": finder.is_complete, "notices": finder.notices}
        print(as_json({"conflicts": conflicts, **rest, **task_files.report(files, options)}))
    elif not options.tasks:
        for conflict in conflicts[:_SHOWN]:
            print(_render(conflict), end="\n\n")
        print(_summary(len(conflicts), finder.name, is_filed=not options.fact))
    return 1 if conflicts or task_files.refused_lines(files) else 0


def _summary(count: int, judge: str, is_filed: bool) -> str:
    parts = [f"{pluralize(count, 'conflict')} (judge: {judge})."]
    if count > _SHOWN:
        parts.append(f"The strongest {_SHOWN} are shown.")
    if count and is_filed:
        parts.append("`truelore review reject ID` dismisses one for good.")
    if judge == RULES:
        parts.append(
            "\nRules find only one sentence written two ways. For other wordings, and within one "
            "document, use `--judge claude`, `codex` or `gemini`, or `--tasks FILE`."
        )
    return " ".join(parts).replace(" \n", "\n")


def _render(conflict: dict[str, Any]) -> str:
    lines = [bold(f"{conflict['id']} differ in {conflict['kind']} ({conflict['score']:.2f})")]
    for name in "ab":
        side, newer = conflict[name], "newer" if conflict["newer"] == name else ""
        notes = ", ".join(filter(None, (side["date"], newer)))
        lines.append(one_line(f"{side['file']}:{side['line']} ({notes})"))
        lines.append(f"  {one_line(side['text'])}")
    if conflict["why"]:
        lines.append(one_line(f"{conflict['judge']}: {conflict['why']}"))
    if also := [f"{each['file']}:{each['line']}" for each in conflict["also"]]:
        lines.append(one_line(f"also at {', '.join(also[:10])}"))
    return "\n".join(lines)
