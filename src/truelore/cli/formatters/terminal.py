"""Findings for a person: the place first, so that an editor can jump to it."""

from truelore.cli.output import one_line, styled
from truelore.core.findings import Finding, Verdict
from truelore.core.formatting import counted

MAX_PER_FILE = 20


def headline(finding: Finding) -> str:
    if finding.is_about_the_file:
        return f"warning: {finding.kind}"
    return f"{finding.verdict} {finding.kind} `{one_line(finding.text)}`"


def advice(finding: Finding) -> str:
    if finding.fixable:
        return "`truelore check --fix` will update this line"
    return f"perhaps `{one_line(finding.suggestion)}`" if finding.suggestion else ""


def render(findings: list[Finding], capped: bool) -> str:
    by_file: dict[str, list[Finding]] = {}
    for finding in findings:
        by_file.setdefault(finding.file, []).append(finding)
    lines = []
    for file, group in by_file.items():
        if capped and len(group) > MAX_PER_FILE:
            group.sort(key=lambda finding: finding.verdict is not Verdict.BROKEN)
        shown = group[:MAX_PER_FILE] if capped else group
        for finding in shown:
            place = styled(f"{one_line(file)}:{finding.line}:", "bold")
            lines.append(f"{place} {styled(headline(finding), finding.verdict)}")
            lines += [f"  {text}" for text in (one_line(finding.evidence), advice(finding)) if text]
        if len(shown) < len(group):
            rest = counted(len(group) - len(shown), "more finding")
            lines.append(f"{one_line(file)}: {rest}; name the file to list them all")
    return "\n".join(lines)
