"""Give passages their verdicts against the reader's checkout."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from truelore.core.findings import Claim, Finding, Verdict, worst
from truelore.core.project import Project
from truelore.search.store import PROJECT, Entry

if TYPE_CHECKING:
    from truelore.verify.verifier import Verifier


class Judged(NamedTuple):
    verdict: Verdict
    findings: list[Finding]  # One for each claim, in order.


class Verdicts:
    """Loads the verifier only once a passage turns out to make a claim."""

    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def verifier(self) -> "Verifier":
        from truelore.verify.checkout import Checkout
        from truelore.verify.verifier import Verifier

        return Verifier(Checkout(self._project))

    def judge(self, passages: Sequence[tuple[Entry, Sequence[Claim]]]) -> list[Judged]:
        # Only the project's own files speak of this checkout.
        passages = [
            (entry, claims if entry.source == PROJECT else ()) for entry, claims in passages
        ]
        findings = iter(self._assess(passages) if any(claims for _, claims in passages) else ())
        grouped = [[next(findings) for _ in claims] for _, claims in passages]
        return [Judged(_verdict(group), group) for group in grouped]

    def _assess(self, passages: Sequence[tuple[Entry, Sequence[Claim]]]) -> list[Finding]:
        from truelore.verify.genre import Genre, by_path
        from truelore.verify.verifier import Statement

        statements = []
        for entry, claims in passages:
            genre = by_path(entry.path, self._project.config) or Genre(entry.genre)
            statements += [Statement(entry.path, claim, genre, entry.verified) for claim in claims]
        return self.verifier.assess(statements)

    def close(self) -> None:
        if "verifier" in self.__dict__:
            self.verifier.checkout.close()


def _verdict(findings: list[Finding]) -> Verdict:
    verdict = worst(finding.verdict for finding in findings)
    # A reference that is missing for a reason we cannot know does not "resolve".
    unknowable = any(each.verdict is Verdict.UNCHECKED and each.evidence for each in findings)
    return Verdict.UNCHECKED if verdict is Verdict.HOLDS and unknowable else verdict
