"""Start the day's refresh in the background. Hooks call this, so it loads little."""

import os
import time
from contextlib import closing, suppress

from truelore.core.errors import TrueloreError
from truelore.project.project import Project
from truelore.releases import factory as corpora
from truelore.system import process

_DAY_SECONDS = 20 * 3600  # A little short, so that the same hour each morning counts.


def is_due(project: Project) -> bool:
    """The first refresh is for a person to start: it may fetch and embed for an hour."""
    if corpora.is_shared():  # It is refreshed by its own workers, and not from every laptop.
        return False
    with suppress(TrueloreError):
        if reader := corpora.reader(project):
            with closing(reader):
                return bool(reader.live()) and time.time() - reader.last_run() > _DAY_SECONDS
    return False


def start_if_due(project: Project) -> bool:
    if is_started := is_due(project):
        if process.in_foreground():
            work_in_background(project.root)
        else:
            process.start(work_in_background, project.root, detach=True)
    return is_started


def work_in_background(folder: str) -> None:
    from truelore.refresh import run as running
    from truelore.refresh.context import Request
    from truelore.system.lock import try_lock

    with Project(folder) as project:
        guard = os.path.join(os.path.dirname(corpora.embedded_path(project)), "daily.lock")
        with try_lock(guard) as taken:
            if taken and is_due(project):
                if not process.in_foreground():
                    process.yield_to_others()
                running.refresh(project, Request(unattended=True))
