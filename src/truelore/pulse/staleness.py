"""The documents that are due for review: those that the code has left behind come first."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from typing import NamedTuple

from truelore.core.findings import Finding, Verdict, worst
from truelore.pulse.last_modified import Age
from truelore.pulse.target import REPOSITORY, PulseTarget
from truelore.verify.filters import document_type

_BOILERPLATE = re.compile(r"(?i)(?:^|/)(?:code.of.conduct|licen[cs]e|notice|third.party)[^/]*$")
_WEIGHTS = {Verdict.BROKEN: 10, Verdict.CHANGED: 2, Verdict.ELSEWHERE: 1}


class Stale(NamedTuple):
    file: str
    age: Age
    evidence: list[Finding]

    @property
    def why(self) -> str:
        counts = {
            verdict: sum(each.verdict is verdict for each in self.evidence) for verdict in _WEIGHTS
        }
        return ", ".join(f"{count} {verdict}" for verdict, count in counts.items() if count)

    def as_finding(self) -> Finding:
        cause = f"last edited {self.age.days} days ago" + f"; references: {self.why}" * bool(
            self.why
        )
        verdict = worst(each.verdict for each in self.evidence)
        line = self.evidence[0].line if self.evidence else 1
        return Finding(self.file, line, 1, "stale", str(self.age.day), verdict, cause)


def ranked(garden: PulseTarget, ages: Mapping[str, Age]) -> list[Stale]:
    evidence: dict[str, list[Finding]] = defaultdict(list)
    if not garden.is_vault:  # A record or a sample is meant to stay as it is.
        config = garden.project.config
        ages = {
            p: a
            for p, a in ages.items()
            if document_type.by_path(p, config) in (None, document_type.DocumentType.LIVING)
        }
    if ages and garden.storage == REPOSITORY:
        from truelore.verify.check import survey
        from truelore.verify.code.checkout import Checkout

        with closing(Checkout(garden.project)) as checkout:
            for finding in survey(checkout, list(ages), strict=True)[0]:
                if finding.verdict in _WEIGHTS:
                    evidence[finding.file].append(finding)
    found = [
        Stale(path, age, evidence[path])
        for path, age in ages.items()
        if garden.is_vault or evidence[path] or not _BOILERPLATE.search(path)
    ]
    return sorted(
        found, key=lambda s: (-sum(_WEIGHTS[f.verdict] for f in s.evidence), s.age.edited, s.file)
    )
