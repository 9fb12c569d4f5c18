"""`truelore sync`."""

import json
from argparse import Namespace
from typing import Any

from truelore.cli.output import one_line
from truelore.core.formatting import counted
from truelore.project.project import Project
from truelore.sync import consent, status
from truelore.sync import run as command

_SHOWN = 20


def run(project: Project, options: Namespace) -> int:
    if options.action == "on":
        consent.switch_on(project)
    elif options.action == "off":
        consent.switch_off(project)
    report = command.now(project) if options.action == "now" else status.of(project)
    if options.action == "on":
        report["consent"] = consent.text(project)
    if options.json:
        print(json.dumps(report))  # In ASCII, since a file's name need not be Unicode.
    else:
        lines = _exchanged(report) if options.action == "now" else _standing(report)
        print("\n".join(map(one_line, filter(None, [report.get("consent"), *lines]))))
    return int(options.action == "now" and bool(report["held"] or report["problems"]))


def _exchanged(report: dict[str, Any]) -> list[str]:
    if report["reason"] == "paused":
        return [f"Nothing was exchanged: {report['explanation']}."]
    moved = (
        f"Sent {counted(len(report['sent']), 'file')}, and brought in {len(report['brought']):,}."
    )
    is_told = any("held back" in text for text in report["notices"])
    said = dict.fromkeys([*report["notices"], *report["problems"]])
    return [*said, moved, *([] if is_told else _held(report))]


def _held(report: dict[str, Any]) -> list[str]:
    return _first([f"Held: {each['path']}: {each['detail']}." for each in report["held"]])


def _first(lines: list[str]) -> list[str]:
    return lines[:_SHOWN] + [f"… and {len(lines) - _SHOWN:,} more."] * (len(lines) > _SHOWN)


def _standing(report: dict[str, Any]) -> list[str]:
    lines = [
        "Sync is on." if report["active"] else f"Sync is not running: {report['explanation']}."
    ]
    if not report["remote"]:
        return lines
    trunk = "closed" if report["trunk_closed"] else "open"
    return [
        *lines,
        f"Branch: {report['branch'] or 'none'}",
        f"Default branch: {report['default_branch'] or 'unknown'} ({trunk})",
        f"Exchange branch: {report['exchange_branch']} on {report['remote']}",
        f"Paths: {', '.join(report['paths'])}",
        f"Last fetch: {report['last_fetch'] or 'never'}",
        f"Queued: {counted(report['queued'], 'file')}; notices to come: {len(report['notices'])}",
        *_held(report),
        *_first([f"Waiting to come in: {path}" for path in report["waiting"]]),
        *_first([f"Uncommitted until you merge: {path}" for path in report["uncommitted"]]),
        *_first([f"Clashes with the default branch: {path}" for path in report["contested"]]),
        *(f"Problem: {problem}" for problem in report["problems"]),
    ]
