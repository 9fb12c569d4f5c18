"""Files at one moment. Claims resolve alike in the checkout, in the past and on a branch."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, TypeVar

from truelore.core.encoding import decode_loosely
from truelore.git.file_listing import on_disk
from truelore.project.discovery import is_vendored
from truelore.project.project import Project
from truelore.verify.code.filetypes import basename, enclosing_folders, is_code

T = TypeVar("T")

MAX_FILE_BYTES = 8 * 1024 * 1024
_KEPT_BYTES = 64 * 1024 * 1024


class Contents:
    """Reads any version of any file. A version is a blob id, or a stamp if git lacks the bytes."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._kept: dict[str, bytes] = {}
        self._size = 0
        self._derived: dict[str, object] = {}

    def read(self, path: str, version: str) -> bytes:
        """Return the bytes, or none if they cannot be had."""
        data = self._kept.get(version)
        if data is None:
            data = self.read_once(path, version)
            self.keep(version, data)
        return data

    def keep(self, version: str, data: bytes) -> None:
        if self._size > _KEPT_BYTES:
            self._kept, self._size = {}, 0
        self._kept[version] = data
        self._size += len(data)

    def read_once(self, path: str, version: str) -> bytes:
        files, git = self.project.files, self.project.git
        in_submodule = files.submodules and self.project.submodule_files.get(path) == version
        if on_disk(version) or in_submodule or files.versions.get(path) == version:
            if path in files.symlinks:
                return b""
            try:
                with open(f"{self.project.root}/{path}", "rb", buffering=0) as file:
                    return file.read() if os.fstat(file.fileno()).st_size <= MAX_FILE_BYTES else b""
            except OSError:
                pass  # A sparse checkout lists files that only git holds.
        return (git.blob(version) or b"") if git and not on_disk(version) else b""

    def derive(self, name: str, path: str, version: str, compute: Callable[[bytes], T]) -> T:
        """Return `compute` of a file's bytes, which must be plain data, cached by content."""
        key = f"{name} {version}"
        if key not in self._derived:
            value = self.recall(name, path, version)
            if value is None:
                value = compute(self.read(path, version))
                self.remember(name, path, version, value)
            self._derived[key] = value
        return self._derived[key]  # type: ignore[return-value]

    def recall(self, name: str, path: str, version: str) -> Any:
        return self.project.memo.get(*_slot(name, path, version))

    def remember(self, name: str, path: str, version: str, value: object) -> None:
        key, tag = _slot(name, path, version)
        self.project.memo.put(key, value, tag)


def _slot(name: str, path: str, version: str) -> tuple[str, str]:
    # A file on disk has one slot for all its versions, so that editing does not grow the cache.
    return (f"{name} at {path}", version) if on_disk(version) else (f"{name} {version}", "")


class Names:
    """Paths, and the folders above them, indexed by their last part."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = paths
        self._named: dict[str, list[str]] = {}

    @cached_property
    def folders(self) -> set[str]:
        parents = {path.rpartition("/")[0] for path in self.paths}
        return parents.union(*map(enclosing_folders, parents))

    @cached_property
    def by_basename(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in (*self.paths, *self.folders):
            index.setdefault(path.rpartition("/")[2], []).append(path)
        return index

    @cached_property
    def by_folder(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in self.paths:
            index.setdefault(path.rpartition("/")[0], []).append(path)
        return index

    @cached_property
    def by_lower_case(self) -> dict[str, str]:
        return {path.lower(): path for path in (*self.paths, *self.folders)}

    @cached_property
    def stems(self) -> set[str]:
        return {name.partition(".")[0].replace("-", "_") for name in self.by_basename}

    @cached_property
    def _by_lower_basename(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for name, paths in self.by_basename.items():
            index.setdefault(name.lower(), []).extend(paths)
        return index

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


class Tree:
    """Files given outright. Subclasses answer the same questions from an index or from history."""

    def __init__(self, contents: Contents, versions: Mapping[str, str]) -> None:
        self.contents = contents
        self.versions = versions
        self.names = Names(versions)
        self.first_uses: dict[str, str | None] = {}  # Kept by `verify.mentions`.

    def version(self, path: str) -> str | None:
        return self.versions.get(path)

    def is_folder(self, path: str) -> bool:
        return path in self.names.folders

    def exists(self, path: str) -> bool:
        return self.version(path) is not None or self.is_folder(path)

    def real_path(self, path: str) -> str | None:
        return path

    def ending_with(self, tail: str) -> list[str]:
        return [path for path in self.names.ending_with(tail) if self.exists(path)]

    def files_named(self, pattern: str) -> list[str]:
        return list(filter(self.version, self.names.named(pattern)))

    def read(self, path: str) -> bytes:
        version = self.version(path)
        return self.contents.read(path, version) if version else b""

    def text(self, path: str) -> str:
        return decode_loosely(self.read(path))

    def derive(self, name: str, path: str, compute: Callable[[bytes], T]) -> T:
        version = self.version(path)
        return self.contents.derive(name, path, version, compute) if version else compute(b"")

    def files_with(self, *words: str) -> list[str]:
        """Return at least the code files that hold all of `words`; callers read them to be sure."""
        needles = [word.encode() for word in words]
        paths = filter(is_code, self.versions)
        return [path for path in paths if all(needle in self.read(path) for needle in needles)]

    def each_file_with(self, word: str) -> Iterable[str]:
        return self.files_with(word)
