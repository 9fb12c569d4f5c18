"""Change the registry. Only a person does this: a refresh never adds a source or widens one."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from truelore.core.errors import TrueloreError
from truelore.project import paths, source_registry
from truelore.project.project import Project
from truelore.project.source_registry import Source
from truelore.refresh.sources import factory as choice
from truelore.refresh.sources.base import Place
from truelore.system.lock import locked


def place_of(project: Project, source: Source) -> Place:
    location = source.location
    if not re.match(r"[\w+.-]+(?:@[\w.-]+:|://)", location):
        location = os.path.normpath(paths.path_of(project.root, location))
    return Place(source.kind, location, source.ref, source.include, source.exclude)


@contextmanager
def editing(project: Project) -> Iterator[dict[str, Source]]:
    folder = paths.clone_state(project)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    with locked(os.path.join(folder, "sources.lock")):
        known = source_registry.load(project.root)
        edited = dict(known)
        yield edited
        if edited != known:
            source_registry.save(project.root, edited.values())


def add(project: Project, typed: str, fields: Mapping[str, Any]) -> tuple[Source, bool]:
    """Approve a source, or change the given fields of a known one. Say whether it is new."""
    if named := source_registry.load(project.root).get(
        typed
    ):  # Its place may be out of reach just now.
        place, location = place_of(project, named), named.location
    else:
        near = (f for f in (project.folder, os.getcwd()) if os.path.exists(os.path.join(f, typed)))
        place = choice.place_of(typed, next(near, project.folder))
        location = place.location
    if os.path.isabs(location):
        location = "." if location == project.root else paths.name_of(project.root, location)
    with editing(project) as known:
        ref = fields.get("ref", place.ref)
        old = next((s for s in known.values() if (s.location, s.ref) == (location, ref)), None)
        if old and fields.get("id", old.id) != old.id:
            raise TrueloreError(f"{typed} is already the source `{old.id}`. Remove that first.")
        if not old and fields.get("id") in known:
            raise TrueloreError(f"the id `{fields['id']}` is taken. Choose another with --id.")
        base = old or Source(_free_id(project, location, known), place.kind, location, ref=ref)
        base = base if base.owner else base._replace(owner=_person(project))
        try:
            source = source_registry.from_json(base._asdict() | dict(fields))
        except ValueError as error:
            raise TrueloreError(f"{error}.") from None
        choice.contains(place_of(project, source), "a.md")  # It refuses a malformed pattern.
        source_registry.approve(project, [] if named else [source])
        known[source.id] = source
    return source, old is None


def _person(project: Project) -> str:
    return project.git.run("config", "user.name").strip() if project.git else ""


def _free_id(project: Project, location: str, known: Mapping[str, Source]) -> str:
    path = location if location != "." else project.root
    is_site = re.match(r"https?://", path) and not path.rstrip("/").endswith(".git")
    name = (
        path.split("/")[2] if is_site else os.path.splitext(os.path.basename(path.rstrip("/")))[0]
    )
    stem = re.sub(r"[^a-z0-9.]+", "-", name.lower()).strip(".-")[:56] or "source"
    taken = {*known, "project", "personal"}
    if not Source("", "folder", location).is_in_project or "://" in location:
        taken |= {name.lower() for name in os.listdir(project.root)}  # The id starts its paths.
    names = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2)))
    return next(name for name in names if name not in taken)


def _named(known: Mapping[str, Source], name: str) -> Source:
    found = known.get(name) or next((s for s in known.values() if s.location == name), None)
    if not found:
        raise TrueloreError(f"no source has the id {name}. See `truelore source list`.")
    return found


def remove(project: Project, names: Sequence[str]) -> list[Source]:
    with editing(project) as known:
        return [known.pop(_named(known, name).id) for name in names]


def approve(project: Project, names: Sequence[str] | None) -> list[Source]:
    """Let refresh read sources that a teammate committed; with None, all of them."""
    with editing(project) as known:
        chosen = list(known.values()) if names is None else [_named(known, n) for n in names]
        source_registry.approve(project, chosen)
    return chosen
