"""Findings as SARIF 2.1.0, for code scanning services."""

import os
from typing import Any
from urllib.parse import quote

from truelore import __version__
from truelore.cli.formatters.terminal import headline
from truelore.cli.output import as_json
from truelore.core.findings import Finding, Verdict
from truelore.verify.check import CheckReport


def _rule(finding: Finding) -> str:
    return finding.kind if finding.is_about_the_file else f"{finding.verdict}-{finding.kind}"


def _result(finding: Finding) -> dict[str, Any]:
    file = {"uri": quote(os.fsencode(finding.file)), "uriBaseId": "%SRCROOT%"}
    region = {"startLine": finding.line, "startColumn": finding.column}
    if finding.text and "\n" not in finding.text:
        region["endColumn"] = finding.column + len(finding.text)
    # In a SARIF message, brackets make a link.
    message = f"{headline(finding)}: {finding.evidence}".replace("[", "\\[").replace("]", "\\]")
    result: dict[str, Any] = {
        "ruleId": _rule(finding),
        "level": "error" if finding.verdict is Verdict.BROKEN else "warning",
        "message": {"text": message},
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
    }
    if finding.fixable:
        replacement = {"deletedRegion": region, "insertedContent": {"text": finding.suggestion}}
        result["fixes"] = [
            {"artifactChanges": [{"artifactLocation": file, "replacements": [replacement]}]}
        ]
    return result


def render(report: CheckReport) -> str:
    findings, notices = report.findings, [*report.notices, *report.coverage.sentences()]
    names = sorted(set(map(_rule, findings)))
    rules = [
        {"id": name, "shortDescription": {"text": name.replace("-", " ").capitalize()}}
        for name in names
    ]
    notifications = [{"level": "note", "message": {"text": text}} for text in notices]
    run = {
        "tool": {"driver": {"name": "truelore", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding) for finding in findings],
        "properties": report.coverage.as_json(),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return as_json({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)
