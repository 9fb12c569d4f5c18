"""Keep the store level with the project's files, so that nothing is served in an old form."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

from truelore.answers import personal
from truelore.core import knowledge, places
from truelore.core.errors import DocumentError
from truelore.core.project import Project
from truelore.search.sqlite_store import SqliteStore
from truelore.search.store import PROJECT, Entry, Passage, Store


def open_store(project: Project) -> Store:
    return SqliteStore(os.path.join(project.cache_folder, "passages.db"))


def outdated(project: Project, store: Store) -> tuple[dict[str, str], list[str]]:
    """Return the new version of each changed document, and the paths that are gone."""
    stored, versions = store.versions(PROJECT), project.files.versions
    current = {path: versions[path] for path in knowledge.documents(project)}
    changed = {path: version for path, version in current.items() if stored.get(path) != version}
    return changed, list(stored.keys() - current.keys())


def update(project: Project, store: Store, changed: dict[str, str], removed: list[str]) -> None:
    if changed or removed:
        store.update(PROJECT, _entries(project.root, changed), removed)


def update_personal(project: Project, store: Store) -> None:
    stored, current = store.versions(personal.SOURCE), personal.versions(project)
    if stored != current:
        entries = []
        for name, version in current.items():
            entry, found = _read(("", places.path_of(project.root, name), version))
            entries.append((entry._replace(source=personal.SOURCE, path=name), found))
        store.update(personal.SOURCE, entries, stored.keys() - current.keys())


def _entries(root: str, changed: dict[str, str]) -> Iterator[tuple[Entry, Sequence[Passage]]]:
    from truelore.core.parallel import map_in_order

    return map_in_order(_read, [(root, path, version) for path, version in changed.items()])


def _read(job: tuple[str, str, str]) -> tuple[Entry, Sequence[Passage]]:
    from truelore.core.document import Document
    from truelore.search import passages
    from truelore.verify import reading

    root, path, version = job
    try:
        document = Document.load(root, path)
    except DocumentError as error:
        is_sparse = not os.path.lexists(f"{root}/{path}")
        return Entry(PROJECT, path, version, problem="" if is_sparse else error.cause), []
    read = reading.of_document(document)
    details: dict[str, Any] = {
        "title": document.title,
        "description": passages.description(document),
    }
    entry = Entry(PROJECT, path, version, genre=read.genre, verified=read.verified, **details)
    return entry, passages.split(document, read.claims)
