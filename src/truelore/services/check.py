"""Run `check`: verify, filter the findings, and fix. Every interface comes through here."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from truelore.core.findings import Finding, Verdict
from truelore.core.formatting import pluralize
from truelore.project import access_classes
from truelore.project.project import Project
from truelore.verify import baseline, since, staged
from truelore.verify.check import CheckReport, check, check_memory, check_settings

if TYPE_CHECKING:
    from truelore.search.store import View

_MAX_FIX_PASSES = 3


class CheckRequest(NamedTuple):
    scopes: Sequence[str]  # Paths from the project's root; "" is all of it.
    since: str | None = None
    strict: bool = False
    baseline_path: str = baseline.DEFAULT_PATH
    use_baseline: bool = True
    write_baseline: bool = False
    fix: bool = False
    dry_run: bool = False
    access: Sequence[str] = (access_classes.PUBLIC,)  # Findings in other classes are left out.
    memory: bool = False  # Also check agents' memory files.
    staged: bool = False  # Judge the index, not the disk.
    # A commit. Claims that no change since then affects may keep their verdicts, and go uncounted.
    reuse_since: str | None = None


class CheckResult(NamedTuple):
    report: CheckReport
    fixed: list[Finding]
    older: int  # How many findings were left out because of `since`,
    accepted: int  # and how many because of the baseline.
    diff: str
    hidden: int = 0  # How many are broken in documents that the reader may not see.

    def as_json(self) -> dict[str, Any]:
        return self.report.as_json() | {
            "fixed": [finding.as_json() for finding in self.fixed],
            "older": self.older,
            "accepted": self.accepted,
            "diff": self.diff,
            "hidden": self.hidden,
        }


def run(project: Project, request: CheckRequest) -> CheckResult:
    if request.staged:
        return _run_staged(project, request)
    result = _run_once(project, request)
    fixed, diffs, notices = list(result.fixed), [result.diff], list(result.report.notices)
    # A repair may leave a use behind, or rename a heading that links lead to. So check again.
    for remaining in reversed(range(_MAX_FIX_PASSES)):
        if not result.fixed or request.dry_run:
            break
        with Project(project.folder, project.config) as edited:
            result = _run_once(edited, request._replace(fix=remaining > 0))
        fixed += result.fixed
        diffs.append(result.diff)
        notices += result.report.notices
    report = result.report._replace(notices=list(dict.fromkeys(notices)))
    return result._replace(report=report, fixed=fixed, diff="".join(diffs))


def _run_staged(project: Project, request: CheckRequest) -> CheckResult:
    """Repairs are never staged, so their findings stand."""
    with project.staged() as index:
        result = _run_once(index, request._replace(fix=False))
        assert index.git
        report = staged.explained(index.git, result.report)
        if not request.fix:
            return result._replace(report=report)
        fixed, diff, failures = staged.fix(index, index.git, report.findings, not request.dry_run)
    report.notices.extend(f"Not fixed: {failure}." for failure in failures)
    if fixed and not request.dry_run:
        report.notices.append("The repairs are on disk. Stage them with `git add`.")
    return result._replace(report=report, fixed=fixed, diff=diff)


def _run_once(project: Project, request: CheckRequest) -> CheckResult:
    baseline_path = os.path.join(project.root, request.baseline_path)
    base = since.base_commit(project, request.since) if request.since is not None else None
    found = check(project, request.scopes, request.strict, base or request.reuse_since)
    new = found.findings
    if base:
        affected = [finding for finding in new if finding[:3] not in found.unaffected]
        new = since.introduced_since(project, affected, base, request.strict)
    agents = check_settings(project, request.scopes, request.strict)
    if request.write_baseline:  # Memory is personal, and the baseline is the team's.
        baseline.write(project, baseline_path, found.plus(agents).findings, request.scopes)
    if request.memory:
        agents = agents.plus(check_memory(project, request.strict))
    new = [*new, *(_caused_since(project, agents, base) if base else agents.findings)]
    if base and request.staged:
        new = since.not_merged_in(project, new, request.strict)
    new.sort(key=lambda finding: finding[:6])
    found = found.plus(agents)
    older = len(found.findings) - len(new)
    findings = new
    if request.use_baseline:
        findings = baseline.unlisted(project, new, baseline.entries(baseline_path))
        if baseline_path != os.path.join(project.root, baseline.DEFAULT_PATH):
            standing = set(baseline.unlisted(project, new, baseline.dismissed(project.root)))
            findings = [finding for finding in findings if finding in standing]
    accepted = len(new) - len(findings)
    named = {*(finding.file for finding in findings), *found.coverage.paths}
    closed = _closed_to(project, named, request.access)
    hidden = sum(each.file in closed and each.verdict is Verdict.BROKEN for each in findings)
    findings = [finding for finding in findings if finding.file not in closed]
    found = found._replace(coverage=found.coverage.without(closed))
    if hidden:
        what = f"{pluralize(hidden, 'broken reference')} in documents"
        found.notices.append(f"{access_classes.left_out(what)}.")
    fixed, diff = list[Finding](), ""
    if request.fix:
        from truelore.verify import autofix

        fixed, diff, failures = autofix.apply(project, findings, write=not request.dry_run)
        found.notices.extend(f"Not fixed: {failure}." for failure in failures)
    return CheckResult(found._replace(findings=findings), fixed, older, accepted, diff, hidden)


def repairs(project: Project, request: CheckRequest, result: CheckResult) -> str:
    """Return the diff that `--fix` made, or would make."""
    if request.fix or not any(finding.fixable for finding in result.report.findings):
        return result.diff
    from truelore.verify import autofix

    findings = result.report.findings
    if not request.staged:
        return autofix.apply(project, findings, write=False).diff
    with project.staged() as index:
        assert index.git
        return staged.fix(index, index.git, findings, write=False).diff


def writing_commits(
    project: Project, request: CheckRequest, result: CheckResult
) -> dict[tuple[str, int], str]:
    """For the findings that name no commit, such as a new dead link, say which wrote the line."""
    places = [finding[:2] for finding in result.report.findings if not finding.commit]
    if not (places and project.git) or request.since is None or request.staged:
        return {}
    base = since.base_commit(project, request.since)
    return since.lines_written_since(project.git, places, base) if base else {}


def _caused_since(project: Project, found: CheckReport, base: str) -> list[Finding]:
    """Return the findings that a commit after `base`, or uncommitted work, has caused."""
    traced = [finding for finding in found.findings if finding[:3] in found.causes]
    return since.caused_since(project.git, traced, base) if project.git else []


def _closed_to(project: Project, paths: set[str], classes: Sequence[str]) -> set[str]:
    """Return those of `paths` that a reader with `classes` may not see."""
    if not paths:
        return set()
    reader = access_classes.Reader(access_classes.load(project), classes)
    return {path for path in paths if not reader.may_read(path)}


def report(
    project: Project, view: "View", paths: Sequence[str], revision: str | None, strict: bool = False
) -> CheckReport:
    """Check `paths` for a reader with `view`, with the default baseline, and change nothing."""
    scopes = [project.relative(path) for path in paths] or [""]
    return run(project, CheckRequest(scopes, revision, strict, access=view.access)).report
