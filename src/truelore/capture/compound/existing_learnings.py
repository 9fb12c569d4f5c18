"""The learnings that a project already has, in any of three dialects, and the words they use."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from enum import StrEnum
from typing import Any, NamedTuple

from truelore.core import dates
from truelore.core.errors import DocumentError
from truelore.documents.document import Document
from truelore.judge import base
from truelore.project import discovery
from truelore.project.project import Project
from truelore.text import words

SOLUTIONS = "docs/solutions"
_UNIT_TYPES = {*(name.lower() for name in base.TYPES), "fact", "reference", "obsolete"}
_RETIRED = ("superseded", "deprecated", "historical", "abandoned", "stale")
_INDEXES = ("readme.md", "index.md")


class Dialect(StrEnum):
    PLUGIN = "compound-engineering"  # `problem_type` names the kind of problem.
    TEMPLATE = "solution template"  # `problem_type` is `bug` or `knowledge`.
    UNITS = "memory units"  # `type` and `authority_level`, under any folder of `docs`.


def folded(value: object) -> str:
    """Read `Needs Review` as `needs_review`."""
    return re.sub(r"[\s-]+", "_", str(value or "").strip().lower())


def listed(value: Any) -> list[str]:
    return (
        [str(each) for each in value] if isinstance(value, list) else [str(value)] if value else []
    )


class Unit(NamedTuple):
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
        return folded(self.get("status")) if folded(self.get("status")) in _RETIRED else "active"

    @property
    def verified(self) -> date | None:
        keys = ("last_verified", "last_refreshed", "last_updated", "date", "created")
        return max(filter(None, (dates.parse(self.get(key)) for key in keys)), default=None)


def _dialect(document: Document) -> Dialect | None:
    get = document.front_matter.get
    if problem_type := folded(get("problem_type")):
        return Dialect.TEMPLATE if problem_type in ("bug", "knowledge") else Dialect.PLUGIN
    is_unit = get("authority_level") or (folded(get("type")) in _UNIT_TYPES and get("id"))
    return Dialect.UNITS if is_unit else None


class Corpus:
    def __init__(self, project: Project) -> None:
        self.units: list[Unit] = []
        self.problems: list[str] = []
        for path in sorted(discovery.documents(project)):
            if path.startswith("docs/") and path.rpartition("/")[2].lower() not in _INDEXES:
                try:
                    document = Document.load(project.root, path)
                except DocumentError as error:
                    self.problems.append(f"{path} was skipped: {error.cause}")
                    continue
                if (dialect := _dialect(document)) or path.startswith(f"{SOLUTIONS}/"):
                    self.units.append(Unit(document, dialect))
        self.units.sort(key=lambda unit: unit.verified or date.min, reverse=True)
        dialects = Counter(unit.dialect for unit in self.units if unit.dialect)
        self.dialect = dialects.most_common(1)[0][0] if dialects else Dialect.PLUGIN

    def label(self, key: str, about: str) -> str | None:
        """Return the commonest value whose words are all in `about`; on a tie, the newest."""
        values = (value for unit in self.units for value in listed(unit.get(key)))
        return _commonest(v for v in values if len(v) < 60 and words.coverage(v, about) == 1)

    def label_near(self, key: str, near: Sequence[Unit]) -> str | None:
        return _commonest(value for unit in near for value in listed(unit.get(key))[:1])

    def tags(self, about: str) -> list[str]:
        counts = Counter(tag for unit in self.units for tag in listed(unit.get("tags")))
        return [tag for tag, _ in counts.most_common() if words.coverage(tag, about) == 1][:8]

    def folder_of_units(self, kind: str) -> str:
        alike = [unit for unit in self.units if folded(unit.get("type")) == kind.lower()]
        default = f"docs/{kind.lower()}{'s' * (kind not in ('Architecture', 'History'))}"
        return _commonest(unit.path.rpartition("/")[0] for unit in alike) or default

    def folder(self, problem_type: str, kind: str) -> str:
        """A folder that is in use for this kind of learning wins over the default."""
        if self.dialect is Dialect.UNITS:
            return self.folder_of_units(kind)
        name = problem_type.replace("_", "-") + "s" * (problem_type != "developer_experience")
        folders = [unit.path.rpartition("/")[0] for unit in self.units]
        if f"{SOLUTIONS}/{name}" in folders:
            return f"{SOLUTIONS}/{name}"
        subject = words.content(name)[:1]
        similar = (f for f in folders if words.content(f.rpartition("/")[2]) == subject)
        key = "problem_type" if self.dialect is Dialect.PLUGIN else "category"
        used = (
            f
            for f, u in zip(folders, self.units, strict=True)
            if folded(u.get(key)) == problem_type
        )
        return _commonest(similar) or _commonest(used) or f"{SOLUTIONS}/{name}"


def _commonest(values: Iterable[str]) -> str | None:
    counts = Counter(values)
    return counts.most_common(1)[0][0] if counts else None
