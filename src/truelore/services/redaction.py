"""Access checks and redaction for text that bypasses search: findings, quotes and diffs."""

from functools import cached_property

from truelore.project import source_registry, tombstones
from truelore.project.project import Project
from truelore.project.source_registry import Source
from truelore.project.tombstones import Tombstones
from truelore.review.proposal import Proposal
from truelore.search.store import View
from truelore.text import secrets


class Redactor:
    def __init__(self, project: Project, view: View) -> None:
        self.project, self.view = project, view

    @cached_property
    def _forbidden(self) -> list[Source]:
        sources = source_registry.load(self.project.root).values()
        return [source for source in sources if source.access not in self.view.access]

    @cached_property
    def _forbidden_prefixes(self) -> tuple[str, ...]:
        sources = self._forbidden
        prefixes = [s.location.rpartition("/")[0] + "/" for s in sources if s.kind == "sitemap"]
        prefixes += [s.display_path("") or s.location for s in sources if not s.is_in_project]
        return tuple(prefixes)

    @cached_property
    def _retracted(self) -> Tombstones:
        return tombstones.load(self.project)

    @property
    def may_read_all(self) -> bool:
        """Whether the reader has the access class of every source."""
        return not self._forbidden

    def may_read(self, path: str) -> bool:
        """Return whether the reader has the access class of the document at `path`."""
        if path.startswith(self._forbidden_prefixes):
            return False
        return not any(source.contains(path) for source in self._forbidden)

    def may_review(self, proposal: Proposal) -> bool:
        return all(self.may_read(each.source) for each in proposal.evidence)

    def text(self, text: str) -> str:
        """Return `text` without secrets and retracted sentences. Lines keep their numbers."""
        return secrets.redact(self._retracted.without_retracted(text))
