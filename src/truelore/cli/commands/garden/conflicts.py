"""`truelore conflicts`."""

from argparse import Namespace
from typing import Any

from truelore.cli import conflict_finder
from truelore.cli.output import as_json, notice, one_line, styled
from truelore.core.formatting import counted
from truelore.project.project import Project
from truelore.pulse import conflicts as comparing

_SHOWN = 50


def run(project: Project, options: Namespace) -> int:
    scopes = [project.relative(path) for path in options.paths] or [options.focus]
    finder = conflict_finder.make(project, options, may_ask=not options.json)
    conflicts = comparing.in_project(project, scopes, options.fact or [], finder)
    for message in finder.notices:
        notice(f"{message}.")
    if options.json:
        rest = {"judge": finder.name, "complete": finder.is_complete, "notices": finder.notices}
        print(as_json({"conflicts": conflicts, **rest}))
        return int(bool(conflicts))
    for conflict in conflicts[:_SHOWN]:
        print(_render(conflict), end="\n\n")
    more = f" The strongest {_SHOWN} are shown." * (len(conflicts) > _SHOWN)
    advice = " `truelore review reject ID` dismisses one for good." * bool(conflicts)
    print(f"{counted(len(conflicts), 'conflict')} (judge: {finder.name}).{more}{advice}")
    return int(bool(conflicts))


def _render(conflict: dict[str, Any]) -> str:
    lines = [
        styled(f"{conflict['id']} differ in {conflict['kind']} ({conflict['score']:.2f})", "bold")
    ]
    for name in "ab":
        side = conflict[name]
        notes = ", ".join(filter(None, (side["date"], "newer" * (conflict["newer"] == name))))
        lines += [
            one_line(f"{side['file']}:{side['line']} ({notes})"),
            f"  {one_line(side['text'])}",
        ]
    if also := [f"{each['file']}:{each['line']}" for each in conflict["also"]]:
        lines.append(one_line(f"also at {', '.join(also[:10])}"))
    return "\n".join(lines)
