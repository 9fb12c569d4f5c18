"""The documents that a change can make false, and the index in which to look them up."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from truelore.impact.features import IndexedDocument
from truelore.project import discovery
from truelore.project.access_classes import Reader
from truelore.project.project import Project
from truelore.retrieval import indexer
from truelore.search.sqlite_index import SqliteIndex
from truelore.search.store import PROJECT
from truelore.verify.code.checkout import Checkout
from truelore.verify.filters import document_type, external_names
from truelore.verify.filters.document_type import DocumentType


@contextmanager
def open_index(project: Project) -> Iterator[SqliteIndex]:
    """Bring the search index up to date, or one of our own if that leaves documents out.

    Search takes the documents of an approved source from its release, which may lag behind.
    """
    paths, folder = discovery.documents(project), project.cache_folder
    if len(indexer.indexed_documents(project)) < len(paths):
        folder = os.path.join(folder, "impact")
    with closing(SqliteIndex(folder)) as index:
        indexer.update(project, index, *indexer.outdated(project, index, paths))
        yield index


def current(
    checkout: Checkout, index: SqliteIndex, reader: Reader | None = None
) -> dict[int, IndexedDocument]:
    """Return the documents that describe the project as it is, by their numbers in the index."""
    return {
        number: IndexedDocument(path, size)
        for number, path, genre, size in index.listing(PROJECT)
        if (document_type.in_checkout(checkout, path) or genre) == DocumentType.CURRENT
        and not external_names.is_third_party(checkout, path)
        and (not reader or reader.may_read(path))
    }


def unreadable(index: SqliteIndex, reader: Reader, scopes: Sequence[str]) -> list[str]:
    """Return a notice for each document that could not be indexed."""
    return [
        f"Not read: {path}: {cause}."
        for path, cause in sorted(index.problems().items())
        if discovery.within(path, scopes) and reader.may_read(path)
    ]
