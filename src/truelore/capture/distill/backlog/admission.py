"""Let through the proposals that there is room for, and remember the rest for a later run."""

from collections.abc import Iterable, Mapping, Sequence

from truelore.capture.distill.backlog.read_log import ReadLog
from truelore.capture.distill.backlog.room import Applicant, Place, Room
from truelore.capture.distill.handler import ADD
from truelore.review.proposal import Proposal

Fit = Mapping[str, float]  # How well each category that may take a decision suits it.


class Backlog:
    """It keeps no text. A note is read again when a line that was held back would get a place."""

    def __init__(self, log: ReadLog, names: Iterable[str]) -> None:
        self._log = log
        self._held = {name: held for name in names if (held := log.held_back(name))}
        self._old: set[str] = set()  # The notes that an earlier run read as they are now.

    def __len__(self) -> int:
        return sum(map(len, self._held.values()))

    def due(self, room: Room) -> set[str]:
        """Return the notes whose turn has come."""
        held = [(each, name) for name, applicants in self._held.items() for each in applicants]
        best_first = sorted(held, key=lambda pair: -pair[0].score)
        return {name for each, name in best_first if room.take(each, is_new=False)}

    def was_read(self, name: str, data: bytes) -> bool:
        if self._log.has_read(name, data):
            self._old.add(name)
        return name in self._old

    def admit(
        self, proposals: Sequence[Proposal], decisions: Mapping[str, Fit], room: Room
    ) -> list[Proposal]:
        """`proposals` come best first, and `decisions` holds those from records, by text."""
        admitted: list[Proposal] = []
        left_out, movable = set(), []
        for proposal in sorted(proposals, key=lambda each: each.action != ADD):
            note, details = proposal.evidence[0].source, proposal.details
            applicant = Applicant(details["category"], proposal.score, proposal.title in decisions)
            if proposal.action == ADD:
                place = room.take(applicant, is_new=note not in self._old)
                placed = place.given_to(proposal) if place else None
                if place and applicant.is_decision and not place.pushes_out:
                    movable.append(len(admitted))
            else:  # It takes the place of another, and so shares that one's fate.
                placed = None if details["replaces"] in left_out else room.for_update(proposal)
            if placed:
                admitted.append(placed)
            else:
                left_out.add(proposal.title)
                self._held.setdefault(note, []).append(applicant)
        _rearrange(admitted, movable, decisions, room)
        return admitted

    def reopen(self, names: Iterable[str]) -> None:
        """Forget what was held back from notes that have just been read again."""
        for name in names:
            self._held.pop(name, None)

    def mark_read(self, name: str, data: bytes) -> None:
        self._log.mark_read(name, data, self._held.get(name, []))


def _rearrange(
    admitted: list[Proposal], movable: Sequence[int], decisions: Mapping[str, Fit], room: Room
) -> None:
    """Rank says who gets in. Which place a decision gets goes by how well it suits it."""
    for index in movable:
        room.release(admitted[index].details["category"])
    pairs = sorted(
        (-fit, index, category)
        for index in movable
        for category, fit in decisions[admitted[index].title].items()
    )
    unplaced = set(movable)
    for _, index, category in pairs:
        if index in unplaced and room.take_free(category):
            unplaced.remove(index)
            admitted[index] = Place(category).given_to(admitted[index])
