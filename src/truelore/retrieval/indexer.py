"""Keep the index up to date with the project's files, so that no stale text is served."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from truelore.core.errors import DocumentError
from truelore.project import access_classes, discovery, paths, tombstones
from truelore.project.project import Project
from truelore.project.tombstones import Tombstones
from truelore.retrieval import stores
from truelore.search.sqlite_index import SqliteIndex
from truelore.search.store import PROJECT, PUBLIC, DocumentEntry, Passage, Store

if TYPE_CHECKING:
    from truelore.documents.document import Document

_TOMBSTONES = "(tombstones)"  # Empty entries under this source list the applied tombstones.


def open_store(project: Project) -> Store:
    return SqliteIndex(project.cache_folder)


def indexed_documents(project: Project) -> list[str]:
    """Return the documents to index. Those in an approved source are served from its release."""
    found = discovery.documents(project)
    if restrictions := access_classes.load(project):  # This branch's registry may lack them.
        found = [path for path in found if not restrictions.classes_of(path)]
    if not os.path.exists(os.path.join(project.root, ".truelore", "sources.json")):
        return found
    from truelore.project import source_registry

    for source in source_registry.load(project.root).values():
        found = [path for path in found if not source.contains(path)]
    return found


def outdated(
    project: Project, store: Store, documents: Sequence[str] = ()
) -> tuple[dict[str, str], list[str]]:
    """Return the new version of each changed document, and the paths that are gone."""
    stored, versions = store.versions(PROJECT), project.files.versions
    current = {path: versions[path] for path in documents or indexed_documents(project)}
    if store.versions(_TOMBSTONES).keys() != set(tombstones.load(project).ids):
        stored = dict.fromkeys(stored, "")  # The tombstones have changed, so reindex everything.
    changed = {path: version for path, version in current.items() if stored.get(path) != version}
    return changed, list(stored.keys() - current.keys())


def update(project: Project, store: Store, changed: dict[str, str], removed: list[str]) -> None:
    if not (changed or removed):
        return
    from truelore.system.parallel import map_in_order

    retracted, applied = tombstones.load(project), store.versions(_TOMBSTONES).keys()
    jobs = [(project.root, path, version, retracted.files) for path, version in changed.items()]
    store.update(PROJECT, map_in_order(_read, jobs), removed)
    if applied != set(retracted.ids) and store.versions(PROJECT).keys() <= changed.keys():
        store.update(stores.PERSONAL, [], store.versions(stores.PERSONAL))
        markers = [(DocumentEntry(_TOMBSTONES, name, ""), ()) for name in retracted.ids]
        store.update(_TOMBSTONES, markers, applied - set(retracted.ids))


def update_personal(project: Project, store: Store) -> None:
    """Index the personal knowledge base, which is outside the project."""
    stored, current = store.versions(stores.PERSONAL), stores.personal_versions(project)
    if stored != current:
        entries, retracted = [], tombstones.load(project)
        for name, version in current.items():
            entry, found = _read(("", paths.path_of(project.root, name), version, retracted.files))
            entries.append((entry._replace(source=stores.PERSONAL, path=name), found))
        store.update(stores.PERSONAL, entries, stored.keys() - current.keys())


def redacted(document: "Document", retracted: Tombstones) -> "Document":
    """Return the document without secrets and retracted text. Lines keep their numbers."""
    from truelore.documents.document import Document
    from truelore.text import secrets

    text = secrets.redact(retracted.without_retracted(document.text))
    return document if text == document.text else Document.from_text(document.path, text)


def _read(job: tuple[str, str, str, tuple[str, ...]]) -> tuple[DocumentEntry, Sequence[Passage]]:
    from truelore.documents.document import Document
    from truelore.search import chunking
    from truelore.verify.claims import parsed_document

    root, path, version, retracted = job
    try:
        document = redacted(Document.load(root, path), tombstones.of_files(retracted))
    except DocumentError as error:
        is_sparse = not os.path.lexists(f"{root}/{path}")  # Left out of a sparse checkout.
        return DocumentEntry(PROJECT, path, version, problem="" if is_sparse else error.cause), []
    parsed = parsed_document.of_document(document)
    entry = DocumentEntry(
        PROJECT, path, version, PUBLIC, document.title, chunking.description(document)
    )
    entry = entry._replace(genre=parsed.document_type, verified=parsed.verified)
    return entry, chunking.split(document, parsed.claims)
