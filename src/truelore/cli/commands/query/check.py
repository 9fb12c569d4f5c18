"""`truelore check`."""

import os
from argparse import Namespace
from collections import Counter

from truelore.cli.formatters import github, terminal
from truelore.cli.output import as_json, notice, plain
from truelore.core.errors import TrueloreError
from truelore.core.findings import Finding, Verdict
from truelore.core.formatting import counted
from truelore.project.project import Project
from truelore.verify import baseline, since
from truelore.verify.check import Report, check


def run(project: Project, options: Namespace) -> int:
    scopes = [project.relative(path) for path in options.paths] or [options.focus]
    baseline_path = os.path.join(project.root, options.baseline or baseline.DEFAULT_PATH)
    if options.dry_run and not options.fix:
        raise TrueloreError("--dry-run previews --fix. Give both.")
    if options.write_baseline and (options.since or options.fix):
        raise TrueloreError(
            "--write-baseline records every finding. Run it without --since and --fix."
        )
    if options.baseline and not options.write_baseline and not os.path.isfile(baseline_path):
        raise TrueloreError(
            f"{options.baseline}: no such baseline. Create it with --write-baseline."
        )
    base = since.base_commit(project, options.since) if options.since is not None else None
    report = check(project, scopes, options.strict)
    if options.write_baseline:
        baseline.write(baseline_path, report.findings, scopes)
        notice(
            f"Wrote {os.path.relpath(baseline_path, project.root)}. "
            f"Commit it, and only new findings will fail."
        )

    found = len(report.findings)
    findings = (
        since.newly(project, report.findings, base, options.strict) if base else report.findings
    )
    older = found - len(findings)
    if not options.no_baseline:
        findings = baseline.without(findings, Counter(baseline.load(baseline_path)))
    hidden = {"older": older, "accepted": found - older - len(findings)}
    fixed: list[Finding] = []
    diff = ""
    if options.fix:
        from truelore.verify import autofix

        fixed, diff, failures = autofix.apply(project.root, findings, write=not options.dry_run)
        report.notices.extend(f"Not fixed: {failure}." for failure in failures)
        repaired = set() if options.dry_run else set(fixed)
        findings = [finding for finding in findings if finding not in repaired]
    report = report._replace(findings=findings)

    for message in report.notices:
        notice(message)
    if options.format == "json":
        rows = {"findings": [f.as_json() for f in findings], "fixed": [f.as_json() for f in fixed]}
        print(as_json(report._asdict() | rows | hidden | {"diff": diff}, indent=2))
    elif options.format == "terminal":
        listing = terminal.render(findings, capped=not options.paths)
        summary = _summary(report, hidden, len(fixed), options)
        print("\n\n".join(filter(None, (plain(diff.rstrip("\n")), listing, summary))))
    else:
        _print_for_ci(report, diff, options.format)
    return 1 if report.broken else 0


def _print_for_ci(report: Report, diff: str, name: str) -> None:
    if diff:
        notice(diff)
    if name == "sarif":
        from truelore.cli.formatters import sarif

        print(sarif.render(report.findings, report.notices))
    elif report.findings:
        print(github.render(report.findings))


def _summary(report: Report, hidden: dict[str, int], fixed: int, options: Namespace) -> str:
    if not report.documents and not report.skipped:
        return "There are no Markdown documents to check here."
    broken = len(report.broken)
    outcome = counted(broken, "broken reference") if broken else "Nothing broken"
    newly = f" since {options.since}" if options.since else ""
    sentences = [f"{outcome}{newly} in {counted(report.documents, 'document')}."]
    others = Counter(
        f.verdict
        for f in report.findings
        if f.verdict is not Verdict.BROKEN and not f.is_about_the_file
    )
    if others:
        sentences.append(
            f"Also {', '.join(f'{count:,} {verdict}' for verdict, count in others.items())}."
        )
    if options.fix:
        sentences.append(
            f"{'Would fix' if options.dry_run else 'Fixed'} {counted(fixed, 'reference')}."
        )
    elif fixable := sum(finding.fixable for finding in report.findings):
        sentences.append(f"--fix can repair {fixable:,}.")
    if hidden["older"]:
        sentences.append(f"{counted(hidden['older'], 'older finding')} not shown.")
    if hidden["accepted"]:
        sentences.append(f"{hidden['accepted']:,} accepted by the baseline.")
    if report.skipped:
        sentences.append(
            f"Skipped {counted(report.skipped, 'record')} or template{'s' * (report.skipped != 1)}."
        )
    return " ".join(sentences)
