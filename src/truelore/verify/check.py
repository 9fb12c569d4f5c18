"""Find what a project's documents say that is no longer true."""

import os
from collections.abc import Sequence
from contextlib import closing
from typing import Any, NamedTuple

from truelore.core.findings import Finding, Verdict
from truelore.project import discovery
from truelore.project.project import Project
from truelore.verify.claims import parsed_document
from truelore.verify.code.checkout import Checkout
from truelore.verify.filters import document_type
from truelore.verify.filters.document_type import DocumentType
from truelore.verify.kinds.registry import kind_named
from truelore.verify.verifier import Statement, Verifier

# Claims are verified in batches of about this many, which bounds the memory.
_BATCH = 60_000


def survey(checkout: Checkout, paths: Sequence[str], strict: bool) -> tuple[list[Finding], int]:
    """Return the findings worth listing, in order, and how many documents were checked."""
    verifier = Verifier(checkout)
    verifier.warm_up()
    by_path = {path: document_type.by_path(path, checkout.project.config) for path in paths}
    current = [
        path for path in paths if by_path[path] not in (DocumentType.RECORD, DocumentType.SAMPLE)
    ]
    findings: set[Finding] = set()
    statements: list[Statement] = []
    checked = 0

    def assess_batch() -> None:
        for finding in verifier.assess(statements, thorough=strict):
            if finding.verdict is Verdict.BROKEN or (strict and finding.evidence):
                findings.add(finding)
        statements.clear()

    for path, parsed in parsed_document.of_files(checkout, current):
        if parsed.problem:
            kind, line, text, cause = parsed.problem
            findings.add(Finding(path, line, 1, kind, text, Verdict.UNCHECKED, cause))
        its_type = by_path[path] or DocumentType(parsed.genre)
        if its_type is not DocumentType.RECORD:
            checked += 1
            claims = parsed.claims
            if its_type is DocumentType.DATED and not strict:  # Only its links can be broken.
                claims = [claim for claim in claims if kind_named(claim.kind).is_link]
            statements += [Statement(path, claim, its_type, parsed.verified) for claim in claims]
        if len(statements) > _BATCH:
            assess_batch()
    assess_batch()
    return sorted(findings, key=lambda finding: finding[:6]), checked


class Report(NamedTuple):
    findings: list[Finding]
    documents: int  # How many were checked,
    skipped: int  # and how many were skipped as records, fixtures or templates.
    notices: list[str]

    @property
    def broken(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict is Verdict.BROKEN]


def check(project: Project, scopes: Sequence[str] = ("",), strict: bool = False) -> Report:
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
    return Report(list(map(Finding.from_row, rows)), documents, skipped, _notices(project))


def _check_uncached(project: Project, scopes: Sequence[str], strict: bool) -> tuple[Any, ...]:
    with closing(Checkout(project)) as checkout:
        paths = [path for path in checkout.documents if discovery.within(path, scopes)]
        findings, checked = survey(checkout, paths, strict)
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
