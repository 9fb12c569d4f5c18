"""What the kinds of claim find out, and what findings are written from."""

from typing import NamedTuple

UNCOMMITTED = "the working tree (not committed)"
NEVER_FOUND = "not found, with no sign that it was here when this was written"


class Proof(NamedTuple):
    """Evidence that a claim was about this project, and true."""

    place: str
    kind: str  # May differ from the claim's: a word can turn out to be a config key.
    whole_file: bool = False  # The claim is about `place` itself, not about something in it.
    can_move: bool = True  # The claim would still hold if the thing moved to another file.
    support: tuple[str, ...] = ()  # The other files that the proof needs, then and now.
    change: str = ""  # What to say happened, if "removed" would not be true.


class Removal(NamedTuple):
    proof: Proof  # Where the thing last was.
    step: int


class Rename(NamedTuple):
    change: str  # For people to read.
    text: str  # What the claim's text should become.
    certain: bool


class StaticError(NamedTuple):
    """An error that shows without any history, such as a dead link."""

    evidence: str
    suggestion: str | None = None
    kind: str = ""  # The finding's kind, if it is not the claim's.
