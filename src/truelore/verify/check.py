"""Find what a project's documents say that is no longer true, and cache the report."""

import os
from collections.abc import Sequence
from contextlib import closing
from typing import Any, NamedTuple

from truelore.core.findings import Finding, Verdict
from truelore.project import discovery
from truelore.project.project import Project


class CheckReport(NamedTuple):
    findings: list[Finding]
    documents: int  # How many were checked,
    skipped: int  # and how many were skipped as records, fixtures or templates.
    notices: list[str]

    @property
    def broken(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict is Verdict.BROKEN]


def check(project: Project, scopes: Sequence[str] = ("",), strict: bool = False) -> CheckReport:
    """Return what is broken under `scopes`; if `strict`, also whatever else does not hold."""
    key = f"report {strict} {list(scopes)}"
    stored = project.memo.get(key, project.fingerprint)
    # What git ignores is outside the fingerprint, so the paths that were probed are stored too.
    if not stored or any(
        os.path.exists(f"{project.root}/{p}") != was for p, was in stored[3].items()
    ):
        stored = _check_uncached(project, scopes, strict)
        project.memo.put(key, stored, project.fingerprint)
    rows, documents, skipped, _ = stored
    return CheckReport(list(map(Finding.from_row, rows)), documents, skipped, _notices(project))


def _check_uncached(project: Project, scopes: Sequence[str], strict: bool) -> tuple[Any, ...]:
    # Imported late, since a hook usually finds the report in the cache.
    from truelore.verify.check_documents import check_documents
    from truelore.verify.code.checkout import Checkout

    with closing(Checkout(project)) as checkout:
        paths = [path for path in checkout.documents if discovery.within(path, scopes)]
        findings, checked = check_documents(checkout, paths, strict)
    return [f.as_row() for f in findings], checked, len(paths) - checked, checkout.disk_probes


def _notices(project: Project) -> list[str]:
    """Say what this run could not know."""
    notices = []
    if not project.git:
        notices.append(
            "This folder has no git history, so only plain errors, "
            "such as dead links, can be found."
        )
    elif project.head.is_shallow:
        notices.append(
            "This is a shallow clone: names removed before its first commit cannot be told from "
            "examples, and are left unchecked. Run `git fetch --unshallow` to check them."
        )
    elif project.lacks_objects:
        notices.append(
            "This clone lacks some old files, so claims that need them are left unchecked. "
            "Clone without --filter to check them."
        )
    absent = sorted(f for f in project.files.submodules if not project.is_checked_out(f))
    if absent:
        notices.append(
            f"References into {', '.join(absent[:5])} are left unchecked. "
            "Run `git submodule update --init` to check them."
        )
    return notices
