"""Find the entries and the pending proposals whose decision record no longer stands."""

import os
from collections.abc import Callable, Iterator, Sequence

from truelore.capture.distill import maintenance
from truelore.capture.distill.decisions.sources import RecordSources
from truelore.capture.distill.entries import KnowledgeEntry
from truelore.capture.distill.handler import RETIRED
from truelore.capture.distill.knowledgebase import KnowledgeBase
from truelore.documents.decision_records.status import Status
from truelore.project import paths
from truelore.review.proposal import Proposal

OF_RECORD = "its record,"


class Retirements:
    def __init__(
        self,
        root: str,
        sources: RecordSources,
        notes: Sequence[str],
        may_read: Callable[[str], bool],
    ) -> None:
        self._root, self._sources, self._notes, self._may_read = root, sources, notes, may_read

    def _current_name(self, source: str) -> str:
        """A record may have moved, as to a folder of superseded ones."""
        if os.path.exists(paths.path_of(self._root, source)):
            return source
        moved = [name for name in self._notes if os.path.basename(name) == os.path.basename(source)]
        return moved[0] if len(moved) == 1 else source

    def of_entries(self, base: KnowledgeBase) -> Iterator[Proposal]:
        for entry in base.entries:
            if entry.source and self._may_read(source := self._current_name(entry.source)):
                record = self._sources.behind(source, entry.text)
                if record and record.status is Status.RETIRED:
                    line, said = self._sources.standing(source, record)
                    reason = f"{OF_RECORD} {source}, {said}"
                    yield maintenance.retirement(base.config, entry, reason, (source, line))

    def why_withdrawn(self, proposal: Proposal) -> str | None:
        _, source, _, quote = proposal.evidence[0]
        return self._sources.why_not_in_force(self._current_name(source), proposal.title, quote)


def left_with_its_record(archived: KnowledgeEntry) -> bool:
    """In the archive, an entry's category is the heading that says why it is there."""
    return archived.category.startswith(f"{RETIRED}: {OF_RECORD}")
