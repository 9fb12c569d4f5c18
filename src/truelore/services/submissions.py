"""The input and the result of `propose`, apart from its slow imports."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from truelore.core.errors import DocumentError
from truelore.judge import agent
from truelore.judge.schemas import Schema
from truelore.project import distill_config
from truelore.project.distill_config import DistillConfig
from truelore.project.project import Project

_TEXT = {"type": "string"}
_SIDE = {
    "type": "object",
    "properties": {"file": _TEXT, "quote": _TEXT},
    "required": ["file", "quote"],
}
CONFLICT_SCHEMA = {"type": "object", "properties": {"a": _SIDE, "b": _SIDE}, "required": ["a", "b"]}


class Proposed(NamedTuple):
    id: str
    kind: str
    action: str
    title: str
    open: list[str]  # Required fields that the evidence did not support.


class Outcome(NamedTuple):
    proposals: list[Proposed]  # What waits for review now.
    refused: list[str]  # What failed verification, and why.
    notes: list[str]  # What was left out or cut, and why.


class Submission(NamedTuple):
    learning: Mapping[str, Any] | None = None
    facts: Sequence[Mapping[str, Any]] = ()
    conflicts: Sequence[Mapping[str, Any]] = ()
    note: str = ""
    since: str | None = None
    dry_run: bool = False


def fact_schema(project: Project) -> Schema:
    try:
        config = distill_config.load(project.root) or DistillConfig()
    except DocumentError:
        config = DistillConfig()  # Proposing a fact reports it; the other tools must keep working.
    return agent.insight_schema(config.categories)
