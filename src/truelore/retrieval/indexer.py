"""Keep the store level with the project's files, so that nothing is served in an old form."""

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from truelore.core.errors import DocumentError
from truelore.project import discovery, tombstones
from truelore.project import paths as places
from truelore.project.project import Project
from truelore.project.tombstones import Tombstones
from truelore.retrieval import stores
from truelore.search.sqlite_index import SqliteStore
from truelore.search.store import PROJECT, Entry, Passage, Store

if TYPE_CHECKING:
    from truelore.documents.document import Document

_TOMBSTONES = "(tombstones)"  # Empty entries under this source name those that the index heeds.


def open_store(project: Project) -> Store:
    return SqliteStore(os.path.join(project.cache_folder, "passages.db"))


def own_documents(project: Project) -> list[str]:
    """Return what is served live. A folder that is an approved source is served from a release."""
    paths = discovery.documents(project)
    if not os.path.exists(os.path.join(project.root, ".truelore", "sources.json")):
        return paths
    from truelore.project import source_registry

    for source in source_registry.load(project.root).values():
        paths = [path for path in paths if not source.holds(path)]
    return paths


def outdated(project: Project, store: Store) -> tuple[dict[str, str], list[str]]:
    """Return the new version of each changed document, and the paths that are gone."""
    stored, versions = store.versions(PROJECT), project.files.versions
    current = {path: versions[path] for path in own_documents(project)}
    if store.versions(_TOMBSTONES).keys() != set(tombstones.load(project).ids):
        stored = dict.fromkeys(stored, "")
    changed = {path: version for path, version in current.items() if stored.get(path) != version}
    return changed, list(stored.keys() - current.keys())


def update(project: Project, store: Store, changed: dict[str, str], removed: list[str]) -> None:
    if not (changed or removed):
        return
    retracted, applied = tombstones.load(project), store.versions(_TOMBSTONES).keys()
    store.update(PROJECT, _entries(project.root, changed, retracted), removed)
    if applied != set(retracted.ids) and store.versions(PROJECT).keys() <= changed.keys():
        store.update(stores.SOURCE, [], store.versions(stores.SOURCE))
        marks = [(Entry(_TOMBSTONES, name, ""), ()) for name in retracted.ids]
        store.update(_TOMBSTONES, marks, applied - set(retracted.ids))


def update_personal(project: Project, store: Store) -> None:
    stored, current = store.versions(stores.SOURCE), stores.versions(project)
    if stored != current:
        entries, retracted = [], tombstones.load(project)
        for name, version in current.items():
            entry, found = _read(("", places.path_of(project.root, name), version, retracted.files))
            entries.append((entry._replace(source=stores.SOURCE, path=name), found))
        store.update(stores.SOURCE, entries, stored.keys() - current.keys())


def fit_to_serve(document: "Document", retracted: Tombstones) -> "Document":
    """Return the document without secrets and retracted text. Lines keep their numbers."""
    from truelore.documents.document import Document
    from truelore.text import secrets

    text = secrets.redact(retracted.cleared(document.text))
    return document if text == document.text else Document.from_text(document.path, text)


def _entries(
    root: str, changed: dict[str, str], retracted: Tombstones
) -> Iterator[tuple[Entry, Sequence[Passage]]]:
    from truelore.system.parallel import map_in_order

    jobs = [(root, path, version, retracted.files) for path, version in changed.items()]
    return map_in_order(_read, jobs)


def _read(job: tuple[str, str, str, tuple[str, ...]]) -> tuple[Entry, Sequence[Passage]]:
    from truelore.documents.document import Document
    from truelore.search import chunking
    from truelore.verify.claims import parsed_document

    root, path, version, retracted = job
    try:
        document = fit_to_serve(Document.load(root, path), tombstones.of_files(retracted))
    except DocumentError as error:
        is_sparse = not os.path.lexists(f"{root}/{path}")
        return Entry(PROJECT, path, version, problem="" if is_sparse else error.cause), []
    read = parsed_document.of_document(document)
    details: dict[str, Any] = {
        "title": document.title,
        "description": chunking.description(document),
    }
    entry = Entry(PROJECT, path, version, genre=read.genre, verified=read.verified, **details)
    return entry, chunking.split(document, read.claims)
