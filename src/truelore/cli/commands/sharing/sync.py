"""`truelore sync`."""

import json
from argparse import ArgumentParser, Namespace
from typing import Any

from truelore.cli.options import add_json
from truelore.cli.output import one_line
from truelore.core.formatting import pluralize
from truelore.project.project import Project
from truelore.sync import consent, status
from truelore.sync.run import now

EXAMPLES = ("sync on", "sync now", "sync status --json")
_SHOWN = 20


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    actions = "agree to share, stop sharing, exchange at once, or show the status (the default)"
    add("action", nargs="?", choices=("on", "off", "now", "status"), default="status", help=actions)
    add_json(parser)


def run(project: Project, options: Namespace) -> int:
    if options.action == "on":
        consent.switch_on(project)
    elif options.action == "off":
        consent.switch_off(project)
    report = now(project) if options.action == "now" else status.of(project)
    if options.action == "on":
        report["consent"] = consent.text(project)
    if options.json:
        print(json.dumps(report))  # In ASCII, since a file's name need not be Unicode.
    else:
        lines = _exchange_lines(report) if options.action == "now" else _status_lines(report)
        print("\n".join(map(one_line, filter(None, [report.get("consent"), *lines]))))
    return 1 if options.action == "now" and (report["held"] or report["problems"]) else 0


def _exchange_lines(report: dict[str, Any]) -> list[str]:
    if report["reason"] == "paused":
        return [f"Nothing was exchanged: {report['explanation']}."]
    lines = list(dict.fromkeys([*report["notices"], *report["problems"]]))
    sent = pluralize(len(report["sent"]), "file")
    lines.append(f"Sent {sent}, and brought in {len(report['brought']):,}.")
    if not any("held back" in text for text in report["notices"]):
        lines += _held(report)
    return lines


def _held(report: dict[str, Any]) -> list[str]:
    return _first([f"Held: {each['path']}: {each['detail']}." for each in report["held"]])


def _first(lines: list[str]) -> list[str]:
    more = len(lines) - _SHOWN
    return [*lines[:_SHOWN], f"… and {more:,} more."] if more > 0 else lines


def _status_lines(report: dict[str, Any]) -> list[str]:
    state = "Sync is on." if report["active"] else f"Sync is not running: {report['explanation']}."
    if not report["remote"]:
        return [state]
    trunk = "closed" if report["trunk_closed"] else "open"
    return [
        state,
        f"Branch: {report['branch'] or 'none'}",
        f"Default branch: {report['default_branch'] or 'unknown'} ({trunk})",
        f"Exchange branch: {report['exchange_branch']} on {report['remote']}",
        f"Paths: {', '.join(report['paths'])}",
        f"Last fetch: {report['last_fetch'] or 'never'}",
        f"Queued: {pluralize(report['queued'], 'file')}; notices to come: {len(report['notices'])}",
        *_held(report),
        *_first([f"Waiting to come in: {path}" for path in report["waiting"]]),
        *_first([f"Uncommitted until you merge: {path}" for path in report["uncommitted"]]),
        *_first([f"Clashes with the default branch: {path}" for path in report["contested"]]),
        *(f"Problem: {problem}" for problem in report["problems"]),
    ]
