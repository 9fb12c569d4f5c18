"""Verify every claim in a set of documents."""

from collections.abc import Sequence

from truelore.core.findings import Finding, Verdict
from truelore.verify import genre, reading
from truelore.verify.checkout import Checkout
from truelore.verify.genre import Genre
from truelore.verify.verifier import Statement, Verifier

# Claims are judged in batches of about this many, which bounds the memory.
_BATCH = 60_000


def survey(checkout: Checkout, paths: Sequence[str], strict: bool) -> tuple[list[Finding], int]:
    """Return the findings worth listing, in order, and how many documents were checked."""
    verifier = Verifier(checkout)
    verifier.warm_up()
    genres = {path: genre.by_path(path, checkout.project.config) for path in paths}
    current = [path for path in paths if genres[path] not in (Genre.RECORD, Genre.SAMPLE)]
    findings: set[Finding] = set()
    statements: list[Statement] = []
    checked = 0

    def judge() -> None:
        for finding in verifier.assess(statements, thorough=strict):
            if finding.verdict is Verdict.BROKEN or (strict and finding.evidence):
                findings.add(finding)
        statements.clear()

    for path, read in reading.of_files(checkout, current):
        if read.problem:
            kind, line, text, cause = read.problem
            findings.add(Finding(path, line, 1, kind, text, Verdict.UNCHECKED, cause))
        its_genre = genres[path] or Genre(read.genre)
        if its_genre is not Genre.RECORD:
            checked += 1
            claims = read.claims
            if its_genre is Genre.DATED and not strict:  # Only its links can be broken.
                claims = [claim for claim in claims if claim.kind in ("link", "anchor")]
            statements += [Statement(path, claim, its_genre, read.verified) for claim in claims]
        if len(statements) > _BATCH:
            judge()
    judge()
    return sorted(findings, key=lambda finding: finding[:6]), checked
