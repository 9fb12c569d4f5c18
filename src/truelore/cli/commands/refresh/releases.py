"""`truelore releases`."""

import os
from argparse import Namespace
from typing import Any

from truelore.cli.formatters.receipts import render, tally
from truelore.cli.output import as_json, one_line
from truelore.core.errors import TrueloreError
from truelore.core.formatting import counted
from truelore.project.project import Project
from truelore.refresh import releases
from truelore.retrieval import access

_SIGNS = {"added": "+", "changed": "~", "removed": "-"}


def run(project: Project, options: Namespace) -> int:
    if len(options.numbers) > (0 if options.run or options.export else 2):
        raise TrueloreError("give one or two releases to compare, or --run, or --export.")
    if options.export:
        from truelore.refresh import export

        path = os.path.join(project.folder, os.path.expanduser(options.export))
        result = export.export(project, path, access.view(options.access))
        text = (
            f"Wrote release {result['release']}, "
            f"{counted(result['documents'], 'document')}, to {options.export}."
        )
        text += (
            f"\n{result['left_out']:,} of other access classes are left out; see --access."
            * bool(result["left_out"])
        )
    elif options.run:
        text = render(result := releases.receipt(project, options.run))
    elif options.numbers:
        result = releases.compare(project, *options.numbers)
        lines = [
            f"{_SIGNS[kind]} {one_line(path)}"
            for kind, paths in result["changes"].items()
            for path in paths
        ]
        text = "\n".join(
            [
                *lines,
                f"From release {result['from']} to {result['to']}: {tally(result['changes'])}.",
            ]
        )
    else:
        text = _overview(result := releases.overview(project))
    print(as_json(result) if options.json else text)
    return 0


def _overview(overview: dict[str, Any]) -> str:
    if not overview["runs"]:
        return "There is no release yet. `truelore refresh` builds one."
    lines = ["Release  Promoted              Documents"]
    lines += [
        f"{each['release']:>7}  {each['promoted']}  "
        f"{each['documents']:>9,}{'  live' * each['live']}"
        for each in overview["releases"]
    ]
    lines += ["", "    Run  Started               Decision     Live  Changes"]
    lines += [
        f"{each['run']:>7}  {each['started']}  {each['decision']:<11}  "
        f"{each['release'] or '-':>4}  {tally(each['changes'])}"
        for each in overview["runs"]
    ]
    return "\n".join(lines)
