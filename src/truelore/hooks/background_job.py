"""The one background job of a project: the index, the verdicts, and the day's pulse and refresh."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from truelore.hooks import log, session, settings
from truelore.hooks.context import HookContext
from truelore.hosts.event import HookEvent
from truelore.project.project import Project
from truelore.system import process

if TYPE_CHECKING:
    from truelore.conflicts.finder import Finder

_ROUNDS = 3  # Files may change while it works.


def start(occasion: HookContext, begin_day: bool = False) -> bool:
    """Say whether the job was started. It is not while another runs, or with nowhere to write."""
    job, folder = (_begin_day, occasion.folder) if begin_day else (_keep_up, occasion.project.root)
    with occasion.attempt():
        lock_path = os.path.join(occasion.project.cache_folder, "upkeep.lock")
        return process.start_alone(job, folder, lock_path)
    return False


def prepare_if_small(occasion: HookContext, project: Project) -> None:
    from contextlib import closing

    from truelore.retrieval import indexer
    from truelore.retrieval.context import precompute
    from truelore.retrieval.context import select as prompting

    seen = occasion.look()
    try:
        with closing(indexer.open_store(project)) as store:
            prompting.level(project, store, seen)
            if store.coverage()[1] > precompute.MANY_PASSAGES:
                return
    except prompting.Backlog:
        return
    precompute.catch_up(project, seen)


def _keep_up(folder: str) -> None:
    process.yield_to_others()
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
        log.log_failure(folder, HookEvent("background", name, folder), error)


def _catch_up(folder: str) -> None:
    from truelore.project import worktree_snapshot
    from truelore.retrieval.context import precompute, precomputed_cache

    for _ in range(_ROUNDS):
        with Project(folder) as project:
            seen = worktree_snapshot.take(project)
            if precomputed_cache.prepared(project) == seen.key():
                return
            precompute.catch_up(project, seen)


def _pulse(folder: str) -> None:
    from truelore.project import vaults
    from truelore.pulse import daily, target

    with Project(folder) as project:
        session.remove_old(project)
        home = vaults.home_of(project)
        is_unclear = len(vaults.companies(home)) > 1 and not vaults.active_company(home, folder)
        if settings.load(project).pulse and not is_unclear:
            request = target.Request(caller="startwork")
            daily.run(target.locate(project, request), request, _no_finder, force=False)


def _refresh(folder: str) -> None:
    """It may take an hour, so it goes on as a job of its own once this one is done."""
    from truelore.refresh.schedule import hook_trigger

    with Project(folder) as project:
        if settings.load(project).refresh:
            hook_trigger.start_if_due(project)


def _no_finder() -> "Finder":
    raise AssertionError("a pulse at the start of work looks for no contradictions")
