"""Give passages their verdicts against the reader's checkout."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from truelore.core.findings import Claim, Finding, Verdict, worst
from truelore.project.project import Project
from truelore.search.store import PROJECT, Entry, Passage

if TYPE_CHECKING:
    from truelore.verify.verifier import Verifier


class Judged(NamedTuple):
    verdict: Verdict
    findings: list[Finding]  # What stands behind a verdict other than `holds`.


UNCHECKED = Judged(Verdict.UNCHECKED, [])


class Verdicts:
    """Reuses a verdict until the checkout changes, and loads the verifier only then."""

    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def verifier(self) -> "Verifier":
        from truelore.verify.code.checkout import Checkout
        from truelore.verify.verifier import Verifier

        return Verifier(Checkout(self._project))

    @property
    def had_work(self) -> bool:
        return "verifier" in self.__dict__

    def of_passages(self, passages: Sequence[tuple[Entry, Passage]]) -> list[Judged]:
        known = [self._recall(entry, passage) for entry, passage in passages]
        pending = [pair for pair, judged in zip(passages, known, strict=True) if judged is None]
        assessed = (
            self.assess([(entry, passage.claims) for entry, passage in pending]) if pending else []
        )
        for (entry, passage), findings in zip(pending, assessed, strict=True):
            verdict, noted = summarize(findings)
            plain = str(verdict), [finding.as_row() for finding in noted]
            self._project.memo.put(_key(entry, passage), plain, self._project.fingerprint)
        fresh = map(summarize, assessed)
        return [judged or next(fresh) for judged in known]

    def _recall(self, entry: Entry, passage: Passage) -> Judged | None:
        if (
            entry.source != PROJECT or not passage.claims
        ):  # Only its own files speak of this checkout.
            return UNCHECKED
        stored = self._project.memo.get(_key(entry, passage), self._project.fingerprint)
        return (
            Judged(Verdict(stored[0]), list(map(Finding.from_row, stored[1]))) if stored else None
        )

    def assess(self, groups: Sequence[tuple[Entry, Sequence[Claim]]]) -> list[list[Finding]]:
        """Return a finding for each claim, in the same groups."""
        from truelore.verify.filters.document_type import DocumentType, by_path
        from truelore.verify.verifier import Statement

        statements = []
        for entry, claims in groups:
            genre = by_path(entry.path, self._project.config) or DocumentType(entry.genre)
            statements += [Statement(entry.path, claim, genre, entry.verified) for claim in claims]
        findings = iter(self.verifier.assess(statements))
        return [[next(findings) for _ in claims] for _, claims in groups]

    def close(self) -> None:
        if self.had_work:
            self.verifier.checkout.close()


def _key(entry: Entry, passage: Passage) -> str:
    return f"verdict {entry.path} {passage.line} {passage.claims[0].used_at}"


def summarize(findings: list[Finding]) -> Judged:
    verdict, noted = worst(each.verdict for each in findings), [f for f in findings if f.evidence]
    # A reference that is missing, for a reason we cannot know, does not "resolve".
    return Judged(Verdict.UNCHECKED if verdict is Verdict.HOLDS and noted else verdict, noted)
