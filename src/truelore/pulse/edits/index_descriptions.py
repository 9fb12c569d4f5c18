"""The description that an index gives each child, and those it gave before a title changed."""

import os
import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from truelore.core.errors import DocumentError
from truelore.git.file_listing import Listing
from truelore.project import vaults
from truelore.project.access_classes import Restrictions
from truelore.pulse.document_cache import DocumentSummary
from truelore.pulse.edits import index_files
from truelore.pulse.last_modified import Ages
from truelore.system import json_records


class Descriptions:
    def __init__(
        self,
        root: str,
        files: Listing,
        summaries: Mapping[str, DocumentSummary],
        ages: Ages,
        saved: Mapping[str, Sequence[str]],
        restrictions: Restrictions,
    ) -> None:
        self.generated: dict[str, list[str]] = {}  # Each child's recent ones, for the next run.
        self._root, self._files, self._summaries = root, files, summaries
        self._ages, self._saved, self._restrictions = ages, saved, restrictions

    def current(self, folder: str, name: str) -> str:
        path = posixpath.join(folder, name)
        index = posixpath.join(folder, index_files.NAME)
        may_quote = self._restrictions.may_quote(_document_of(path), index)
        found = self._declared(path) if may_quote else None
        text = found if isinstance(found, str) and found.strip() else _by_name(name)
        self.generated[path] = list(dict.fromkeys((text, *self._saved.get(path, ()))))[:3]
        return text

    def former(self, folder: str, name: str) -> Iterator[str]:
        """Yield saved ones, then git's: that is slow, but lets a fresh clone make the same edit."""
        path = posixpath.join(folder, name)
        yield from self._saved.get(path, ())
        yield from (title or _by_name(name) for title in self._ages.past_titles(_document_of(path)))

    def forget_former(self, folder: str, names: Iterable[str]) -> None:
        """Call this when the folder's index is up to date on disk."""
        for name in names:
            del self.generated.get(posixpath.join(folder, name), [])[1:]

    def _declared(self, path: str) -> object:
        if summary := self._summaries.get(_document_of(path)):
            return summary.title
        if path in self._files.symlinks:
            return None
        with suppress(DocumentError):
            if path.endswith((".yaml", ".yml")):
                return vaults.load_yaml(self._root, path).get("description")
            if path.endswith(".json"):
                record = json_records.load(os.path.join(self._root, path), any_encoding=True) or {}
                return record.get("name") or record.get("description")
        return None


def _document_of(path: str) -> str:
    return f"{path}README.md" if path.endswith("/") else path


def _by_name(name: str) -> str:
    return index_files.title_of(name[:-1]) if name.endswith("/") else name
