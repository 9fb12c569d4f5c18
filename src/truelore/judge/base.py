"""The `Judge` interface, and the data that goes in and out of it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from truelore.core.errors import TrueloreError
from truelore.documents.document import Document

TYPES = ("Solution", "Lesson", "Decision", "Constraint", "Workflow", "Architecture", "History")
HOLDS, UNSURE, FALSE = "holds", "unsure", "false"  # The verdicts of an audit.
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
    """The judge gave no usable answer. The next run asks the same question again."""


class JudgeUnavailable(JudgeError):
    """The judge cannot answer any more questions in this run."""


class Unanswered(JudgeError):
    """The question went to a file of tasks, or a file of answers has none for it. It stays open."""


class Insight(NamedTuple):
    """A line of knowledge that a judge found in a note. None of it is trusted until verified."""

    quote: str
    text: str
    category: str
    key: str = ""
    line: int = 0  # A hint, for a quote that occurs twice.
    score: float = 0.5


class Excerpt(NamedTuple):
    """One piece of the evidence about finished work."""

    kind: str  # "commit", "description" of a pull request, "person", "transcript" or "memory"
    source: str  # A commit id or a path.
    text: str
    line: int = 1  # Where the text starts in its source.
    paths: Sequence[str] = ()  # The files that this piece of work changed,
    tests: Sequence[str] = ()  # and the tests among them.

    @property
    def is_first_hand(self) -> bool:
        """Say whether the work's author wrote it about this work."""
        return self.kind in ("commit", "description", "person")

    @property
    def subject(self) -> str:
        """The first line of a commit's message or a description. It may be empty."""
        return self.text.partition("\n")[0] if self.kind in ("commit", "description") else ""

    @property
    def body(self) -> str:
        return self.text[len(self.subject) :].strip()


class Work(NamedTuple):
    passages: Sequence[Excerpt]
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
    quotes: Sequence[str] = ()  # Verbatim text from the evidence that supports the other fields.


class Drafts(NamedTuple):
    ranked: Sequence[Draft]  # The strongest first.
    reason: str = ""  # Why there is none.
    undecided: Sequence[str] = ()  # The titles of work that may hold one, for another judge.


class CitedSentence(NamedTuple):
    """A sentence of a generated answer. None of it is trusted until verified."""

    passage: int  # Counted from 1.
    quote: str
    text: str


class Judge(Protocol):
    name: str
    # A language model elsewhere: slow, but it reads any language and has general knowledge.
    is_remote: bool

    @property
    def limits(self) -> list[str]:
        """What this judge could not do in this run, for the report."""

    def may_read(self, path: str, access: str = ...) -> bool:
        """Say whether it may be shown a file, which a release or server holds under `access`."""

    def extract(
        self, note: Document, categories: Sequence[str], language: str
    ) -> Sequence[Insight]:
        """Return a note's lasting knowledge: what a model could not know, or read from the code."""

    def draft(self, work: Work) -> Drafts:
        """Return the learnings in finished work that are worth keeping."""

    def answer(self, question: str, passages: Sequence[str]) -> Sequence[CitedSentence] | None:
        """Return [] if the passages lack the answer, or None to have the caller quote them."""
