"""Look paths up by name, by folder and by their ending."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

from truelore.project.discovery import is_vendored
from truelore.verify.code.filetypes import basename, folder_of


def _grouped(paths: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for path in paths:
        groups.setdefault(key(path), []).append(path)
    return groups


class PathIndex:
    """Paths, and the folders above them. Each index is built on first use."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = paths
        self._named: dict[str, list[str]] = {}

    @cached_property
    def folders(self) -> set[str]:
        folders: set[str] = set()
        for folder in map(folder_of, self.paths):
            while folder not in folders:  # The root is its own parent.
                folders.add(folder)
                folder = folder_of(folder)
        return folders

    @cached_property
    def by_basename(self) -> dict[str, list[str]]:
        return _grouped((*self.paths, *self.folders), basename)

    @cached_property
    def by_folder(self) -> dict[str, list[str]]:
        return _grouped(self.paths, folder_of)

    @cached_property
    def by_lower_case(self) -> dict[str, str]:
        return {path.lower(): path for path in (*self.paths, *self.folders)}

    @cached_property
    def stems(self) -> set[str]:
        return {name.partition(".")[0].replace("-", "_") for name in self.by_basename}

    @cached_property
    def _by_lower_basename(self) -> dict[str, list[str]]:
        return _grouped((*self.paths, *self.folders), lambda path: basename(path).lower())

    def named(self, pattern: str) -> list[str]:
        """Return the paths, outside vendored folders, whose last part matches `pattern`."""
        if pattern not in self._named:
            names = filter(re.compile(pattern).fullmatch, self.by_basename)
            paths = (path for name in names for path in self.by_basename[name])
            self._named[pattern] = sorted(path for path in paths if not is_vendored(path))
        return self._named[pattern]

    def ending_with_any_case(self, tail: str) -> list[str]:
        paths = self._by_lower_basename.get(basename(tail).lower(), ())
        return sorted(path for path in paths if f"/{path}".lower().endswith(f"/{tail}".lower()))

    def ending_with(self, tail: str) -> list[str]:
        paths = self.by_basename.get(basename(tail), ())
        return sorted(path for path in paths if path == tail or path.endswith("/" + tail))
