"""Claims, verdicts and findings: the types that every stage shares."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any, NamedTuple


class Verdict(StrEnum):
    """Ordered from worst to least informative; a passage takes the first that any claim has."""

    BROKEN = "broken"
    ELSEWHERE = "elsewhere"
    CHANGED = "changed"
    UNRESOLVED = "unresolved"
    HOLDS = "holds"
    UNCHECKED = "unchecked"


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    present = set(verdicts)
    return next((verdict for verdict in Verdict if verdict in present), Verdict.UNCHECKED)


class Claim(NamedTuple):
    """Something a document says that a checkout can confirm. It depends on the document alone."""

    kind: str  # A name from `verify/kinds/registry.py`.
    text: str  # As written.
    name: str  # What to look up.
    line: int
    column: int
    start: int  # Offset of `text` in the document.
    used_at: int  # Differs from `start` for a reference-style link.
    detail: str = ""  # A command's runner, a dependency's version, a route's method, a link's form.
    folder: str = ""  # Where an earlier `cd` puts a command or path, or an import's module.
    weak: bool = False  # It may be an ordinary word, so only history can make it a claim.
    block: str = ""  # The paragraph, row or line of code around it.
    at: int = 0  # Where it stands in `block`.
    lead: str = ""  # The text that introduces the list, table or code block.
    headings: str = ""


class Commit(NamedTuple):
    id: str
    date: str
    subject: str

    def __str__(self) -> str:
        return f'{self.id[:7]} ({self.date}, "{self.subject}")'


class Finding(NamedTuple):
    file: str
    line: int
    column: int
    kind: str
    text: str
    verdict: Verdict
    evidence: str
    suggestion: str | None = None  # What `text` should probably be.
    commit: str | None = None  # The commit that broke it.
    fixable: bool = False  # The suggestion is certain, so `--fix` applies it.

    @property
    def is_about_the_file(self) -> bool:
        """It reports a file that could not be read in full, not a claim."""
        return self.kind in ("front-matter", "unreadable")

    def as_row(self) -> tuple[Any, ...]:
        """Return plain values, for a cache."""
        return (*self[:5], str(self.verdict), *self[6:])

    @classmethod
    def from_row(cls, row: tuple[Any, ...]) -> "Finding":
        return cls._make((*row[:5], Verdict(row[5]), *row[6:]))

    def as_json(self) -> dict[str, Any]:
        return self._asdict()
