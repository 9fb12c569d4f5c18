"""How many more entries the knowledge base can take, counting those that wait in the inbox."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from truelore.capture.distill.knowledgebase import KnowledgeBase
from truelore.judge.local import features
from truelore.review.proposal import Proposal


class Applicant(NamedTuple):
    """What is kept of a line that was held back: enough to tell when its turn has come."""

    category: str
    score: float
    is_decision: bool


class Place(NamedTuple):
    category: str
    pushes_out: str = ""  # The label of the entry that would move to the archive.

    def given_to(self, proposal: Proposal) -> Proposal:
        remarks = list(proposal.remarks)
        if self.pushes_out:
            remarks.append(
                f"{self.category} is full, so '{self.pushes_out}' would move to the archive"
            )
        details = {**proposal.details, "category": self.category}
        return proposal._replace(details=details, remarks=remarks)


class Room:
    def __init__(self, base: KnowledgeBase, waiting: Iterable[str]) -> None:
        """`waiting` has the category of each pending proposal that would add an entry."""
        self._base, self._waiting = base, Counter(waiting)

    def take_free(self, category: str) -> bool:
        taken = len(self._base.in_category(category)) + self._waiting[category]
        is_free = taken < self._base.config.max_items_per_category
        self._waiting[category] += is_free
        return is_free

    def release(self, category: str) -> None:
        self._waiting[category] -= 1

    def for_update(self, proposal: Proposal) -> Proposal:
        """An entry moves to the category that its update names only if there is room."""
        old, wanted = self._base.find(proposal.details["replaces"]), proposal.details["category"]
        if not old or old.category == wanted or self.take_free(wanted):
            return proposal
        return Place(old.category).given_to(proposal)

    def take(self, applicant: Applicant, is_new: bool) -> Place | None:
        """Reserve a place, or return None. Offer the strongest applicants first.

        A full category is offered one exchange at a time, for its weakest entry: by a stronger
        line, or by any from a new note. So old entries cannot keep new knowledge out.
        """
        config, category = self._base.config, applicant.category
        fitting = [category]
        if applicant.is_decision:  # A custom category is too narrow to take whatever is left.
            fitting += [each for each in config.categories if each in features.CATEGORIES]
        for each in fitting:
            if self.take_free(each):
                return Place(each)
        found = [entry for entry in self._base.in_category(category) if not entry.is_by_hand]
        weakest = min(found, key=lambda entry: (entry.impact, -entry.start), default=None)
        if not weakest or self._waiting[category]:
            return None
        if not is_new and round(applicant.score, 2) <= weakest.impact:
            return None
        self._waiting[category] += 1
        return Place(category, weakest.label)
