"""Plan the pulse's edits to knowledge: tags, stale marks and indexes."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, timedelta
from functools import cache, partial
from typing import Any, NamedTuple

from truelore.core.errors import DocumentError
from truelore.documents import edits
from truelore.documents.document import Document
from truelore.git.file_listing import Listing
from truelore.project import discovery, vaults
from truelore.project.access_classes import Reader, Restrictions
from truelore.project.presets import hq
from truelore.project.templates import Templates
from truelore.pulse.document_cache import STALE_FIELD, DocumentSummary, content_hash
from truelore.pulse.edits import index_files, index_lists, tags
from truelore.pulse.edits.index_descriptions import Descriptions
from truelore.pulse.edits.link_targets import LinkTargets
from truelore.pulse.edits.published import Published
from truelore.pulse.last_modified import STALE_DAYS, Age
from truelore.pulse.target import REPOSITORY, PulseTarget
from truelore.review.changeset import Changeset

# A day or a week in a file's name, or a day as its folders and name.
_DATED = re.compile(
    r"(?<!\d)(?:(?:19|20)\d\d(?:([-_./]?)(?:0[1-9]|1[0-2])\1(?:[0-2]\d|3[01])|-W[0-5]\d)"
    r"|[0-3]\d([-_.])[0-3]\d\2(?:19|20)\d\d)(?!\d)[^/]*$"
)


class Loss(NamedTuple):
    """A row or list entry that leaves an index."""

    file: str
    what: str


class DeadLink(NamedTuple):
    """One that stays in an index."""

    file: str
    target: str
    line: int
    line_once_edited: int


class EditPlanner:
    def __init__(
        self,
        target: PulseTarget,
        files: Listing,
        summaries: Mapping[str, DocumentSummary],
        restrictions: Restrictions,
    ) -> None:
        self._restrictions = restrictions
        self._taggers: dict[frozenset[str], tags.Tagger] = {}
        self.changeset = Changeset(target.project.root)
        self.tagged: list[str] = []
        self.marked: list[str] = []
        self.cleared: list[str] = []
        self.indexed: list[str] = []
        self.refused: list[DocumentError] = []
        self.rows_removed: list[Loss] = []
        self.dead_links: list[DeadLink] = []
        self.untagged = self.rows_added = 0
        self._target, self._files, self._summaries = target, files, summaries
        self._scopes = target.writable
        self._is_template_by_path = cache(Templates(target.project.root).by_path)
        inside = (path for path in summaries if discovery.within(path, self._scopes))
        self._editable = [path for path in inside if not self.is_template(path)]
        self._published = Published(target.project, files, summaries)
        skills = (path for path in files.versions if path.endswith("/SKILL.md"))
        self._skill_folders = tuple(p.removesuffix("SKILL.md") for p in skills)

    @contextmanager
    def _editing(self) -> Iterator[None]:
        """Record one file's error, and go on to the next file."""
        try:
            yield
        except DocumentError as error:
            self.refused.append(error)

    def is_template(self, path: str) -> bool:
        summary = self._summaries.get(path)
        return bool(summary and summary.is_template) or self._is_template_by_path(path)

    def leftovers(self) -> list[str]:
        """Return the templates and pages that an earlier pulse stamped, and that stay so.

        A person may have reworded the tags since, a template is never edited, and the pulse
        deletes no file.
        """
        found = []
        for path, each in self._summaries.items():
            is_ours = each.has_our_tags or (each.is_generated and index_files.is_index(path))
            if not ((is_ours or each.stale_since) and discovery.within(path, self._scopes)):
                continue
            if self.is_template(path) or (is_ours and self._published.includes(path)):
                found.append(path)
        return found

    def site_notice(self, may_read: Callable[[str], bool]) -> str | None:
        return self._published.notice(filter(may_read, self._editable))

    def _takes_no_stamp(self, path: str) -> bool:
        """A daily note records its day, and so never goes stale. A company's vault tags all."""
        is_daily = not self._target.is_vault and _DATED.search(path)
        return bool(is_daily) or self._published.includes(path)

    def _is_exempt(self, path: str) -> bool:
        if posixpath.basename(path).lower() in (hq.COMPANY_INFO, index_files.NAME.lower()):
            return True
        if re.search(r"[\ud800-\udfff]", path):  # The name is not UTF-8, and cannot be recorded.
            return True
        inner = path.removeprefix(self._target.scope) if self._target.is_vault else path
        return tags.is_instruction_file(inner) or path.startswith(self._skill_folders)

    def tag(self) -> None:
        candidates = (path for path in self._editable if not self._is_exempt(path))
        untagged = [path for path in candidates if tags.is_untagged(path, self._summaries[path])]
        if not (untagged := [path for path in untagged if not self._takes_no_stamp(path)]):
            return
        ontology = vaults.load_yaml(self._target.home, hq.ONTOLOGY)
        for path in untagged:
            if len(self.tagged) == tags.MAX_PER_RUN:
                break
            with self._editing():
                # Checked now, or a read-only file would count towards the limit in every run.
                if not os.access(os.path.join(self.changeset.root, path), os.W_OK):
                    raise DocumentError(path, "it is read-only, and was left alone")
                self.changeset.put(self._tagger(path, ontology).tagged(self._document(path)))
                self.tagged.append(path)
        self.untagged = len(untagged) - len(self.tagged)

    def _tagger(self, path: str, ontology: Mapping[str, Any]) -> tags.Tagger:
        """Tags and related documents come only from what every reader of `path` may see."""
        if (classes := self._restrictions.classes_of(path)) not in self._taggers:
            may_read = Reader(self._restrictions, classes).may_read
            names = (name for name in self._summaries if not self.is_template(name))
            visible = {name: self._summaries[name] for name in names if may_read(name)}
            self._taggers[classes] = tags.Tagger(visible, ontology)
        return self._taggers[classes]

    def _document(self, path: str) -> Document:
        document = self.changeset.document(path)
        if path not in self.tagged and content_hash(document) != self._summaries[path].content_hash:
            raise DocumentError(path, "it changed while the pulse ran, and was left alone")
        return document

    def mark(self, ages: Mapping[str, Age]) -> None:
        for path in self._editable:
            summary, age = self._summaries[path], ages.get(path)
            if not age or self._is_exempt(path):
                continue
            is_stale, has_fields = age.days > STALE_DAYS, summary.has_fields or path in self.tagged
            is_spared = bool(is_stale or summary.stale_since) and self._takes_no_stamp(path)
            with self._editing():
                if is_stale and has_fields and not (summary.stale_since or is_spared):
                    day = self._stale_since(age)
                    self.changeset.put(edits.set_field(self._document(path), STALE_FIELD, day))
                    self.marked.append(path)
                elif summary.stale_since and (is_spared or (not is_stale and age.is_exact)):
                    self.changeset.put(edits.remove_field(self._document(path), STALE_FIELD))
                    self.cleared.append(path)

    def _stale_since(self, age: Age) -> date:
        """In git it is the day the document went stale, so that every clone writes the same."""
        is_shared = self._target.storage == REPOSITORY
        return age.day + timedelta(STALE_DAYS + 1) if is_shared else date.today()

    def index(
        self, ages: Mapping[str, Age], descriptions: Descriptions, links: LinkTargets
    ) -> None:
        newest: dict[str, date] = {}  # In git, an index is dated by its newest document.
        for path, age in ages.items() if self._target.storage == REPOSITORY else ():
            while path:
                path = posixpath.dirname(path)
                newest[path] = max(newest.get(path, date.min), age.day)
        folders = index_files.folders(self._files.versions, self._editable, self._scopes)
        for name, folder in folders.items():
            path = posixpath.join(name, index_files.NAME)
            if path in self._files.symlinks or f"{name}/".startswith(self._skill_folders):
                continue
            if self.is_template(path) or self._published.includes(path):
                continue
            with self._editing():
                before, day = self.changeset.document(path), newest.get(name, date.today())
                describe = partial(descriptions.current, name)
                former = partial(descriptions.former, name)
                is_dead = partial(links.is_dead, path)
                lists = index_lists.pruned(before, is_dead)
                after = index_files.refreshed(
                    lists.document, folder, describe, day, former, before.newline
                )
                if after.document.data == before.data:
                    descriptions.forget_former(name, folder.children)
                else:
                    self.changeset.put(after.document)
                    self.indexed.append(path)
                    self.rows_added += after.added
                    self.rows_removed += [self._loss(path, "row", row) for row in after.removed]
                    self.rows_removed += [self._loss(path, "entry", e) for e in lists.removed]
                staying = index_lists.pruned(after.document, is_dead).kept if lists.kept else []
                for old, new in zip(lists.kept, staying, strict=False):
                    lines = before.line_of(old.used_at), after.document.line_of(new.used_at)
                    self.dead_links.append(DeadLink(path, old.target, *lines))

    def _loss(self, index: str, what: str, text: str) -> Loss:
        if self._restrictions.classes_of(index):
            return Loss("A restricted index", "a row")
        return Loss(index, f"the {what} {text}")
