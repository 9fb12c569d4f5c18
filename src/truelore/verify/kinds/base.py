"""The questions that the verifier asks about every kind of claim."""

from abc import ABC, abstractmethod
from enum import Enum, auto
from typing import NamedTuple

from truelore.core.findings import Claim
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.tree import Tree
from truelore.verify.filters.sentence_context import Wording
from truelore.verify.history.history import History
from truelore.verify.history.word_search import Scope


class Status(Enum):
    FOUND = auto()
    LOOSE = auto()  # Something answers to the name, but the thing that was meant may be gone.
    MISSING = auto()
    UNKNOWN = auto()


class Resolution(NamedTuple):
    status: Status
    place: str = ""  # The file or folder that answers it, or where it should be.


MISSING = Resolution(Status.MISSING)
UNKNOWN = Resolution(Status.UNKNOWN)


class Proof(NamedTuple):
    """Evidence that a claim was about this project, and true."""

    place: str
    kind: str  # May differ from the claim's: a word can turn out to be a config key.
    whole_file: bool = False  # The claim is about `place` itself, not about something in it.


class Removal(NamedTuple):
    proof: Proof  # Where the thing last was.
    step: int


class Rename(NamedTuple):
    change: str  # For people to read.
    text: str  # What the claim's text should become.
    certain: bool


class StaticError(NamedTuple):
    evidence: str
    suggestion: str | None = None


class Kind(ABC):
    @abstractmethod
    def resolve(self, tree: Tree, document: str, claim: Claim) -> Resolution:
        """Look the claim up generously: any reading under which it holds will do."""

    @abstractmethod
    def prove(self, tree: Tree, document: str, claim: Claim) -> Proof | None:
        """Look the claim up strictly: a coincidence will not do."""

    def may_have_held(self, history: History, document: str, claim: Claim, now: Resolution) -> bool:
        """Rule a claim out cheaply, before any old file is read."""
        return True

    def word(self, claim: Claim) -> tuple[str, Scope] | None:
        """Return the word for which `prove` asks a past tree's files, and which files matter."""
        return None

    def is_excused(
        self, history: History, document: str, claim: Claim, wording: Wording, loss: Removal
    ) -> bool:
        """Say whether the text may be right, although the thing was here once and is gone."""
        return False

    def is_displaced(
        self, history: History, document: str, claim: Claim, loss: Removal, now: Resolution
    ) -> bool:
        """Say whether what now answers loosely to the claim will not do for what was lost."""
        return True

    def successor(
        self, history: History, document: str, claim: Claim, loss: Removal
    ) -> Rename | None:
        """Return the new name, if the thing was renamed."""
        return None

    def mistake(
        self, checkout: Checkout, document: str, claim: Claim, wording: Wording
    ) -> StaticError | None:
        """Say why a missing claim can only be an error, whatever its history."""
        return None

    def places(self, document: str, claim: Claim) -> list[str]:
        """Return where a missing file would be, to ask whether git ignores it there."""
        return []
