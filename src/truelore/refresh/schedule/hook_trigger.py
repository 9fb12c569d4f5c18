"""Start the day's refresh in the background. Hooks call this, so it imports little."""

import os
import time
from contextlib import closing, suppress

from truelore.core.errors import TrueloreError
from truelore.project.project import Project
from truelore.releases import factory
from truelore.system import process

_DAY_SECONDS = 20 * 3600  # A little short, so that it is due at the same hour each day.


def is_due(project: Project) -> bool:
    """Never true before the first refresh, which may take an hour: a person starts that."""
    if factory.is_shared():  # It is refreshed by its own workers, and not from every laptop.
        return False
    with suppress(TrueloreError):
        if reader := factory.reader(project):
            with closing(reader):
                return bool(reader.live()) and time.time() - reader.last_run() > _DAY_SECONDS
    return False


def start_if_due(project: Project) -> bool:
    if not is_due(project):
        return False
    lock_path = os.path.join(os.path.dirname(factory.embedded_path(project)), "daily.lock")
    return process.start_singleton(work_in_background, project.root, lock_path)


def work_in_background(folder: str) -> None:
    from truelore.refresh.context import RefreshRequest
    from truelore.refresh.run import refresh

    with Project(folder) as project:
        if is_due(project):  # Another job may have finished before this one got the lock.
            process.lower_priority()
            refresh(project, RefreshRequest(unattended=True))
