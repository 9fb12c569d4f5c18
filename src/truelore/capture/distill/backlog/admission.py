"""Let through the proposals that there is room for, and remember the rest for a later run."""

from collections.abc import Collection, Iterable, Sequence

from truelore.capture.distill.backlog.read_log import ReadLog
from truelore.capture.distill.backlog.room import Applicant, Room
from truelore.capture.distill.handler import ADD
from truelore.review.proposal import Proposal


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
        self, proposals: Sequence[Proposal], decisions: Collection[str], room: Room
    ) -> list[Proposal]:
        """`proposals` come best first, and `decisions` are the texts of those from records."""
        admitted, left_out = [], set()
        for proposal in sorted(proposals, key=lambda each: each.action != ADD):
            note, details = proposal.evidence[0].source, proposal.details
            applicant = Applicant(details["category"], proposal.score, proposal.title in decisions)
            if proposal.action == ADD:
                place = room.take(applicant, is_new=note not in self._old)
                placed = place.given_to(proposal) if place else None
            else:  # It takes the place of another, and so shares that one's fate.
                placed = None if details["replaces"] in left_out else proposal
            if placed:
                admitted.append(placed)
            else:
                left_out.add(proposal.title)
                self._held.setdefault(note, []).append(applicant)
        return admitted

    def reopen(self, names: Iterable[str]) -> None:
        """Forget what was held back from notes that have just been read again."""
        for name in names:
            self._held.pop(name, None)

    def mark_read(self, name: str, data: bytes) -> None:
        self._log.mark_read(name, data, self._held.get(name, []))
