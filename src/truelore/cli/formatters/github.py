"""Findings as GitHub Actions workflow commands, which annotate a pull request."""

from truelore.cli.formatters.terminal import advice, headline
from truelore.cli.output import plain
from truelore.core.findings import Finding, Verdict


def _data(text: str) -> str:
    return plain(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def render(findings: list[Finding]) -> str:
    lines = []
    for finding in findings:
        level = "error" if finding.verdict is Verdict.BROKEN else "warning"
        place = f"file={_property(finding.file)},line={finding.line},col={finding.column}"
        message = "\n".join(filter(None, (headline(finding), finding.evidence, advice(finding))))
        lines.append(f"::{level} {place},title=truelore::{_data(message)}")
    return "\n".join(lines)
