"""A project's existing learnings, in any of three dialects, and the labels and folders they use."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from enum import StrEnum
from posixpath import basename, dirname
from typing import Any, NamedTuple

from truelore.core import dates
from truelore.core.errors import DocumentError
from truelore.documents.document import Document, read_bytes
from truelore.judge import base
from truelore.project import discovery
from truelore.project.access_classes import Reader
from truelore.project.project import Project
from truelore.text import words

SOLUTIONS = "docs/solutions"
_UNIT_TYPES = {*(name.lower() for name in base.TYPES), "fact", "reference", "obsolete"}
_RETIRED = ("superseded", "deprecated", "historical", "abandoned", "stale")
_UNCOUNTABLE = ("architecture", "history", "developer-experience")
_DIALECT_KEY = re.compile(rb"(?im)^\W{0,9}(?:problem_type|authority_level|type)\b")
_INDEXES = ("readme.md", "index.md")


class Dialect(StrEnum):
    PLUGIN = "compound-engineering"  # `problem_type` names the kind of problem.
    TEMPLATE = "solution template"  # `problem_type` is `bug` or `knowledge`.
    UNITS = "memory units"  # `type` and `authority_level`, under any folder of `docs`.


def snake_case(value: object) -> str:
    """Read `Needs Review` as `needs_review`."""
    return re.sub(r"[\s-]+", "_", str(value or "").strip().lower())


def as_list(value: Any) -> list[str]:
    if isinstance(value, list):
        return [str(each) for each in value]
    return [str(value)] if value else []


def is_solution(path: str) -> bool:
    return path.lower().startswith(f"{SOLUTIONS}/")


class LearningFile(NamedTuple):
    document: Document
    dialect: Dialect | None  # None if it has no front matter to tell by.

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def body(self) -> str:
        return self.document.text[self.document.front_matter.body_start :]

    def get(self, key: str) -> Any:
        return self.document.front_matter.get(key)

    @property
    def status(self) -> str:
        status = snake_case(self.get("status"))
        return status if status in _RETIRED else "active"

    @property
    def verified(self) -> date | None:
        keys = ("last_verified", "last_refreshed", "last_updated", "date", "created")
        return max(filter(None, (dates.parse(self.get(key)) for key in keys)), default=None)


def _dialect(document: Document) -> Dialect | None:
    get = document.front_matter.get
    if problem_type := snake_case(get("problem_type")):
        return Dialect.TEMPLATE if problem_type in ("bug", "knowledge") else Dialect.PLUGIN
    is_unit = get("authority_level") or (snake_case(get("type")) in _UNIT_TYPES and get("id"))
    return Dialect.UNITS if is_unit else None


def _may_have_dialect(data: bytes) -> bool:
    """Decoding every page of a large manual takes seconds. UTF-16 cannot be searched as bytes."""
    return b"\0" in data[:8] or (b"---" in data[:8] and bool(_DIALECT_KEY.search(data)))


class LearningStore:
    def __init__(self, project: Project, reader: Reader) -> None:
        self._root, self._git = project.root, project.git
        self.files: list[LearningFile] = []
        self.problems: list[str] = []
        readable = sorted(filter(reader.may_read, discovery.documents(project)))
        for path in readable:
            if path.lower().startswith("docs/") and basename(path).lower() not in _INDEXES:
                try:
                    data = read_bytes(project.root, path)
                    if not (is_solution(path) or _may_have_dialect(data)):
                        continue
                    document = Document(path, data)
                except DocumentError as error:
                    self.problems.append(f"{path} was skipped: {error.cause}")
                    continue
                if (dialect := _dialect(document)) or is_solution(path):
                    self.files.append(LearningFile(document, dialect))
        learnings = {file.path for file in self.files}
        self.other_documents = [path for path in readable if path not in learnings]
        self.files.sort(key=lambda file: file.verified or date.min, reverse=True)
        dialects = Counter(file.dialect for file in self.files if file.dialect)
        self.dialect = dialects.most_common(1)[0][0] if dialects else Dialect.PLUGIN

    def label(self, key: str, about: str) -> str | None:
        """Return the commonest value whose words are all in `about`; on a tie, the newest."""
        values = (value for file in self.files for value in as_list(file.get(key)))
        return _most_common(v for v in values if len(v) < 60 and words.coverage(v, about) == 1)

    def label_near(self, key: str, near: Sequence[LearningFile]) -> str | None:
        return _most_common(value for file in near for value in as_list(file.get(key))[:1])

    def tags(self, about: str) -> list[str]:
        counts = Counter(tag for file in self.files for tag in as_list(file.get("tags")))
        return [tag for tag, _ in counts.most_common() if words.coverage(tag, about) == 1][:8]

    def as_spelt(self, path: str) -> str:
        """Reuse a name that exists in another letter case: on macOS and Windows the two are one."""
        parts: list[str] = []
        for part in path.split("/"):
            try:
                names = sorted(os.listdir(os.path.join(self._root, *parts)))
            except OSError:
                names = []
            alike = (name for name in names if name.lower() == part.lower())
            parts.append(part if part in names else next(alike, part))
        return "/".join(parts)

    def folder_of_units(self, kind: str) -> str:
        alike = [file for file in self.files if snake_case(file.get("type")) == kind.lower()]
        default = self.as_spelt(f"docs/{_folder_name(kind)}")
        return _most_common(dirname(file.path) for file in alike) or default

    def folder(self, problem_type: str, kind: str) -> str:
        """A folder that is in use for this kind of learning wins over the default."""
        if self.dialect is Dialect.UNITS:
            return self.folder_of_units(kind)
        name = _folder_name(problem_type)
        folders = [dirname(file.path) for file in self.files]
        if (default := self.as_spelt(f"{SOLUTIONS}/{name}")) in folders:
            return default
        subject = words.content(name)[:1]
        similar = (f for f in folders if words.content(basename(f)) == subject)
        key = "problem_type" if self.dialect is Dialect.PLUGIN else "category"
        used = (dirname(f.path) for f in self.files if snake_case(f.get(key)) == problem_type)
        if found := _most_common(similar) or _most_common(used):
            return found
        # A rule such as `build*/` would keep `build-errors/` from the team, and from search.
        is_ignored = self._git and self._git.ignored([f"{default}/learning.md"])
        return dirname(default) if is_ignored else default


def _folder_name(kind: str) -> str:
    name = kind.lower().replace("_", "-")
    return name if name in _UNCOUNTABLE else f"{name}s"


def _most_common(values: Iterable[str]) -> str | None:
    counts = Counter(values)
    return counts.most_common(1)[0][0] if counts else None
