"""Run `check`: verify, filter the findings, and fix. Every interface comes through here."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from truelore.core.findings import Finding
from truelore.project.project import Project
from truelore.verify import baseline, since
from truelore.verify.check import CheckReport, check

if TYPE_CHECKING:
    from truelore.search.store import View


class CheckRequest(NamedTuple):
    scopes: Sequence[str]  # Paths from the project's root; "" is all of it.
    since: str | None = None
    strict: bool = False
    baseline_path: str = baseline.DEFAULT_PATH
    use_baseline: bool = True
    write_baseline: bool = False
    fix: bool = False
    dry_run: bool = False
    view: "View | None" = None  # Leaves out the documents of other access classes.


class CheckResult(NamedTuple):
    report: CheckReport
    fixed: list[Finding]
    older: int  # How many findings were left out because of `since`,
    accepted: int  # and how many because of the baseline.
    diff: str

    def as_json(self) -> dict[str, Any]:
        return self.report._asdict() | {
            "findings": [finding.as_json() for finding in self.report.findings],
            "fixed": [finding.as_json() for finding in self.fixed],
            "older": self.older,
            "accepted": self.accepted,
            "diff": self.diff,
        }


def run(project: Project, request: CheckRequest) -> CheckResult:
    baseline_path = os.path.join(project.root, request.baseline_path)
    base = since.base_commit(project, request.since) if request.since is not None else None
    found = check(project, request.scopes, request.strict)
    if request.write_baseline:
        baseline.write(baseline_path, found.findings, request.scopes)
    new = (
        since.introduced_since(project, found.findings, base, request.strict)
        if base
        else found.findings
    )
    older = len(found.findings) - len(new)
    if request.view:
        from truelore.services.redaction import Redactor

        is_readable = Redactor(project, request.view).may_read
        new = [finding for finding in new if is_readable(finding.file)]
    findings = new
    if request.use_baseline:
        findings = baseline.without(new, Counter(baseline.load(baseline_path)))
    accepted = len(new) - len(findings)
    fixed, diff = list[Finding](), ""
    if request.fix:
        from truelore.verify import autofix

        fixed, diff, failures = autofix.apply(project.root, findings, write=not request.dry_run)
        found.notices.extend(f"Not fixed: {failure}." for failure in failures)
        repaired = set() if request.dry_run else set(fixed)
        findings = [finding for finding in findings if finding not in repaired]
    return CheckResult(found._replace(findings=findings), fixed, older, accepted, diff)


def report(
    project: Project, view: "View", paths: Sequence[str], revision: str | None, strict: bool = False
) -> CheckReport:
    """Check `paths` for a reader with `view`, with the default baseline, and change nothing."""
    scopes = [project.relative(path) for path in paths] or [""]
    return run(project, CheckRequest(scopes, revision, strict, view=view)).report
