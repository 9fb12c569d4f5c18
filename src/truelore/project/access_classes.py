"""The access classes of the project's files, and what one reader may see of them.

A class belongs to the clone, not to a branch: it holds wherever any known registry gave it, until
a person lifts it. Without any class, this module imports almost nothing, as hooks use it.
"""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from truelore.project import branch_registries, paths
from truelore.project.project import Project

if TYPE_CHECKING:
    from truelore.project.source_registry import Source

PUBLIC = "public"


class Restrictions:
    """The sources that have a class other than `public`. False if there are none."""

    def __init__(self, root: str, sources: Sequence["Source"] = ()) -> None:
        self._root, self.sources = root, sources

    def __bool__(self) -> bool:
        return bool(self.sources)

    def classes_of(self, path: str) -> frozenset[str]:
        """Return the classes that a reader needs. `path` is a file's name, or a hit's path."""
        return frozenset(each.access for each in self.sources if self._covers(each, path))

    def _covers(self, source: "Source", path: str) -> bool:
        if source.is_in_project or paths.is_outside(path):
            return source.contains_file(path)
        is_shown_there = path.startswith(source.display_prefix)
        return is_shown_there and not os.path.exists(os.path.join(self._root, path))

    def may_quote(self, origin: str, destination: str) -> bool:
        """Say whether everyone who may read `destination` may also read `origin`."""
        return self.classes_of(origin) <= self.classes_of(destination)


class Reader:
    def __init__(self, restrictions: Restrictions, classes: Iterable[str] = ()) -> None:
        self.restrictions, self.classes = restrictions, frozenset(classes)

    @property
    def may_read_all(self) -> bool:
        return all(source.access in self.classes for source in self.restrictions.sources)

    def may_read(self, path: str) -> bool:
        return self.restrictions.classes_of(path) <= self.classes


def granted(named: Iterable[str] | None = None) -> tuple[str, ...]:
    """Return the public class, those in TRUELORE_ACCESS, and those `named`."""
    listed = ",".join((os.environ.get("TRUELORE_ACCESS", ""), *(named or ())))
    return tuple(sorted({PUBLIC, *listed.lower().replace(",", " ").split()}))


def reader(project: Project, named: Iterable[str] | None = None) -> Reader:
    return Reader(load(project), granted(named))


def record_path(project: Project) -> str:
    return os.path.join(paths.clone_state(project), "access-classes.json")


def load(project: Project, use_git: bool = True) -> Restrictions:
    """Return the restrictions in force. Those that are new to this clone are remembered."""
    branches = (
        branch_registries.load(project) if use_git else branch_registries.BranchRegistries([])
    )
    record = record_path(project)
    registry = os.path.join(project.root, branch_registries.REGISTRY)
    if not (branches.registries or os.path.exists(registry) or os.path.exists(record)):
        return Restrictions(project.root)
    from truelore.project import access_record

    return Restrictions(project.root, access_record.in_force(project, record, branches))


def impose(project: Project, source: "Source") -> None:
    """Give a source's class to every branch, even if it was lifted before."""
    from truelore.project import access_record

    if source.access != PUBLIC:
        access_record.impose(record_path(project), source)


def lift(project: Project, source_id: str) -> None:
    """Drop a source's classes, except those that the checkout or the default branch still gives."""
    from truelore.project import access_record

    load(project)
    access_record.lift(project, record_path(project), source_id)


def left_out(what: str) -> str:
    """Return the notice for something, such as "2 findings", that a reader is not shown."""
    return f"Left out: {what} of an access class that you lack. `--access CLASS` includes it"
