"""The registry of approved sources, `.truelore/sources.json`, and what this person approved.

The registry is committed, so it comes from whoever wrote the repository. A source outside
the project is therefore read only after this user has approved it.
"""

import os
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from truelore.core.errors import DocumentError
from truelore.project import branch_registries, paths
from truelore.project.discovery import matcher, within
from truelore.project.project import Project
from truelore.system import json_records
from truelore.system.cache import digest

REGISTRY = branch_registries.REGISTRY
FORMAT_VERSION = 1
KINDS = ("folder", "git", "page", "sitemap")
AUTHORITIES = ("authoritative", "reference", "informal")  # The strongest first.
NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}")  # Of a source, an access class or a company.
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800, "y": 31_536_000}


class Source(NamedTuple):
    id: str
    kind: str
    location: str  # A URL, or a name in the sense of `paths.name_of`.
    owner: str = ""
    authority: str = "reference"
    access: str = "public"
    max_age: str = "7d"
    retention: str = ""  # Empty keeps text for good.
    required: bool = True
    ref: str = ""
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()  # Documents that are never quarantined.

    @property
    def location_hash(self) -> str:
        """A hash of where it is read from."""
        return digest(os.fsencode(f"{self.kind}\0{self.location}\0{self.ref}"))[:16]

    @property
    def is_in_project(self) -> bool:
        is_inside = not paths.is_outside(self.location) and ".." not in self.location.split("/")
        return self.kind == "folder" and is_inside

    @property
    def restriction(self) -> "Source":
        """The source without the fields that have no bearing on who may read what."""
        scope = Source(self.id, self.kind, self.location, access=self.access)
        return scope._replace(include=self.include, exclude=self.exclude)

    def contains(self, path: str) -> bool:
        """Say whether a path of the project is one of its documents."""
        return self.is_in_project and self.contains_file(path)

    def contains_file(self, path: str) -> bool:
        """Like `contains`, but also for a name from `paths.name_of` that lies outside."""
        folder = "" if self.location == "." else self.location
        is_same_side = paths.is_outside(path) == paths.is_outside(folder)
        if self.kind != "folder" or not is_same_side or not within(path, [folder]):
            return False
        name = path.removeprefix(f"{self.location}/")
        return (not self.include or matcher(self.include)(name)) and not matcher(self.exclude)(name)

    @property
    def display_prefix(self) -> str:
        """How the paths of its documents start, if it lies outside the project."""
        if self.kind == "sitemap":
            return self.location.rpartition("/")[0] + "/"
        return self.display_path("") or self.location

    def display_path(self, name: str) -> str:
        """Return the path under which one of its documents is shown."""
        if self.kind in ("page", "sitemap"):
            return name
        if not self.is_in_project:
            return f"{self.id}/{name}"
        is_one_file = "." in name and f"/{self.location}".endswith(f"/{name}")
        return self.location if is_one_file else f"{self.location}/{name}".removeprefix("./")


def seconds(duration: str) -> float:
    """Read `12h`, `7d` or `2 weeks`. A bare number is days, and "" is for ever."""
    if not duration:
        return float("inf")
    units = "s|sec|second|m|min|minute|h|hour|d|day|w|week|y|year"
    if not (found := re.fullmatch(rf"(\d{{1,9}}) ?(?:({units})s?)?", duration.strip().lower())):
        raise ValueError(f"{duration!r} is no length of time; write it as 12h, 7d, 4w or 1y")
    return int(found[1]) * _SECONDS[(found[2] or "d")[0]]


def from_json(fields: Any) -> Source:
    """Raise ValueError, naming the field, if this is no valid source."""
    if not isinstance(fields, dict) or not {"id", "kind", "location"} <= fields.keys():
        raise ValueError("a source needs `id`, `kind` and `location`")
    values: dict[str, Any] = {}
    for key, value in fields.items():
        if key not in Source._fields:
            raise ValueError(f"a source has no field `{key}`")
        expected = type(Source._field_defaults.get(key, ""))
        value = tuple(value) if expected is tuple and isinstance(value, list) else value
        if type(value) is not expected or not _is_printable(value):
            raise ValueError(f"`{key}` has the wrong type, or a control character")
        values[key] = str(value).lower() if key in ("kind", "authority", "access") else value
    source = Source(**values)
    for key, known in (("kind", KINDS), ("authority", AUTHORITIES)):
        if getattr(source, key) not in known:
            raise ValueError(f"`{key}` must be one of: {', '.join(known)}")
    for key in ("id", "access"):
        if not NAME.fullmatch(getattr(source, key)):
            raise ValueError(f"`{key}` takes up to 64 small letters, digits, dots and hyphens")
    if source.id in ("project", "personal"):
        raise ValueError(f"the id `{source.id}` is taken by truelore itself")
    for duration in (source.max_age, source.retention):
        seconds(duration)
    return source


def _is_printable(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(isinstance(item, str) and item.isprintable() for item in value)
    return isinstance(value, bool) or value.isprintable()


def load(root: str) -> dict[str, Source]:
    try:
        return _sources(json_records.load_settings(os.path.join(root, REGISTRY), FORMAT_VERSION))
    except DocumentError as error:
        raise DocumentError(REGISTRY, error.cause) from None


def parse(data: bytes) -> dict[str, Source]:
    """Read a registry that is not in the work tree."""
    record = json_records.parse(REGISTRY, data, any_encoding=True)
    json_records.require_version(REGISTRY, record.get("version"), FORMAT_VERSION)
    return _sources(record)


def _sources(record: dict[str, Any] | None) -> dict[str, Source]:
    try:
        listed = record.get("sources") if record else []
        if not isinstance(listed, list):
            raise ValueError("`sources` must be a list")
        found = {source.id: source for source in map(from_json, listed)}
        if len(found) < len(listed):
            raise ValueError("two sources have the same `id`")
    except ValueError as error:
        raise DocumentError(REGISTRY, f"{error}; correct it") from None
    return found


def save(root: str, sources: Iterable[Source]) -> None:
    path = os.path.join(root, REGISTRY)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    listed = [source._asdict() for source in sources]
    stored = json_records.load(path, any_encoding=True) or {}
    json_records.save(path, stored | {"version": FORMAT_VERSION, "sources": listed})


def _approvals(project: Project) -> str:
    return os.path.join(paths.clone_state(project), "approved-sources.json")


def _approved_places(project: Project) -> list[str]:
    listed = (json_records.load(_approvals(project), FORMAT_VERSION) or {}).get("places")
    return list(map(str, listed)) if isinstance(listed, list) else []


def approved(project: Project, sources: Iterable[Source]) -> list[Source]:
    """Return those that may be read: what this person approved, and the project's own folders."""

    def is_own(source: Source) -> bool:
        real = os.path.realpath(os.path.join(project.root, source.location))
        return source.is_in_project and f"{real}{os.sep}".startswith(f"{project.root}{os.sep}")

    known = _approved_places(project)
    return [source for source in sources if source.location_hash in known or is_own(source)]


def approve(project: Project, sources: Iterable[Source]) -> None:
    known = {*_approved_places(project), *(source.location_hash for source in sources)}
    json_records.save(_approvals(project), {"version": FORMAT_VERSION, "places": sorted(known)})
