"""Edit the source registry. Only a person does this: a refresh never adds or widens a source."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from truelore.core.errors import TrueloreError
from truelore.project import access_classes, paths, source_registry
from truelore.project.project import Project
from truelore.project.source_registry import Source
from truelore.refresh.sources import kinds, scope
from truelore.refresh.sources.base import SourceSpec
from truelore.system.lock import locked


def spec_of(project: Project, source: Source) -> SourceSpec:
    """Return what a connector needs to know of a source, with a local path made absolute."""
    location = source.location
    if not re.match(r"[\w+.-]+(?:@[\w.-]+:|://)", location):
        location = os.path.normpath(paths.path_of(project.root, location))
    return SourceSpec(source.kind, location, source.ref, source.include, source.exclude)


@contextmanager
def editing(project: Project) -> Iterator[dict[str, Source]]:
    """Yield the sources under a lock, and save them if they were changed.

    Changing a source's access class, or removing the source, lifts the class that it had.
    """
    folder = paths.clone_state(project)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    with locked(os.path.join(folder, "sources.lock")):
        known = source_registry.load(project.root)
        edited = dict(known)
        yield edited
        if edited != known:
            access_classes.load(project)  # It must know the old classes to lift them.
            source_registry.save(project.root, edited.values())
            before, after = ({s.restriction for s in each.values()} for each in (known, edited))
            for source in after - before:
                access_classes.impose(project, source)
            for source in before - after:
                if source.access != access_classes.PUBLIC:
                    access_classes.lift(project, source.id)


def add(project: Project, typed: str, fields: Mapping[str, Any]) -> tuple[Source, bool]:
    """Approve a source, or change the given fields of a known one. Say whether it is new."""
    # A known source is not recognised again, since its location may be unreachable just now.
    if named := source_registry.load(project.root).get(typed):
        spec, location = spec_of(project, named), named.location
    else:
        folders = (
            f for f in (project.folder, os.getcwd()) if os.path.exists(os.path.join(f, typed))
        )
        spec = kinds.recognize(typed, next(folders, project.folder))
        location = spec.location
    if os.path.isabs(location):
        location = "." if location == project.root else paths.name_of(project.root, location)
    with editing(project) as known:
        ref = fields.get("ref", spec.ref)
        old = next((s for s in known.values() if (s.location, s.ref) == (location, ref)), None)
        if old and fields.get("id", old.id) != old.id:
            raise TrueloreError(f"{typed} is already the source `{old.id}`. Remove that first.")
        if not old and fields.get("id") in known:
            raise TrueloreError(f"the id `{fields['id']}` is taken. Choose another with --id.")
        base = old or Source(_free_id(project, location, known), spec.kind, location, ref=ref)
        if not base.owner and project.git:
            base = base._replace(owner=project.git.run("config", "user.name").strip())
        try:
            source = source_registry.from_json(base._asdict() | dict(fields))
        except ValueError as error:
            raise TrueloreError(f"{error}.") from None
        scope.check_patterns(spec_of(project, source))
        source_registry.approve(project, [] if named else [source])
        known[source.id] = source
    return source, old is None


def _free_id(project: Project, location: str, known: Mapping[str, Source]) -> str:
    path = location if location != "." else project.root
    if re.match(r"https?://", path) and not path.rstrip("/").endswith(".git"):
        name = path.split("/")[2]
    else:
        name = os.path.splitext(os.path.basename(path.rstrip("/")))[0]
    stem = re.sub(r"[^a-z0-9.]+", "-", name.lower()).strip(".-")[:56] or "source"
    taken = {*known, "project", "personal"}
    if paths.is_outside(location) or ".." in location.split("/") or "://" in location:
        taken |= {name.lower() for name in os.listdir(project.root)}  # The id prefixes its paths.
    names = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2)))
    return next(name for name in names if name not in taken)


def _find(known: Mapping[str, Source], name: str) -> Source:
    found = known.get(name) or next((s for s in known.values() if s.location == name), None)
    if not found:
        raise TrueloreError(f"no source has the id {name}. See `truelore source list`.")
    return found


def remove(project: Project, names: Sequence[str]) -> list[Source]:
    with editing(project) as known:
        return [known.pop(_find(known, name).id) for name in names]


def held_elsewhere(project: Project) -> list[Source]:
    """Return the restrictions that are in force although the registry here does not give them."""
    listed = {source.restriction for source in source_registry.load(project.root).values()}
    return [each for each in access_classes.load(project).sources if each not in listed]


def lift(project: Project, names: Sequence[str]) -> list[Source]:
    """Lift the classes that the registry here no longer gives to these sources. Return them."""
    held = held_elsewhere(project)
    if unknown := set(names) - {source.id for source in held}:
        raise TrueloreError(
            f"{min(unknown)} has no access class from another branch. To change one that this "
            f"registry gives, run: truelore source add {min(unknown)} --access public"
        )
    for name in names:
        access_classes.lift(project, name)
    return [source for source in held if source.id in names]


def approve(project: Project, names: Sequence[str] | None) -> list[Source]:
    """Let refresh read sources that a teammate committed; with None, all of them."""
    with editing(project) as known:
        chosen = list(known.values()) if names is None else [_find(known, n) for n in names]
        source_registry.approve(project, chosen)
    return chosen
