"""`truelore releases`."""

import os
from argparse import ArgumentParser, Namespace
from typing import Any

from truelore.cli.formatters.receipts import render, tally
from truelore.cli.options import add_access, add_json, positive
from truelore.cli.output import as_json, one_line
from truelore.core.errors import TrueloreError
from truelore.core.formatting import pluralize
from truelore.project.project import Project
from truelore.refresh import releases
from truelore.retrieval import access

EXAMPLES = (
    "releases",
    "releases 3 5",
    "releases --run 12 --json",
    "releases --export handbook.release",
)
_SIGNS = {"added": "+", "changed": "~", "removed": "-"}


def add_arguments(parser: ArgumentParser) -> None:
    compare = "compare two, or one with the live one"
    parser.add_argument("numbers", nargs="*", type=positive, metavar="RELEASE", help=compare)
    add_mode = parser.add_mutually_exclusive_group().add_argument
    add_mode("--run", type=positive, metavar="N", help="show this run's receipt")
    add_mode("--export", metavar="FILE", help="write the live release to one file")
    add_access(parser)
    add_json(parser)


def run(project: Project, options: Namespace) -> int:
    if len(options.numbers) > (0 if options.run or options.export else 2):
        raise TrueloreError("give one or two releases to compare, or --run, or --export.")
    if options.export:
        from truelore.refresh import export

        path = os.path.join(project.folder, os.path.expanduser(options.export))
        result = export.export(project, path, access.view(options.access))
        documents = pluralize(result["documents"], "document")
        text = f"Wrote release {result['release']}, {documents}, to {options.export}."
        if result["left_out"]:
            text += f"\n{result['left_out']:,} of other access classes are left out; see --access."
    elif options.run:
        result = releases.receipt(project, options.run)
        text = render(result)
    elif options.numbers:
        result = releases.compare(project, *options.numbers)
        text = _comparison(result)
    else:
        result = releases.overview(project)
        text = _overview(result)
    print(as_json(result) if options.json else text)
    return 0


def _comparison(result: dict[str, Any]) -> str:
    lines = []
    for kind, paths in result["changes"].items():
        lines += [f"{_SIGNS[kind]} {one_line(path)}" for path in paths]
    lines.append(f"From release {result['from']} to {result['to']}: {tally(result['changes'])}.")
    return "\n".join(lines)


def _overview(overview: dict[str, Any]) -> str:
    if not overview["runs"]:
        return "There is no release yet. `truelore refresh` builds one."
    lines = ["Release  Promoted              Documents"]
    for each in overview["releases"]:
        live = "  live" if each["live"] else ""
        lines.append(f"{each['release']:>7}  {each['promoted']}  {each['documents']:>9,}{live}")
    lines += ["", "    Run  Started               Decision     Live  Changes"]
    lines += [
        f"{each['run']:>7}  {each['started']}  {each['decision']:<11}  "
        f"{each['release'] or '-':>4}  {tally(each['changes'])}"
        for each in overview["runs"]
    ]
    return "\n".join(lines)
