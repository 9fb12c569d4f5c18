"""Which corpus a project's releases are in."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from truelore.core import places
from truelore.core.errors import TrueloreError
from truelore.core.project import Project
from truelore.search import sqlite_reader
from truelore.search.corpus import Corpus, Reader


def company() -> str:
    """Return whose corpus it is. Two companies never see each other's."""
    if not (name := os.environ.get("TRUELORE_COMPANY", "").strip().lower()):
        return "default"
    from truelore.core.sources import NAME

    if not NAME.fullmatch(name):
        raise TrueloreError("TRUELORE_COMPANY takes up to 64 letters, digits, dots and hyphens.")
    return name


def embedded_path(project: Project) -> str:
    return os.path.join(places.clone_state(project), "releases", f"{company()}.db")


def reader(project: Project) -> Reader | None:
    """Return None if there has never been a refresh. Nothing is created."""
    return sqlite_reader.open_reader(embedded_path(project))


def exists(project: Project) -> bool:
    return os.path.exists(embedded_path(project))


@contextmanager
def opened(project: Project) -> Iterator[Corpus]:
    from truelore.search.sqlite_corpus import SqliteCorpus

    path = embedded_path(project)
    with sqlite_reader.translated(path), closing(SqliteCorpus(path)) as corpus:
        yield corpus
