"""What a reader may see of text that does not come through search: findings, quotes and diffs."""

from collections.abc import Callable
from functools import cached_property

from truelore.project import source_registry, tombstones
from truelore.project.project import Project
from truelore.project.tombstones import Tombstones
from truelore.review.proposal import Proposal
from truelore.search.store import View
from truelore.services.check import hidden_from
from truelore.text import secrets


class Redactor:
    def __init__(self, project: Project, view: View) -> None:
        self.project, self.view = project, view

    @cached_property
    def is_whole(self) -> bool:
        """Whether the reader has the access class of every source."""
        return all(
            s.access in self.view.access for s in source_registry.load(self.project.root).values()
        )

    @cached_property
    def _is_hidden(self) -> Callable[[str], bool]:
        return hidden_from(self.project, self.view)

    @cached_property
    def _retracted(self) -> Tombstones:
        return tombstones.load(self.project)

    def reaches(self, path: str) -> bool:
        """Say whether the reader has the access class of one of the project's files."""
        return not self._is_hidden(path)

    def may_review(self, proposal: Proposal) -> bool:
        return all(self.reaches(each.source) for each in proposal.evidence)

    def text(self, text: str) -> str:
        """Return `text` without secrets and what is retracted. Lines keep their numbers."""
        return secrets.redact(self._retracted.cleared(text))
