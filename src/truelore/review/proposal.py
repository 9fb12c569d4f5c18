"""The record of a proposed change, with the evidence for it."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from truelore.system.cache import digest

_ID = re.compile(r"[0-9a-f]{12}")


class Evidence(NamedTuple):
    # "note", "file", "memory", "commit", "transcript", "person"; or a whole line of "code", which
    # may be "removed"
    kind: str
    source: str  # A file's name or a commit's id.
    line: int
    quote: str


class Proposal(NamedTuple):
    id: str  # Derived from content, so the same proposal has the same id in every clone.
    kind: str  # Chooses its `Handler`.
    action: str
    title: str
    judge: str
    evidence: Sequence[Evidence]
    details: Mapping[str, Any]  # Specific to its kind.
    remarks: Sequence[str] = ()  # What the reviewer should know.
    score: float = 0.0
    is_personal: bool = False  # It changes files outside the project.

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"evidence": [each._asdict() for each in self.evidence]}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Proposal":
        """Raise ValueError, TypeError or KeyError if the fields are not a proposal's."""
        evidence = [Evidence(**each) for each in fields["evidence"]]
        proposal = cls(**{**fields, "evidence": evidence})
        texts = [*proposal[:5], *proposal.remarks, *(each.quote for each in evidence)]
        if not (all(isinstance(text, str) for text in texts) and _ID.fullmatch(proposal.id)):
            raise ValueError("a field has the wrong type")
        return proposal._replace(score=float(proposal.score), details=dict(proposal.details))


def content_id(*parts: str) -> str:
    return digest(os.fsencode("\0".join(parts)))[:12]
