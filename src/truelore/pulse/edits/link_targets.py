"""Whether a link in an index certainly leads to no file. In doubt, it leads to one.

A wiki link to a note that never existed is a plan to write that note, and is not dead.
"""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from unicodedata import normalize
from urllib.parse import unquote

from truelore.documents.outline import Link
from truelore.documents.parsers import PAGE_SUFFIXES
from truelore.git import file_listing
from truelore.git.file_listing import Listing
from truelore.project import discovery
from truelore.pulse.document_cache import DocumentSummary
from truelore.pulse.target import REPOSITORY, PulseTarget

# An address, a path from the top of some site, or one with a variable in it.
_NOT_A_PATH = re.compile(r"^(?:[\w+.-]+:|[/~]|www\.|[\w-]+\.[a-z]{2,}/)|[{}$<>*\\\0]|^$")


class LinkTargets:
    def __init__(
        self,
        target: PulseTarget,
        files: Listing,
        summaries: Mapping[str, DocumentSummary],
        past_paths: Callable[[], Iterable[str]],
    ) -> None:
        self.gone: set[str] = set()  # The past paths that wiki links still lead to.
        self._past_paths = past_paths
        self._target, self._files, self._summaries = target, files, summaries

    def is_dead(self, index: str, link: Link) -> bool:
        written = link.target.partition("#")[0].strip()
        if link.kind == "wikilink":
            name = written.partition("^")[0].rstrip("\\")
            return bool(name) and not self._has_note(name) and self._had_note(name)
        if link.form or _NOT_A_PATH.search(path := unquote(written.partition("?")[0])):
            return False
        root, project = self._target.project.root, self._target.project
        place = posixpath.normpath(posixpath.join(posixpath.dirname(index), path))
        if place.startswith("..") or os.path.lexists(os.path.join(root, place)):
            return False
        # Some tools add the suffix, ignore letter case, or start at the top of the project.
        spellings = (place, place.removesuffix(".html"), posixpath.normpath(path))
        if any(_key(each) in self._paths for each in spellings):
            return False
        if discovery.within(place, [*self._files.submodules, *self._files.symlinks]):
            return False
        if self._is_in_obsidian(posixpath.dirname(index)) and self._has_note(path):
            return False
        git = project.git if self._target.storage == REPOSITORY else None
        return not (git and git.ignored([place, f"{place}/"]))  # Another clone may have built it.

    def _is_in_obsidian(self, folder: str) -> bool:
        """There, any link finds its file by name."""
        is_top = os.path.isdir(os.path.join(self._target.project.root, folder, ".obsidian"))
        return is_top or (bool(folder) and self._is_in_obsidian(posixpath.dirname(folder)))

    def _has_note(self, name: str) -> bool:
        key = _key(posixpath.basename(name.rstrip("/")))
        return key in self._listed_names or key in self._names_on_disk

    def _had_note(self, name: str) -> bool:
        """With a folder in the link, a namesake in another folder does not count."""
        key = _key(posixpath.normpath(name)).replace("../", "").lstrip("/")
        for path in self._past_by_name.get(posixpath.basename(key), ()):
            if any(f"/{each}".endswith(f"/{key}") for each in _spellings(path)):
                self.gone.add(path)
                return True
        return False

    @cached_property
    def _past_by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in sorted(self._past_paths()):
            for name in _spellings(posixpath.basename(path)):
                found[name].append(path)
        return found

    @cached_property
    def _paths(self) -> set[str]:
        return _keys(self._files.versions)

    @cached_property
    def _listed_names(self) -> set[str]:
        called = (name for each in self._summaries.values() for name in (each.title, *each.aliases))
        return {posixpath.basename(key) for key in self._paths} | set(map(_key, called))

    @cached_property
    def _names_on_disk(self) -> set[str]:
        """A note may lie outside the knowledge folder, or be one that git ignores."""
        paths = file_listing.paths_in(self._target.project.root)
        return {posixpath.basename(key) for key in _keys(paths)}


def _key(name: str) -> str:
    return normalize("NFC", name).casefold().replace(" ", "-")


def _spellings(path: str) -> set[str]:
    """A wiki link may leave out the suffix of a note, but not that of another file."""
    key = _key(path)
    return {key, posixpath.splitext(key)[0] if key.endswith(PAGE_SUFFIXES) else key}


def _keys(paths: Iterable[str]) -> set[str]:
    """Return the key of each file with and without its suffix, and of each folder."""
    keys = set()
    for path in map(_key, paths):
        keys.add(posixpath.splitext(path)[0])
        while path:
            keys.add(path)
            path = posixpath.dirname(path)
    return keys
