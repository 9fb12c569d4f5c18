"""truelore and the other checkers behind one interface: a command, and the alarms it prints."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import harness
import installs


class Alarm(NamedTuple):
    file: str
    line: int
    text: str  # The reference, or a message that holds it.


class Checker(NamedTuple):
    name: str
    command: list[object]
    read: Callable[[Any], list[Alarm]]
    cache: Path

    def run(self, project: Path) -> harness.Run:
        return harness.run(self.command, self.cache, cwd=project)

    def alarms(self, project: Path) -> list[Alarm]:
        return self.read(json.loads(self.run(project).output))


def _truelore(report: Any) -> list[Alarm]:
    findings = (finding for finding in report["findings"] if finding["verdict"] == "broken")
    return [Alarm(finding["file"], finding["line"], finding["text"]) for finding in findings]


def _driftlint(report: Any) -> list[Alarm]:
    return [
        Alarm(finding["file"], finding["line"], finding["message"])
        for finding in report["findings"]
        if finding["rule"] in ("dead-path", "dead-command") and finding["severity"] != "info"
    ]


def _ctxlint(report: Any) -> list[Alarm]:
    return [
        Alarm(file["path"], issue["line"], issue["message"])
        for file in report["files"]
        for issue in file["issues"]
        if issue["check"] in ("paths", "commands") and issue["severity"] == "error"
    ]


def chosen(options: argparse.Namespace) -> list[Checker]:
    """Return truelore, then each peer that installs here."""
    cache = options.work / "cache"
    tools = [Checker("truelore", [harness.TRUELORE, "check", "--json"], _truelore, cache)]
    for name, flags, read in (
        ("driftlint", ["--json"], _driftlint),
        ("ctxlint", ["--format", "json"], _ctxlint),
    ):
        if installed := installs.get(name, options):
            tools.append(Checker(name, [installed.program, ".", *flags], read, cache))
    return tools
