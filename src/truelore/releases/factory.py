"""Open a project's releases: in PostgreSQL if a database is named, and otherwise in SQLite."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from typing import TYPE_CHECKING

from truelore.core.errors import TrueloreError
from truelore.project import paths
from truelore.project.project import Project

if TYPE_CHECKING:
    from truelore.releases.postgres.connect import Database
    from truelore.releases.sqlite.writer import SqliteCorpus
    from truelore.releases.store import Corpus, ReleaseReader


def company() -> str:
    """Return the tenant's name. Two companies never see each other's releases."""
    if not (name := os.environ.get("TRUELORE_COMPANY", "").strip().lower()):
        return "default"
    from truelore.project.source_registry import NAME

    if not NAME.fullmatch(name):
        raise TrueloreError("TRUELORE_COMPANY takes up to 64 letters, digits, dots and hyphens.")
    return name


def database_url() -> str:
    """It may hold a password, so it is never read from a committed file."""
    return os.environ.get("TRUELORE_DATABASE_URL", "").strip()


def is_shared() -> bool:
    return bool(database_url())


def database(project: Project) -> "Database":
    if not is_shared():
        raise TrueloreError("there is no database. Name one in TRUELORE_DATABASE_URL.")
    try:
        import psycopg  # noqa: F401
    except ImportError:
        from truelore.releases.store import CorpusError

        raise CorpusError(
            "TRUELORE_DATABASE_URL is set, but the PostgreSQL driver is not installed. "
            "Install truelore with its `postgres` extra."
        ) from None
    from truelore.releases.postgres.connect import Database

    return Database(project, database_url(), company())


def embedded_path(project: Project) -> str:
    return os.path.join(paths.clone_state(project), "releases", f"{company()}.db")


def reader(project: Project) -> "ReleaseReader | None":
    """Nothing is created. Before the first refresh, the result is None or has no release."""
    if is_shared():
        return database(project).reader()
    from truelore.releases.sqlite.reader import open_reader

    return open_reader(embedded_path(project))


def exists(project: Project) -> bool:
    if is_shared():
        return database(project).exists()
    return os.path.exists(embedded_path(project))


def opened(project: Project) -> AbstractContextManager["Corpus"]:
    """Open the corpus for writing, and create it if need be."""
    if is_shared():
        return database(project).opened(defer_migration=True)
    return embedded(embedded_path(project))


@contextmanager
def embedded(path: str) -> Iterator["SqliteCorpus"]:
    from truelore.releases.sqlite.reader import corpus_errors
    from truelore.releases.sqlite.writer import SqliteCorpus

    with corpus_errors(path), closing(SqliteCorpus(path)) as corpus:
        yield corpus
