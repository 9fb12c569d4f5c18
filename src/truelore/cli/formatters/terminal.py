"""The findings of `check` as text: the location first, so that an editor can jump to it."""

from collections import Counter

from truelore.cli.output import bold, one_line, styled
from truelore.core.findings import Finding, Verdict
from truelore.core.formatting import pluralize
from truelore.services.check import CheckRequest, CheckResult
from truelore.verify.check import CheckReport

MAX_PER_FILE = 20


def headline(finding: Finding) -> str:
    if finding.is_about_the_file:
        return f"warning: {finding.kind}"
    return f"{finding.verdict} {finding.kind} `{one_line(finding.text)}`"


def advice(finding: Finding) -> str:
    if finding.fixable:
        return "`truelore check --fix` will update this line"
    return f"perhaps `{one_line(finding.suggestion)}`" if finding.suggestion else ""


def render(report: CheckReport, capped: bool) -> str:
    """List the findings by file. Those with one cause stand together, where the first would."""
    groups: dict[object, list[Finding]] = {}
    for finding in report.findings:
        groups.setdefault((report.group_of(finding) or finding, finding.verdict), []).append(
            finding
        )
    by_file: dict[str, list[list[Finding]]] = {}
    for group in groups.values():
        by_file.setdefault(group[0].file, []).append(group)
    lines = []
    for file, entries in by_file.items():
        left_out: list[list[Finding]] = []
        if capped and len(entries) > MAX_PER_FILE:
            entries.sort(key=lambda group: group[0].verdict is not Verdict.BROKEN)
            # A group that reaches other files is kept, or they would seem to have no finding.
            left_out = [group for group in entries[MAX_PER_FILE:] if group[-1].file == file]
            entries[MAX_PER_FILE:] = [g for g in entries[MAX_PER_FILE:] if g[-1].file != file]
        for group in entries:
            lines += _entry(report, group)
        if left_out:
            rest = pluralize(sum(map(len, left_out)), "more finding")
            lines.append(f"{one_line(file)}: {rest}; name the file to list them all")
    return "\n".join(lines)


def _place(finding: Finding) -> str:
    return f"{bold(f'{finding.file}:{finding.line}:')} {styled(headline(finding), finding.verdict)}"


def _entry(report: CheckReport, group: list[Finding]) -> list[str]:
    first = group[0]
    if len(group) == 1:
        notes = (one_line(first.evidence), advice(first))
        return [_place(first), *(f"  {note}" for note in notes if note)]
    lines, evidence = list(map(_place, group)), first.evidence
    if len({finding.evidence for finding in group}) > 1:
        subject, change = report.causes[first[:3]]
        evidence = f"{subject} {_fate(group)} in {change}"
    for index, finding in enumerate(group):
        if finding.suggestion and not (finding.fixable and evidence == finding.evidence):
            lines[index] += (
                f", {'now' if finding.fixable else 'perhaps'} `{one_line(finding.suggestion)}`"
            )
    lines = [*dict.fromkeys(lines), f"  {one_line(evidence)}"]  # A line may use a name twice.
    if fixable := sum(finding.fixable for finding in group):
        which = "these" if fixable == len(group) else f"{fixable:,} of these"
        lines.append(f"  `truelore check --fix` will update {which} lines")
    return lines


def _fate(group: list[Finding]) -> str:
    moved = sum(bool(finding.suggestion) for finding in group)
    if moved == len(group):
        return "was moved"
    return "was moved or removed" if moved else "was removed"


def summary(request: CheckRequest, result: CheckResult) -> str:
    """Say what was and was not examined, and end with the outcome."""
    report = result.report
    extent = list(map(one_line, report.coverage.sentences()))
    if not (report.documents or report.skipped or report.coverage.claims):
        unread = extent[1:2] if report.coverage.unread_documents else []
        return "\n".join([*unread, "There are no documents to check here."])
    broken = len(report.broken) + result.hidden
    outcome = pluralize(broken, "broken reference") if broken else "Nothing broken"
    since = f" since {request.since}" if request.since else ""
    documents = pluralize(report.documents, "document")
    sentences = [f"{outcome}{since} in {documents}{', as staged' if request.staged else ''}."]
    verdicts = Counter(each.verdict for each in report.findings if not each.is_about_the_file)
    del verdicts[Verdict.BROKEN]
    if others := ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.items()):
        sentences.append(f"Also {others}.")
    is_stuck = report.broken and not any(each.fixable for each in [*result.fixed, *report.broken])
    if request.fix and is_stuck:
        sentences.append("No fix is certain, so nothing was changed.")
    elif request.fix:
        verb = "Would fix" if request.dry_run else "Fixed"
        sentences.append(f"{verb} {pluralize(len(result.fixed), 'reference')}.")
    elif fixable := [finding for finding in report.findings if finding.fixable]:
        sentences.append(f"--fix can repair {len(fixable):,}.")
    if result.older:
        sentences.append(f"{pluralize(result.older, 'older finding')} not shown.")
    if result.accepted:
        sentences.append(f"{result.accepted:,} accepted by the baseline.")
    return "\n".join([*extent, " ".join(sentences)])
