"""Verify the claims of some documents against a checkout, with no cached report."""

from collections.abc import Callable, Sequence

from truelore.core.errors import DocumentError
from truelore.core.findings import Claim, Finding, Verdict
from truelore.documents.document import Document
from truelore.verify import second_core
from truelore.verify.agents import rules, scripts, targets
from truelore.verify.change import Change
from truelore.verify.claims import parsed_document
from truelore.verify.claims.parsed_document import ParsedDocument
from truelore.verify.code.checkout import Checkout
from truelore.verify.coverage import Coverage
from truelore.verify.filters import document_type, external_names
from truelore.verify.filters.document_type import DocumentType
from truelore.verify.history import causes
from truelore.verify.kinds.registry import kind_named
from truelore.verify.verifier import DocumentClaim, Verifier

# Claims are verified in batches of about this many, which bounds the memory.
_BATCH = 60_000
_SKIPPED = (DocumentType.HISTORICAL, DocumentType.SAMPLE)


class DocumentCheck:
    """Collects findings, their causes, and what was and was not examined."""

    def __init__(self, checkout: Checkout, strict: bool, only: set[str] | None = None) -> None:
        """Given `only`, the claims with any other text are left out."""
        self._only = only
        self.checkout = checkout
        self.verifier = Verifier(checkout)
        self.documents = 0
        self.causes: dict[tuple[str, int, int], tuple[str, str]] = {}  # By a finding's place.
        self.examined: set[tuple[str, int, int]] = set()  # The place of each claim.
        self.kept: set[tuple[str, int, int]] = set()  # That of each finding from an earlier run.
        self._strict = strict
        self._findings: set[Finding] = set()
        self._decided: set[tuple[str, int, int]] = set()
        self._undecided: set[tuple[str, int, int]] = set()
        self._skipped: dict[str, str] = {}
        self._dated: list[str] = []

    @property
    def findings(self) -> list[Finding]:
        """Those worth listing, in order."""
        return sorted(self._findings, key=lambda finding: finding[:6])

    @property
    def coverage(self) -> Coverage:
        decided, skipped = len(self._decided), dict(sorted(self._skipped.items()))
        return Coverage(decided, len(self._undecided - self._decided), skipped, sorted(self._dated))

    def add_documents(self, paths: Sequence[str], change: Change | None = None) -> None:
        """Check documents, or only those of their claims that `change` may have affected."""
        self.verifier.warm_up()
        types = {path: self._type_before_parsing(path) for path in paths}
        self._skipped |= {path: str(each) for path, each in types.items() if each in _SKIPPED}
        current = [path for path in paths if path not in self._skipped]
        batch: list[DocumentClaim] = []
        for path, parsed in parsed_document.of_files(self.checkout, current, change):
            batch += self.admit(path, parsed, types[path])
            if len(batch) > _BATCH:
                self._assess(batch)
                batch = []
        self._assess(batch)
        for path in current:
            if rules.is_rule(path) and path not in self._skipped:
                self._add_targets(path, rules.claims_of)

    def add_settings(self, path: str) -> None:
        """Check an agent's settings, which count as a document if they run a script."""
        if self._type_before_parsing(path) not in _SKIPPED:
            self.documents += bool(self._add_targets(path, scripts.claims_of))

    def admit(
        self, path: str, parsed: ParsedDocument, its_type: DocumentType | None = None
    ) -> list[DocumentClaim]:
        """Count a document as checked or as skipped, and return the claims to assess."""
        its_type, claims = its_type or DocumentType(parsed.document_type), parsed.claims
        if parsed.problem:
            kind, line, text, cause = parsed.problem
            self._findings.add(Finding(path, line, 1, kind, text, Verdict.UNCHECKED, cause))
            if kind == "unreadable":
                self._skipped[path] = kind
                return []
        if its_type in _SKIPPED:
            self._skipped[path] = str(its_type)
            return []
        self.documents += 1
        if its_type is DocumentType.DATED:
            self._dated.append(path)
            if not self._strict:  # Only its links can be broken.
                claims = [claim for claim in claims if kind_named(claim.kind).is_link]
        if self._only is not None:
            claims = [claim for claim in claims if claim.text in self._only]
        return [DocumentClaim(path, claim, its_type, parsed.verified) for claim in claims]

    def record(self, statements: Sequence[DocumentClaim], findings: Sequence[Finding]) -> None:
        """Take the verdict on each statement."""
        for statement, finding in zip(statements, findings, strict=True):
            self.examined.add(finding[:3])
            if finding.verdict is not Verdict.UNCHECKED:
                self._decided.add(finding[:3])
            elif not statement.kind.is_fallback:  # Such a word may be no claim at all.
                self._undecided.add(finding[:3])
            if finding.verdict is Verdict.BROKEN or (self._strict and finding.evidence):
                self._findings.add(finding)
                if causes.is_traced(finding) and (past := self.verifier.history):
                    cause = causes.cause_of(past, statement.document, statement.claim, finding)
                    self.causes[finding[:3]] = cause

    def keep(self, finding: Finding, cause: tuple[str, str] | None) -> None:
        """Take a finding from an earlier run."""
        self._findings.add(finding)
        self.kept.add(finding[:3])
        if cause:
            self.causes[finding[:3]] = cause

    def _type_before_parsing(self, path: str) -> DocumentType | None:
        if external_names.is_third_party(self.checkout, path):
            return DocumentType.SAMPLE
        return document_type.in_checkout(self.checkout, path)

    def _assess(self, statements: list[DocumentClaim]) -> None:
        self.record(statements, second_core.assess(self.verifier, statements, self._strict))

    def _add_targets(self, path: str, read: Callable[[Document], list[Claim]]) -> int:
        try:
            claims = read(self.checkout.document(path))
        except DocumentError as error:
            self.admit(path, parsed_document.unreadable(error))
            return 0
        statements = [DocumentClaim(path, claim) for claim in claims]
        self.record(statements, targets.assess(self.verifier, statements))
        return len(claims)


def check_documents(
    checkout: Checkout, paths: Sequence[str], strict: bool
) -> tuple[list[Finding], int]:
    """Return the findings worth listing, in order, and how many documents were checked."""
    check = DocumentCheck(checkout, strict)
    check.add_documents(paths)
    return check.findings, check.documents
