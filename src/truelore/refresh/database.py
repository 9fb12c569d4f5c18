"""Describe the shared database, migrate it, and move the embedded releases into it."""

import os
import time
from collections.abc import Callable
from typing import Any

from truelore.core.errors import TrueloreError
from truelore.project import source_registry, tombstones
from truelore.project.project import Project
from truelore.refresh import purge, subscriptions
from truelore.releases import factory

_WAIT_SECONDS = 60


def status(project: Project) -> dict[str, Any]:
    """Describe the database. This changes nothing, and needs only read access."""
    database = factory.database(project)
    report = database.describe()
    report |= {"release": None, "passages": 0, "embedded": 0, "sources": []}
    if database.is_readable():
        with database.opened(defer_migration=True) as corpus, corpus.pinned() as live:
            subscribers: dict[str, list[str]] = {}
            for each in corpus.listings():
                subscribers.setdefault(each.source, []).append(each.repository)
            embedded, passages = corpus.coverage() if live else (0, 0)
        listed = [{"id": source, "repositories": names} for source, names in subscribers.items()]
        report |= {"release": live, "passages": passages, "embedded": embedded, "sources": listed}
    return report


def migrate(project: Project) -> None:
    with factory.database(project).opened():
        pass


def import_embedded(project: Project, progress: Callable[[int, int], None]) -> str:
    """Copy the embedded releases into the database. Return their file, which is kept."""
    database, path = factory.database(project), factory.embedded_path(project)
    if not os.path.exists(path):
        raise TrueloreError(f"there are no embedded releases to import: {path} does not exist.")
    from truelore.releases.postgres import import_sqlite

    sources = source_registry.load(project.root).values()
    listed = subscriptions.of_sources(sources, subscriptions.repository(project))
    deadline = time.monotonic() + _WAIT_SECONDS
    with (
        factory.embedded(path) as old,
        database.opened() as new,
        old.lock(deadline) as is_old_free,
        new.lock(deadline) as is_new_free,
    ):
        if not (is_old_free and is_new_free):
            raise TrueloreError("a refresh is running. Nothing was changed. Try again after it.")
        retracted = tombstones.load(project)
        if retracted.problems:
            raise TrueloreError(f"{retracted.problems[0]}. Nothing was changed.")
        if purge.retracted(old, retracted):  # Or it would reach the database's log.
            purge.erase(project, old)
        with new.writing():
            import_sqlite.copy_corpus(old, new, progress)
            new.sync_tombstones(retracted)
            new.set_listings(listed)
    return path
