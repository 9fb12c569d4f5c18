"""The one interface that every source of judgement answers to."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from truelore.core.errors import TrueloreError
from truelore.documents.document import Document

TYPES = ("Solution", "Lesson", "Decision", "Constraint", "Workflow", "Architecture", "History")
VALUES = ("High", "Medium", "Low", "None")
BUG_TRACK = """
    build_error test_failure runtime_error performance_issue integration_issue security_issue ui_bug
    logic_error database_issue
    """.split()
KNOWLEDGE_TRACK = """
    best_practice convention tooling_decision workflow_issue developer_experience
    architecture_pattern documentation_gap design_pattern
    """.split()
RESOLUTIONS = """
    code_fix migration config_change test_fix dependency_update environment_setup
    workflow_improvement documentation_update tooling_addition seed_data_update
    """.split()


class JudgeError(TrueloreError):
    """The judge gave no usable answer this time. What it was asked is asked again next run."""


class JudgeUnavailable(JudgeError):
    """Asking again in this run is of no use."""


class Insight(NamedTuple):
    """A line of knowledge that a judge found in a note. None of it is trusted until verified."""

    quote: str
    text: str
    category: str
    key: str = ""
    line: int = 0  # A hint, for a quote that occurs twice.
    score: float = 0.5


class Passage(NamedTuple):
    """One piece of the evidence about finished work."""

    kind: str  # "commit", "person", "transcript", "memory" or "file"
    source: str  # A commit id or a path.
    text: str
    line: int = 1  # Where the text starts in its source.
    paths: Sequence[str] = ()  # The files that this piece of work changed,
    tests: Sequence[str] = ()  # and the tests among them.


class Work(NamedTuple):
    passages: Sequence[Passage]
    paths: Sequence[str]
    tests: Sequence[str]
    diff: str


class Draft(NamedTuple):
    """One learning. An empty field is one that the evidence does not give."""

    title: str = ""
    insight: str = ""
    type: str = "Solution"
    problem_type: str = ""
    problem: str = ""
    symptoms: Sequence[str] = ()
    root_cause: str = ""
    solution: str = ""
    resolution_type: str = ""
    applies_when: Sequence[str] = ()
    rejected: Sequence[Mapping[str, str]] = ()  # Each has `approach`, `reason` and `replacement`.
    why: str = ""
    guidance: str = ""
    verification: str = ""
    concepts: Sequence[Mapping[str, str]] = ()  # Each has `term` and `definition`.
    value: str = "Medium"
    quotes: Sequence[str] = ()  # The evidence's own words, on which all of the above rests.


class Drafts(NamedTuple):
    ranked: Sequence[Draft]  # The strongest first.
    reason: str = ""  # Why there is none.


class Comparison(NamedTuple):
    probability: float  # That two statements on one subject contradict.
    mutual: float  # That each rules out the other, which unrelated statements seldom seem to.


class Abilities(NamedTuple):
    """What a caller may expect of a judge. The defaults are those of rules alone."""

    compares: bool = False
    any_language: bool = False  # Otherwise it compares only English.
    knows_the_world: bool = False  # It can weigh headings, and tell which names exclude each other.
    is_remote: bool = False  # Then it is slow, needs no local model, and the rules check it.
    pairs_at_once: int = 32  # How many comparisons to ask for between two saves.


class Cited(NamedTuple):
    """A sentence of an answer. None of it is trusted until verified."""

    passage: int  # Counted from 1.
    quote: str
    text: str


class Judge(Protocol):
    name: str

    @property
    def abilities(self) -> Abilities: ...

    @property
    def limits(self) -> list[str]:
        """What this judge could not do in this run, for the report."""

    def extract(
        self, note: Document, categories: Sequence[str], language: str
    ) -> Sequence[Insight]:
        """Return what in a note passes both litmus tests and fits no anti-pattern."""

    def draft(self, work: Work) -> Drafts:
        """Return the learnings in finished work that clear the durable bar."""

    def compare(self, pairs: Sequence[tuple[str, str]]) -> Sequence[Comparison] | None:
        """Say whether each pair contradicts. None leaves that to rules alone."""

    def answer(self, question: str, passages: Sequence[str]) -> Sequence[Cited] | None:
        """Return no sentence if the passages lack the answer. None leaves it to quotation."""
