"""Tombstones: records of retracted text, which hold its fingerprints and never the text.

The team's copy is committed. A private one stays with the clone, so that checking out an older
branch revives nothing. Without any, this module imports almost nothing, as hooks use it.
"""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from truelore.core.errors import DocumentError
from truelore.project import paths
from truelore.project.project import Project
from truelore.system.cache import digest
from truelore.system.files import write_atomically

if TYPE_CHECKING:
    from truelore.text.sentence_hashes import Finder, Span

FOLDER = ".truelore/tombstones"
FORMAT_VERSION = 1
_MAX_FINGERPRINTS = 200_000
# Raise it when more text matches, so that releases which were cleared before are cleared again.
_MATCHER_VERSION = 2


class Tombstones:
    """A project's tombstones at one moment. False if there are none."""

    def __init__(self, files: Iterable[str] = ()) -> None:
        self.files = tuple(files)
        self.ids = sorted({os.path.basename(path).removesuffix(".json") for path in self.files})
        state = " ".join([str(_MATCHER_VERSION), *self.ids])
        self.fingerprint = digest(os.fsencode(state)) if self.ids else ""

    def __bool__(self) -> bool:
        return bool(self.ids)

    @cached_property
    def _read(self) -> tuple[dict[str, list[str]], list[str]]:
        from truelore.system import json_records

        found, problems = {}, []
        for path in self.files:
            try:
                listed = _validated(path, json_records.load(path, FORMAT_VERSION) or {"marks": []})
                found[_id_of(listed)] = listed
            except DocumentError as error:
                problems.append(str(error))
        return found, problems

    @property
    def groups(self) -> list[list[str]]:
        """The sentence fingerprints of each tombstone."""
        return list(self._read[0].values())

    @property
    def problems(self) -> list[str]:
        """Why some cannot be read. Their text is hidden only if the other copy is intact."""
        return self._read[1] if self else []

    @cached_property
    def finder(self) -> "Finder":
        from truelore.text.sentence_hashes import Finder

        return Finder.of_groups(self.groups)

    def spans(self, text: str) -> list["Span"]:
        """Return where the retracted sentences are."""
        return self.finder.spans(text) if self else []

    def covers(self, text: str) -> bool:
        return bool(self.spans(text))

    def without_retracted(self, text: str) -> str:
        """Return `text` without what is retracted. Lines keep their numbers."""
        # Taking a backtick away can turn what was code into markup, and so reveal another copy.
        while spans := self.spans(text):
            from truelore.text.sentence_hashes import blanked

            text = blanked(text, spans)
        return text

    def cleared(self, value: Any) -> Any:
        """Return JSON-like data without what is retracted in any of its strings."""
        if isinstance(value, dict):
            return {key: self.cleared(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(self.cleared, value))
        return self.without_retracted(value) if isinstance(value, str) else value


@lru_cache(maxsize=1)
def of_files(files: tuple[str, ...]) -> Tombstones:
    """For a worker process, which is handed `files` with each document and reads them once."""
    return Tombstones(files)


def _private(project: Project) -> str:
    return os.path.join(paths.clone_state(project), "tombstones")


def load(project: Project) -> Tombstones:
    files = []
    for folder in (os.path.join(project.root, FOLDER), _private(project)):
        with suppress(OSError):
            names = sorted(name for name in os.listdir(folder) if name.endswith(".json"))
            files += [os.path.join(folder, name) for name in names]
    return Tombstones(files)


def _id_of(fingerprints: list[str]) -> str:
    return digest(" ".join(sorted(fingerprints)).encode())[:16]


def _validated(name: str, record: dict[str, object]) -> list[str]:
    import re

    from truelore.text.sentence_hashes import PATTERN

    listed, is_valid = record.get("marks"), re.compile(PATTERN).fullmatch
    if not isinstance(listed, list) or not all(isinstance(m, str) and is_valid(m) for m in listed):
        raise DocumentError(name, "it is no valid tombstone; restore it from git")
    if len(listed) > _MAX_FINGERPRINTS:
        raise DocumentError(
            name, f"it marks more than {_MAX_FINGERPRINTS:,} sentences; retract less"
        )
    return listed


def record_of(fingerprints: Sequence[str]) -> tuple[str, bytes]:
    """Return a tombstone's id and its file."""
    from truelore.system import json_records

    name = _id_of(_validated("the tombstone", {"marks": list(fingerprints)}))
    return name, json_records.encode(
        {"version": FORMAT_VERSION, "id": name, "marks": sorted(fingerprints)}
    )


def _write(folder: str, fingerprints: Sequence[str]) -> str:
    name, data = record_of(fingerprints)
    if not os.path.exists(path := os.path.join(folder, f"{name}.json")):
        os.makedirs(folder, exist_ok=True)
        write_atomically(path, data)
    return name


def add(project: Project, fingerprints: list[str]) -> str:
    """Write both copies, and return the id. The same text gives the same file in every clone."""
    _write(_private(project), fingerprints)
    return _write(os.path.join(project.root, FOLDER), fingerprints)


def remember_all(project: Project) -> None:
    """Make the private copies that are missing."""
    for fingerprints in load(project).groups:
        _write(_private(project), fingerprints)


def remember(root: str, data: bytes) -> str:
    """Keep a teammate's tombstone, which hides its text from now on. Return its id."""
    from truelore.system import json_records

    name = "an incoming tombstone"
    record = json_records.parse(name, data)
    json_records.require_version(name, record.get("version"), FORMAT_VERSION)
    return _write(_private(Project(root)), _validated(name, record))
