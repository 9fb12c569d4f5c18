"""Describe the shared database, migrate it, and move the embedded releases into it."""

import os
import time
from collections.abc import Callable
from typing import Any

from truelore.core.errors import TrueloreError
from truelore.project import source_registry, tombstones
from truelore.project.project import Project
from truelore.refresh import purge, subscriptions
from truelore.releases import factory as corpora

_WAIT_SECONDS = 60


def status(project: Project) -> dict[str, Any]:
    """It changes nothing, and needs only a reader's rights."""
    database = corpora.database(project)
    report = database.describe()
    report |= {"release": None, "passages": 0, "embedded": 0, "sources": []}
    if report["state"] == "current":
        with database.opened() as corpus, corpus.pinned() as live:
            wanting: dict[str, list[str]] = {}
            for each in corpus.listings():
                wanting.setdefault(each.source, []).append(each.repository)
            embedded, passages = corpus.coverage() if live else (0, 0)
        listed = [{"id": source, "repositories": names} for source, names in wanting.items()]
        report |= {"release": live, "passages": passages, "embedded": embedded, "sources": listed}
    return report


def migrate(project: Project) -> None:
    with corpora.database(project).opened():
        pass


def move_in(project: Project, progress: Callable[[int, int], None]) -> str:
    """Return the embedded file, which stays."""
    database, path = corpora.database(project), corpora.embedded_path(project)
    if not os.path.exists(path):
        raise TrueloreError(f"there are no embedded releases to import: {path} does not exist.")
    from truelore.releases.postgres import import_sqlite

    listed = subscriptions.of_sources(
        source_registry.load(project.root).values(), subscriptions.repository(project)
    )
    deadline = time.monotonic() + _WAIT_SECONDS
    with (
        corpora.embedded(path) as old,
        database.opened() as new,
        old.lock(deadline) as is_old_free,
        new.lock(deadline) as is_new_free,
    ):
        if not (is_old_free and is_new_free):
            raise TrueloreError("a refresh is running. Nothing was changed. Try again after it.")
        if problems := (retracted := tombstones.load(project)).problems:
            raise TrueloreError(f"{problems[0]}. Nothing was changed.")
        if purge.retracted(old, retracted):  # The database's log would keep it.
            purge.erase(project, old)
        with new.writing():
            import_sqlite.move_in(old, new, progress)
            new.sync_tombstones(retracted)
            new.set_listings(listed)
    return path
