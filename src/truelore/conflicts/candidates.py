"""The conflicts that rules can be sure of: one sentence, one subject, and one difference."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from truelore.conflicts import scope, wording
from truelore.conflicts.postings import Postings
from truelore.conflicts.statements import Statement
from truelore.text import words

RULES = "rules"
_MIN_NEARNESS = 0.5
_TWIN_NEARNESS = 0.85  # Two sentences this near may come from one template.


class Conflict(NamedTuple):
    a: Statement
    b: Statement
    score: float
    kind: str
    judge: str = RULES
    why: str = ""  # A language model's reason.

    @property
    def key(self) -> tuple[str, ...]:
        """The same two statements are one conflict, wherever they appear."""
        return tuple(sorted(words.normal(each.text) for each in (self.a, self.b)))


def conflict(first: Statement, second: Statement, twins: int = 0) -> Conflict | None:
    first, second = sorted((first, second))
    if words.normal(first.prose) == words.normal(second.prose):
        return None
    if scope.depends_on_context(first) or scope.depends_on_context(second):
        return None
    dispute = wording.dispute(first.prose, second.prose)
    if not dispute or scope.differ(first, second, dispute, twins):
        return None
    return Conflict(first, second, round(0.5 + 0.4 * dispute.diff.similarity, 3), dispute.kind)


def with_others(own: Sequence[Statement], postings: Postings) -> list[Conflict]:
    """Compare one document's statements with those of all the others."""
    near = [
        (ours, *theirs)
        for position, ours in enumerate(own)
        for theirs in postings.partners(ours, position, _MIN_NEARNESS)
    ]
    twins = {(a.quote, b.file) for a, b, share in near if share >= _TWIN_NEARNESS}
    twins_in = Counter(file for _, file in twins)
    return list(filter(None, (conflict(a, b, twins_in[b.file]) for a, b, _ in near)))


def alike(
    ours: Sequence[Statement], theirs: Sequence[Statement]
) -> list[tuple[Statement, Statement]]:
    return [(a, b) for a in ours for b in theirs if words.overlap(a.prose, b.prose) >= 0.6]


def clear_between(ours: Sequence[Statement], theirs: Sequence[Statement]) -> list[Conflict]:
    """Compare two short texts."""
    return list(filter(None, (conflict(*pair) for pair in alike(ours, theirs))))
