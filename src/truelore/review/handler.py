"""The interface that each kind of proposal implements.

Edits are planned when a proposal is accepted. Stored ones would go stale, as other proposals and
people change the same files.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence, Set

from truelore.core.errors import TrueloreError
from truelore.core.findings import Verdict
from truelore.review import patches
from truelore.review.changeset import Changeset
from truelore.review.patches import Patch
from truelore.review.proposal import Proposal


class Refusal(TrueloreError):
    """The action on the proposal is refused. Nothing was changed."""


class Handler(ABC):
    kind: str
    is_final = False  # Once accepted, it cannot be undone.
    is_reopened = True  # Once undone, it waits in the inbox again.

    @abstractmethod
    def describe(self, proposal: Proposal) -> str: ...

    @abstractmethod
    def apply(self, proposal: Proposal, changeset: Changeset) -> None:
        """Plan the proposal's edits on the files as they are now, or raise Refusal."""

    def as_of_now(self, proposal: Proposal) -> Proposal:
        """Return a pending proposal with the places and words that its files have now."""
        return proposal

    def is_moot(self, proposal: Proposal) -> bool:
        """Say whether the files have changed so that nothing is left to decide.

        It is then not listed, and is listed again if they change back.
        """
        return False

    def paths(self, proposal: Proposal) -> list[str]:
        """Return the files whose text it shows, besides those of its evidence.

        Only a reader with the access classes of them all sees the proposal.
        """
        return []

    def verdict(self, proposal: Proposal) -> str:
        """Return the verdict on its references to code."""
        return Verdict.UNCHECKED

    def objections(self, proposal: Proposal) -> list[str]:
        """Return why it cannot be accepted, apart from its quotes, which the service checks."""
        return []

    def fields(self, proposal: Proposal) -> dict[str, str]:
        """Return what a reviewer may edit."""
        return {}

    def choices(self, proposal: Proposal) -> dict[str, dict[str, str]]:
        """For each field that takes one of a few values, return them, each with its label."""
        return {}

    def edit(self, proposal: Proposal, fields: Mapping[str, str], changeset: Changeset) -> Proposal:
        return proposal

    def discard(self, proposal: Proposal, changeset: Changeset) -> None:
        """Plan what a rejection removes."""
        return

    def conclude(self, proposal: Proposal) -> None:
        """Run any follow-up, once the accepted edits are written and recorded."""
        return

    def undo(
        self, proposal: Proposal, made: Sequence[Patch], later: Set[str], changeset: Changeset
    ) -> None:
        """Plan to take back what accepting `made`. `later` has the files of later decisions."""
        patches.revert(made, changeset)

    def discover(self, problems: list[str]) -> list[Proposal] | None:
        """Return the pending proposals of this kind, if they are kept outside the inbox."""
        return None

    def reload(self, stored: Proposal, shown: Proposal) -> Proposal:
        """Return the proposal's latest form, given the inbox's copy and the one last shown."""
        return stored
