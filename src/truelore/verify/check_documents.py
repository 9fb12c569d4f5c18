"""Verify the claims of some documents against a checkout, with no cached report."""

from collections.abc import Sequence

from truelore.core.findings import Finding, Verdict
from truelore.verify.claims import parsed_document
from truelore.verify.code.checkout import Checkout
from truelore.verify.filters import document_type
from truelore.verify.filters.document_type import DocumentType
from truelore.verify.kinds.registry import kind_named
from truelore.verify.verifier import DocumentClaim, Verifier

# Claims are verified in batches of about this many, which bounds the memory.
_BATCH = 60_000


def check_documents(
    checkout: Checkout, paths: Sequence[str], strict: bool
) -> tuple[list[Finding], int]:
    """Return the findings worth listing, in order, and how many documents were checked."""
    verifier = Verifier(checkout)
    verifier.warm_up()
    by_path = {path: document_type.by_path(path, checkout.project.config) for path in paths}
    current = [
        path
        for path in paths
        if by_path[path] not in (DocumentType.HISTORICAL, DocumentType.SAMPLE)
    ]
    findings: set[Finding] = set()
    statements: list[DocumentClaim] = []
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
        its_type = by_path[path] or DocumentType(parsed.document_type)
        if its_type is not DocumentType.HISTORICAL:
            checked += 1
            claims = parsed.claims
            if its_type is DocumentType.DATED and not strict:  # Only its links can be broken.
                claims = [claim for claim in claims if kind_named(claim.kind).is_link]
            statements += [
                DocumentClaim(path, claim, its_type, parsed.verified) for claim in claims
            ]
        if len(statements) > _BATCH:
            assess_batch()
    assess_batch()
    return sorted(findings, key=lambda finding: finding[:6]), checked
