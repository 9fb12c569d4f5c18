"""Rank the documents that are due for review. Those with outdated references come first."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import closing
from typing import NamedTuple

from truelore.core.findings import Finding, Verdict, worst
from truelore.pulse.last_modified import Age
from truelore.pulse.target import REPOSITORY, PulseTarget
from truelore.verify import baseline
from truelore.verify.filters import document_type
from truelore.verify.filters.document_type import DocumentType

_BOILERPLATE = re.compile(r"(?i)(?:^|/)(?:code.of.conduct|licen[cs]e|notice|third.party)[^/]*$")
_WEIGHTS = {Verdict.BROKEN: 10, Verdict.CHANGED: 2, Verdict.ELSEWHERE: 1}


class StaleDocument(NamedTuple):
    file: str
    age: Age
    evidence: list[Finding]

    @property
    def weight(self) -> int:
        return sum(_WEIGHTS[each.verdict] for each in self.evidence)

    @property
    def verdict_counts(self) -> str:
        counts = Counter(each.verdict for each in self.evidence)
        return ", ".join(f"{counts[verdict]} {verdict}" for verdict in _WEIGHTS if counts[verdict])

    def as_finding(self) -> Finding:
        cause = f"last edited {self.age.days} days ago"
        if self.evidence:
            cause += f"; references: {self.verdict_counts}"
        verdict = worst(each.verdict for each in self.evidence)
        line = self.evidence[0].line if self.evidence else 1
        return Finding(self.file, line, 1, "stale", str(self.age.day), verdict, cause)


def ranked(target: PulseTarget, ages: Mapping[str, Age]) -> list[StaleDocument]:
    evidence: dict[str, list[Finding]] = defaultdict(list)
    if not target.is_vault:  # Historical documents and samples are meant to stay as they are.
        config, current = target.project.config, (None, DocumentType.CURRENT)
        ages = {p: age for p, age in ages.items() if document_type.by_path(p, config) in current}
    if ages and target.storage == REPOSITORY:
        from truelore.verify.check_documents import check_documents
        from truelore.verify.code.checkout import Checkout

        with closing(Checkout(target.project)) as checkout:
            findings = check_documents(checkout, list(ages), strict=True)[0]
        findings = [each for each in findings if each.verdict in _WEIGHTS]
        accepted = baseline.entries(os.path.join(target.project.root, baseline.DEFAULT_PATH))
        for finding in baseline.unlisted(target.project, findings, accepted):
            evidence[finding.file].append(finding)
    found = [
        StaleDocument(path, age, evidence[path])
        for path, age in ages.items()
        if target.is_vault or evidence[path] or not _BOILERPLATE.search(path)
    ]
    return sorted(found, key=lambda each: (-each.weight, each.age.edited, each.file))
