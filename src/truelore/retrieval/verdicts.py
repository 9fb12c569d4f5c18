"""Give passages their verdicts against the reader's checkout."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from truelore.core.errors import TrueloreError
from truelore.core.findings import Claim, Finding, Verdict, worst
from truelore.project.project import Project
from truelore.project.waiting_documents import WaitingDocuments
from truelore.retrieval.stores import WAITING, is_waiting
from truelore.search.store import PROJECT, DocumentEntry, Passage

if TYPE_CHECKING:
    from truelore.verify.baseline import Entry
    from truelore.verify.verifier import Verifier


class PassageVerdict(NamedTuple):
    verdict: Verdict
    findings: list[Finding]  # The evidence for a verdict other than `holds`.


UNCHECKED = PassageVerdict(Verdict.UNCHECKED, [])


class Verdicts:
    """Caches verdicts until the checkout changes, and loads the verifier only on a miss."""

    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def verifier(self) -> "Verifier":
        from truelore.verify.code.checkout import Checkout
        from truelore.verify.verifier import Verifier

        return Verifier(Checkout(self._project))

    @cached_property
    def _waiting_verifier(self) -> "Verifier":
        from truelore.retrieval.waiting_checkout import WaitingCheckout
        from truelore.verify.verifier import Verifier

        return Verifier(WaitingCheckout(self._project))

    def verifier_for(self, entry: DocumentEntry) -> "Verifier":
        """The checkout's own documents get the verdicts of `check`, whatever else is waiting."""
        return self._waiting_verifier if is_waiting(entry) else self.verifier

    @property
    def has_verified(self) -> bool:
        return "verifier" in self.__dict__

    def of_passages(
        self, passages: Sequence[tuple[DocumentEntry, Passage]]
    ) -> list[PassageVerdict]:
        cached = [self._cached(entry, passage) for entry, passage in passages]
        pending = [pair for pair, known in zip(passages, cached, strict=True) if known is None]
        groups = [(entry, passage.claims) for entry, passage in pending]
        fresh = [summarize(findings) for findings in self.assess(groups)] if groups else []
        for (entry, passage), (verdict, findings) in zip(pending, fresh, strict=True):
            plain = str(verdict), [finding.as_row() for finding in findings]
            self._project.memo.put(_key(entry, passage), plain, self._tag(entry))
        return [known or fresh.pop(0) for known in cached]

    def _tag(self, entry: DocumentEntry) -> str:
        waiting = WaitingDocuments(self._project.root).key if is_waiting(entry) else ""
        return self._project.fingerprint + waiting

    def _cached(self, entry: DocumentEntry, passage: Passage) -> PassageVerdict | None:
        if not (describes_checkout(entry.source) and passage.claims):
            return UNCHECKED
        if stored := self._project.memo.get(_key(entry, passage), self._tag(entry)):
            return PassageVerdict(Verdict(stored[0]), list(map(Finding.from_row, stored[1])))
        return None

    def assess(
        self, groups: Sequence[tuple[DocumentEntry, Sequence[Claim]]]
    ) -> list[list[Finding]]:
        """Return a finding for each claim, in the same groups."""
        from truelore.verify.filters.document_type import DocumentType, in_checkout
        from truelore.verify.verifier import DocumentClaim

        statements: dict[Verifier, list[DocumentClaim]] = {}
        for entry, claims in groups:
            verifier = self.verifier_for(entry)
            kind = in_checkout(verifier.checkout, entry.path) or DocumentType(entry.genre)
            statements.setdefault(verifier, []).extend(
                DocumentClaim(entry.path, claim, kind, entry.verified) for claim in claims
            )
        findings = {each: iter(each.assess(made)) for each, made in statements.items()}
        return [
            [self._unless_dismissed(next(findings[self.verifier_for(entry)])) for _ in claims]
            for entry, claims in groups
        ]

    @cached_property
    def _dismissed(self) -> "set[Entry]":
        from truelore.verify import baseline

        with suppress(TrueloreError):  # `check` reports a damaged baseline; reading goes on.
            return set(baseline.after_moves(self._project, baseline.dismissed(self._project.root)))
        return set()

    def _unless_dismissed(self, finding: Finding) -> Finding:
        from truelore.verify.baseline import covers, identity

        about = (entry for entry in self._dismissed if entry[:2] == identity(finding))
        if finding.evidence and any(covers(self._project, entry, finding) for entry in about):
            return Finding(*finding[:5], Verdict.UNCHECKED, "it was dismissed as a false alarm")
        return finding

    def close(self) -> None:
        for name in ("verifier", "_waiting_verifier"):
            if name in self.__dict__:
                self.__dict__[name].checkout.close()


def describes_checkout(source: str) -> bool:
    """Say whether a source's documents are about this project's code, and so get verdicts."""
    return source in (PROJECT, WAITING)


def _key(entry: DocumentEntry, passage: Passage) -> str:
    kind = "waiting verdict" if is_waiting(entry) else "verdict"
    return f"{kind} {entry.path} {passage.line} {passage.claims[0].used_at}"


def summarize(findings: list[Finding]) -> PassageVerdict:
    verdict, evidence = (
        worst(each.verdict for each in findings),
        [f for f in findings if f.evidence],
    )
    # `holds` is shown as "references resolve", so not if one is missing for an unknown reason.
    return PassageVerdict(
        Verdict.UNCHECKED if verdict is Verdict.HOLDS and evidence else verdict, evidence
    )
