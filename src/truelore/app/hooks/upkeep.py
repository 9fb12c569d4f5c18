"""The one background job of a project: the index, the verdicts, and the day's pulse and refresh."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from truelore.app.hooks import conversation, journal, settings
from truelore.app.hooks.firing import Firing
from truelore.app.hooks.occasion import Occasion
from truelore.core import background
from truelore.core.project import Project

if TYPE_CHECKING:
    from truelore.conflicts.finder import Finder

_ROUNDS = 3  # Files may change while it works.


def start(occasion: Occasion, begin_day: bool = False) -> bool:
    """Say whether the job was started. It is not while another runs, or with nowhere to write."""
    job, folder = (_begin_day, occasion.folder) if begin_day else (_keep_up, occasion.project.root)
    with occasion.attempt():
        lock_path = os.path.join(occasion.project.cache_folder, "upkeep.lock")
        return background.start_alone(job, folder, lock_path)
    return False


def prepare_if_small(occasion: Occasion, project: Project) -> None:
    from contextlib import closing

    from truelore.answers import indexing, lookahead, prompting

    seen = occasion.look()
    try:
        with closing(indexing.open_store(project)) as store:
            prompting.level(project, store, seen)
            if store.coverage()[1] > lookahead.MANY_PASSAGES:
                return
    except prompting.Backlog:
        return
    lookahead.catch_up(project, seen)


def _keep_up(folder: str) -> None:
    background.yield_to_others()
    _attempt(folder, "index", _catch_up)


def _begin_day(folder: str) -> None:
    _keep_up(folder)
    _attempt(folder, "pulse", _pulse)
    _attempt(folder, "index", _catch_up)
    _attempt(folder, "refresh", _refresh)


def _attempt(folder: str, name: str, chore: Callable[[str], None]) -> None:
    try:
        chore(folder)
    except Exception as error:
        journal.log_failure(folder, Firing("background", name, folder), error)


def _catch_up(folder: str) -> None:
    from truelore.answers import ahead, lookahead
    from truelore.core import glance

    for _ in range(_ROUNDS):
        with Project(folder) as project:
            seen = glance.take(project)
            if ahead.prepared(project) == seen.key():
                return
            lookahead.catch_up(project, seen)


def _pulse(folder: str) -> None:
    from truelore.pulse import daily, garden, vaults

    with Project(folder) as project:
        conversation.remove_old(project)
        home = vaults.home_of(project)
        is_unclear = len(vaults.companies(home)) > 1 and not vaults.active_company(home, folder)
        if settings.load(project).pulse and not is_unclear:
            request = garden.Request(caller="startwork")
            daily.run(garden.locate(project, request), request, _no_finder, force=False)


def _refresh(folder: str) -> None:
    """It may take an hour, so it goes on as a job of its own once this one is done."""
    from truelore.refresh import due

    with Project(folder) as project:
        if settings.load(project).refresh:
            due.start_if_due(project)


def _no_finder() -> "Finder":
    raise AssertionError("a pulse at the start of work looks for no contradictions")
