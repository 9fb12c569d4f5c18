"""Plan the pulse's edits to knowledge: tags, stale marks and indexes."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date, timedelta
from functools import partial

from truelore.core.errors import DocumentError
from truelore.documents import edits
from truelore.documents.document import Document
from truelore.git.file_listing import Listing
from truelore.project import discovery, vaults
from truelore.project.presets import hq
from truelore.pulse.document_cache import MARK, Page, essence
from truelore.pulse.edits import index_files, tags
from truelore.pulse.edits.index_descriptions import Descriptions
from truelore.pulse.last_modified import STALE_DAYS, Age
from truelore.pulse.target import REPOSITORY, PulseTarget
from truelore.review.changeset import Changeset

COMPANY_INFO = "company-info.md"


class EditPlanner:
    def __init__(self, garden: PulseTarget, files: Listing, pages: Mapping[str, Page]) -> None:
        self.workspace = Changeset(garden.project.root)
        self.tagged: list[str] = []
        self.marked: list[str] = []
        self.cleared: list[str] = []
        self.indexed: list[str] = []
        self.refused: list[DocumentError] = []
        self.rows_removed: list[str] = []
        self.untagged = self.rows_added = 0
        self._garden, self._files, self._pages = garden, files, pages
        self._scopes = garden.writable
        self._own = [path for path in pages if discovery.within(path, self._scopes)]
        self._skills = tuple(p[:-8] for p in files.versions if p.endswith("/SKILL.md"))

    @contextmanager
    def _editing(self) -> Iterator[None]:
        """One file's failure is reported, and stops no other."""
        try:
            yield
        except DocumentError as error:
            self.refused.append(error)

    def _is_exempt(self, path: str) -> bool:
        inner = path.removeprefix(self._garden.scope) if self._garden.is_vault else path
        is_hands_off = posixpath.basename(path).lower() in (COMPANY_INFO, index_files.NAME.lower())
        is_hands_off |= bool(re.search(r"[\ud800-\udfff]", path))  # Its name cannot be recorded.
        return is_hands_off or tags.is_an_instruction(inner) or path.startswith(self._skills)

    def tag(self) -> None:
        waiting = [
            p for p in self._own if not self._is_exempt(p) and tags.is_untagged(p, self._pages[p])
        ]
        if waiting:
            tagger = tags.Tagger(self._pages, vaults.load_yaml(self._garden.home, hq.ONTOLOGY))
        for path in waiting:
            if len(self.tagged) < tags.MAX_PER_RUN and self._may_write(path):
                with self._editing():
                    self.workspace.put(tagger.tagged(self._document(path)))
                    self.tagged.append(path)
        self.untagged = len(waiting) - len(self.tagged)

    def _may_write(self, path: str) -> bool:
        """A read-only file must not take up a place among the twenty in every run."""
        if is_writable := os.access(os.path.join(self.workspace.root, path), os.W_OK):
            return is_writable
        self.refused.append(DocumentError(path, "it is read-only, and was left alone"))
        return False

    def _document(self, path: str) -> Document:
        document = self.workspace.document(path)
        if path not in self.tagged and essence(document) != self._pages[path].essence:
            raise DocumentError(path, "it changed while the pulse ran, and was left alone")
        return document

    def mark(self, ages: Mapping[str, Age]) -> None:
        for path in self._own:
            page, age = self._pages[path], ages.get(path)
            if not age or self._is_exempt(path):
                continue
            with self._editing():
                if (
                    age.days > STALE_DAYS
                    and not page.mark
                    and (page.can_be_marked or path in self.tagged)
                ):
                    self.workspace.put(
                        edits.set_field(self._document(path), MARK, self._marking_day(age))
                    )
                    self.marked.append(path)
                elif age.days <= STALE_DAYS and page.mark and age.is_exact:
                    self.workspace.put(edits.remove_field(self._document(path), MARK))
                    self.cleared.append(path)

    def _marking_day(self, age: Age) -> date:
        """In git it is the day the document went stale, so that every clone writes the same."""
        is_shared = self._garden.storage == REPOSITORY
        return age.day + timedelta(STALE_DAYS + 1) if is_shared else date.today()

    def index(self, ages: Mapping[str, Age], descriptions: Descriptions) -> None:
        newest: dict[str, date] = {}
        for path, age in ages.items() if self._garden.storage == REPOSITORY else ():
            while path:
                path = posixpath.dirname(path)
                newest[path] = max(newest.get(path, date.min), age.day)
        for name, folder in index_files.folders(
            self._files.versions, self._own, self._scopes
        ).items():
            path = posixpath.join(name, index_files.NAME)
            if path in self._files.symlinks or f"{name}/".startswith(self._skills):
                continue
            with self._editing():
                before, day = self.workspace.document(path), newest.get(name, date.today())
                describe, former = (
                    partial(descriptions.now, name),
                    partial(descriptions.former, name),
                )
                after = index_files.refreshed(before, folder, describe, day, former)
                if after.document.data == before.data:
                    descriptions.settle(name, folder.children)
                else:
                    self.workspace.put(after.document)
                    self.indexed.append(path)
                    self.rows_added += after.added
                    self.rows_removed += [f"{path} lost the row {row}" for row in after.removed]
