"""The clone's private record of the access classes that it has seen, and of those lifted."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from truelore.core.errors import DocumentError
from truelore.project import paths, source_registry
from truelore.project.branch_registries import BranchRegistries
from truelore.project.project import Project
from truelore.project.source_registry import Source
from truelore.system import dry_run, json_records
from truelore.system.cache import cached
from truelore.system.lock import LockError, locked

FORMAT_VERSION = 1


class _Record(NamedTuple):
    remembered: set[Source]
    lifted: set[Source]  # Older branches still list these, which must not bring them back.


def in_force(project: Project, path: str, branches: BranchRegistries) -> list[Source]:
    record, checked_out = _load(path), _in_checkout(project)
    committed = _parsed(project, branches.registries)
    seen = checked_out.union(*committed.values())
    if (new := seen - record.remembered - record.lifted) and not dry_run.is_active():
        with suppress(OSError, LockError), _editing(path) as stored:  # `.git` may be read-only.
            stored.remembered.update(new - stored.lifted)
    binding = committed.get(branches.default, set())
    if binding and paths.branch(project) == branches.default_branch:
        binding -= record.lifted  # The change has yet to be pushed.
    return sorted(record.remembered | new | checked_out | binding)


def lift(project: Project, path: str, source_id: str) -> None:
    dropped = {each for each in _load(path).remembered if each.id == source_id}
    if dropped := dropped - _in_checkout(project):
        with _editing(path) as record:
            record.remembered.difference_update(dropped)
            record.lifted.update(dropped)


def impose(path: str, source: Source) -> None:
    with _editing(path) as record:
        record.lifted.discard(source.restriction)
        record.remembered.add(source.restriction)


def _in_checkout(project: Project) -> set[Source]:
    return _restricting(source_registry.load(project.root).values())


def _restricting(sources: Iterable[Source]) -> set[Source]:
    return {source.restriction for source in sources if source.access != "public"}


def _parsed(project: Project, registries: list[bytes]) -> dict[bytes, set[Source]]:
    """Cached, which spares hooks the encoding detector."""

    def rows(data: bytes) -> list[tuple[object, ...]]:
        try:
            return list(map(tuple, _restricting(source_registry.parse(data).values())))
        except DocumentError:
            return []  # It is reported when its branch is checked out.

    path = os.path.join(project.cache_folder, "branch-classes")
    found = cached(path, registries, lambda: list(map(rows, registries))) if registries else []
    return {
        data: set(map(Source._make, each)) for data, each in zip(registries, found, strict=True)
    }


def _load(path: str) -> _Record:
    stored = json_records.load(path, FORMAT_VERSION) or {}
    try:
        lists = (stored.get(name, []) for name in _Record._fields)
        return _Record(*(set(map(source_registry.from_json, each)) for each in lists))
    except (ValueError, TypeError) as error:
        raise DocumentError(path, f"it is damaged ({error}); correct or remove it") from None


@contextmanager
def _editing(path: str) -> Iterator[_Record]:
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with locked(f"{path.removesuffix('.json')}.lock"):
        record = _load(path)
        yield record
        lists = {
            name: [source._asdict() for source in sorted(sources)]
            for name, sources in record._asdict().items()
        }
        json_records.save(path, {"version": FORMAT_VERSION, **lists})
