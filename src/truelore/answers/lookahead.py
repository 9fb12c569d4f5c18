"""Judge every passage ahead of need, so that a search in a large project only looks verdicts up."""

import os
import time
from contextlib import closing
from itertools import islice

from truelore.answers import indexing
from truelore.answers.verdicts import Verdicts
from truelore.core import background
from truelore.core.cache import cache_home
from truelore.core.files import lock
from truelore.core.project import Project
from truelore.search.store import PROJECT, Store

# In a smaller project, the passages that searches return are soon all judged anyway.
_MIN_PASSAGES = 1000
_PAUSE_SECONDS = 600
_BACKGROUND_SECONDS = 120
_BATCH = 2000


def judge_all(project: Project, store: Store, seconds: float = float("inf")) -> None:
    deadline, passages = time.monotonic() + seconds, store.with_claims(PROJECT)
    with closing(Verdicts(project)) as verdicts:
        while time.monotonic() < deadline and (batch := list(islice(passages, _BATCH))):
            verdicts.of_passages(batch)
            project.memo.save()


def start_if_due(project: Project, store: Store) -> None:
    """Every edit outdates the verdicts, so this work is repeated only now and then."""
    if store.coverage()[1] < _MIN_PASSAGES or not os.access(project.cache_folder, os.W_OK):
        return
    if time.time() - (project.memo.get("looked ahead") or 0) > _PAUSE_SECONDS:
        project.memo.put("looked ahead", time.time())
        if background.in_foreground():
            judge_all(project, store)
        else:
            background.start(work_in_background, project.root, detach=True)


def work_in_background(folder: str) -> None:
    with lock(os.path.join(cache_home(), "verdicts.lock"), wait=False) as taken:
        if taken:
            background.yield_to_others()
            with Project(folder) as project, closing(indexing.open_store(project)) as store:
                # Verdicts on passages that the files no longer hold must not be cached.
                indexing.update(project, store, *indexing.outdated(project, store))
                judge_all(project, store, _BACKGROUND_SECONDS)
