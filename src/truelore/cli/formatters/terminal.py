"""The findings of `check` as text: the location first, so that an editor can jump to it."""

from collections import Counter

from truelore.cli.output import bold, one_line, styled
from truelore.core.findings import Finding, Verdict
from truelore.core.formatting import pluralize
from truelore.services.check import CheckRequest, CheckResult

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
            place = bold(f"{file}:{finding.line}:")
            lines.append(f"{place} {styled(headline(finding), finding.verdict)}")
            lines += [f"  {text}" for text in (one_line(finding.evidence), advice(finding)) if text]
        if len(shown) < len(group):
            rest = pluralize(len(group) - len(shown), "more finding")
            lines.append(f"{one_line(file)}: {rest}; name the file to list them all")
    return "\n".join(lines)


def summary(request: CheckRequest, result: CheckResult) -> str:
    report = result.report
    if not report.documents and not report.skipped:
        return "There are no Markdown documents to check here."
    broken = len(report.broken) + result.hidden
    outcome = pluralize(broken, "broken reference") if broken else "Nothing broken"
    since = f" since {request.since}" if request.since else ""
    sentences = [f"{outcome}{since} in {pluralize(report.documents, 'document')}."]
    verdicts = Counter(each.verdict for each in report.findings if not each.is_about_the_file)
    del verdicts[Verdict.BROKEN]
    if others := ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.items()):
        sentences.append(f"Also {others}.")
    if request.fix:
        verb = "Would fix" if request.dry_run else "Fixed"
        sentences.append(f"{verb} {pluralize(len(result.fixed), 'reference')}.")
    elif fixable := [finding for finding in report.findings if finding.fixable]:
        sentences.append(f"--fix can repair {len(fixable):,}.")
    if result.older:
        sentences.append(f"{pluralize(result.older, 'older finding')} not shown.")
    if result.accepted:
        sentences.append(f"{result.accepted:,} accepted by the baseline.")
    if report.skipped:
        templates = "template" if report.skipped == 1 else "templates"
        sentences.append(f"Skipped {pluralize(report.skipped, 'record')} or {templates}.")
    return " ".join(sentences)
