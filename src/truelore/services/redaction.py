"""Access checks and redaction for text that bypasses search: findings, quotes and diffs."""

from functools import cached_property

from truelore.project import access_classes, tombstones
from truelore.project.project import Project
from truelore.project.tombstones import Tombstones
from truelore.review.proposal import Proposal
from truelore.search.store import View
from truelore.text import secrets


class Redactor:
    def __init__(self, project: Project, view: View) -> None:
        self.project, self.view = project, view

    @cached_property
    def reader(self) -> access_classes.Reader:
        return access_classes.Reader(access_classes.load(self.project), self.view.access)

    @cached_property
    def _retracted(self) -> Tombstones:
        return tombstones.load(self.project)

    @property
    def may_read_all(self) -> bool:
        """Whether the reader has the access class of every source."""
        return self.reader.may_read_all

    def may_read(self, path: str) -> bool:
        """Return whether the reader has the access class of the document at `path`."""
        return self.reader.may_read(path)

    def may_review(self, proposal: Proposal) -> bool:
        return all(self.may_read(each.source) for each in proposal.evidence)

    def text(self, text: str, path: str = "") -> str:
        """Return `text` without secrets and retracted sentences. Lines keep their numbers."""
        return secrets.redact(self._retracted.without_retracted(text), path)
