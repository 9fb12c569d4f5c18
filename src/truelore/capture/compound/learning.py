"""A learning: a verified draft, where it came from, and how it relates to existing ones."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from truelore.judge import base
from truelore.judge.base import Draft

KIND = "learning"
OPEN = "_Open: the evidence does not say._"


class Action:
    CREATE = "Create"
    UPDATE = "Update"
    STRENGTHEN = "Strengthen"
    CONSOLIDATE = "Consolidate"
    LINK = "Link"
    IGNORE = "Ignore"
    NEEDS_EVIDENCE = "Needs More Evidence"


class Learning(NamedTuple):
    """Candidate files store these fields, and those of `Draft`, by name."""

    draft: Draft
    branch: str = ""
    commit: str = ""
    subsystem: str = ""
    paths: Sequence[str] = ()
    tests: Sequence[str] = ()  # Those that the work added for it.
    gone: Sequence[str] = ()  # Names that need not exist: removed by the work, or from outside.
    confidence: str = "Unknown"
    action: str = Action.CREATE  # What to do once nothing is missing.
    targets: Sequence[str] = ()  # The documents that the action changes, the main one first.
    supersedes: bool = False  # It contradicts its target.
    related: Sequence[str] = ()
    existing: Sequence[str] = ()  # Remarks on those documents, for the reviewer.
    references: Sequence[str] = ()  # References to code that were confirmed.
    limitations: Sequence[str] = ()
    deferred: Sequence[str] = ()

    @property
    def is_bug(self) -> bool:
        return self.draft.problem_type in base.BUG_TRACK

    @property
    def missing(self) -> list[str]:
        """Return the required fields that are still open."""
        needed = ("root_cause", "symptoms", "resolution_type") if self.is_bug else ("applies_when",)
        return [name for name in (*needed, "title", "solution") if not getattr(self.draft, name)]

    @property
    def recommended(self) -> str:
        return Action.NEEDS_EVIDENCE if self.missing else self.action

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"draft": self.draft._asdict()}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Learning":
        return cls(**{**fields, "draft": Draft(**fields["draft"])})


def statements(draft: Draft) -> list[str]:
    """Return all that a draft asserts about the project as it is."""
    told = (draft.title, draft.insight, draft.problem, *draft.symptoms, draft.root_cause)
    advised = (draft.solution, draft.why, draft.guidance, draft.verification, *draft.applies_when)
    defined = (concept["definition"] for concept in draft.concepts)
    return list(dict.fromkeys(filter(None, (*told, *advised, *defined))))
