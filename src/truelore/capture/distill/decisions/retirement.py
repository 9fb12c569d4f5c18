"""Find the entries and the pending proposals whose decision record no longer stands."""

import os
from collections.abc import Callable, Iterator, Sequence

from truelore.capture.distill import maintenance
from truelore.capture.distill.decisions.sources import RecordSources
from truelore.capture.distill.knowledgebase import KnowledgeBase
from truelore.documents.decision_records.status import Status
from truelore.project import paths
from truelore.review.proposal import Proposal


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
                    reason = f"its record, {source}, is {record.status.value}"
                    yield maintenance.retirement(base.config, entry, reason)

    def affects(self, proposal: Proposal) -> bool:
        _, source, _, quote = proposal.evidence[0]
        return bool(
            self._sources.why_not_in_force(self._current_name(source), proposal.title, quote)
        )
