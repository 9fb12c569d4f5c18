"""What an index says of each child now, and what it said before the child's heading changed."""

import os
import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from truelore.core.errors import DocumentError
from truelore.git.file_listing import Listing
from truelore.project import vaults
from truelore.pulse.document_cache import Page
from truelore.pulse.edits import index_files
from truelore.pulse.last_modified import Ages
from truelore.system import json_records


class Descriptions:
    def __init__(
        self,
        root: str,
        files: Listing,
        pages: Mapping[str, Page],
        ages: Ages,
        remembered: Mapping[str, Sequence[str]],
    ) -> None:
        self.given: dict[str, list[str]] = {}  # For the next run: what each row may hold of ours.
        self._root, self._files, self._pages, self._ages = root, files, pages, ages
        self._remembered = remembered

    def now(self, folder: str, name: str) -> str:
        path = posixpath.join(folder, name)
        found = self._declared(path)
        text = found if isinstance(found, str) and found.strip() else _by_name(name)
        self.given[path] = list(dict.fromkeys((text, *self._remembered.get(path, ()))))[:3]
        return text

    def former(self, folder: str, name: str) -> Iterator[str]:
        """History comes last: it is slow, but lets a fresh clone make the same edit."""
        path = posixpath.join(folder, name)
        yield from self._remembered.get(path, ())
        yield from (title or _by_name(name) for title in self._ages.past_titles(_page_of(path)))

    def settle(self, folder: str, names: Iterable[str]) -> None:
        """The folder's index is up to date on disk, so its older descriptions can be forgotten."""
        for name in names:
            del self.given.get(posixpath.join(folder, name), [])[1:]

    def _declared(self, path: str) -> object:
        if page := self._pages.get(_page_of(path)):
            return page.title
        with suppress(DocumentError):
            if path not in self._files.symlinks and path.endswith((".yaml", ".yml")):
                return vaults.load_yaml(self._root, path).get("description")
            if path not in self._files.symlinks and path.endswith(".json"):
                record = json_records.load(os.path.join(self._root, path), any_encoding=True) or {}
                return record.get("name") or record.get("description")
        return None


def _page_of(path: str) -> str:
    return f"{path}README.md" if path.endswith("/") else path


def _by_name(name: str) -> str:
    return index_files.title_of(name[:-1]) if name.endswith("/") else name
