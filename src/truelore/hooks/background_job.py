"""A project's one background job: the index, the verdicts, and the daily pulse and refresh."""

import os
from collections.abc import Callable
from typing import NoReturn

from truelore.hooks import conversation, log, settings
from truelore.hooks.context import HookContext
from truelore.project.project import Project
from truelore.system import process

_MAX_ROUNDS = 3  # Files may change while it works.


def start(hook: HookContext, daily: bool = False) -> bool:
    """Return whether the job started. It does not while another runs, or with nowhere to write."""
    job, folder = (_daily_job, hook.folder) if daily else (_index_job, hook.project.root)
    with hook.logging_errors():
        lock_path = os.path.join(hook.project.cache_folder, "upkeep.lock")
        return process.start_singleton(job, folder, lock_path)
    return False


def _index_job(folder: str) -> None:
    process.lower_priority()
    _run_step(folder, "index", _update_caches)


def _daily_job(folder: str) -> None:
    _index_job(folder)
    if not os.environ.get(settings.PLUGIN_VARIABLE):  # A plugin runs in projects that never asked.
        _run_step(folder, "pulse", _pulse)
    _run_step(folder, "index", _update_caches)
    _run_step(folder, "refresh", _refresh)


def _run_step(folder: str, name: str, step: Callable[[str], None]) -> None:
    try:
        step(folder)
    except Exception as error:
        log.record_failure(folder, "background", name, error)


def _update_caches(folder: str) -> None:
    from truelore.project import worktree_snapshot
    from truelore.retrieval.context import precompute, precomputed_cache
    from truelore.verify import check

    for _ in range(_MAX_ROUNDS):
        with Project(folder) as project:
            snapshot = worktree_snapshot.take(project)
            if precomputed_cache.snapshot_key(project) == snapshot.key():
                break
            precompute.update(project, snapshot)
    with Project(folder) as project:
        precompute.read_documents(project)
        if project.head.commit:  # After a pull, the end of a turn would have this to catch up on.
            check.check_change(project, project.head.commit)


def _pulse(folder: str) -> None:
    from truelore.project import vaults
    from truelore.pulse import daily, target
    from truelore.services.chores import after_pulse

    with Project(folder) as project:
        conversation.remove_old(project)
        home = vaults.home_of(project)
        is_ambiguous = len(vaults.companies(home)) > 1 and not vaults.active_company(home, folder)
        if settings.load(project).pulse and not is_ambiguous:
            request = target.PulseRequest(caller="startwork")
            located = target.locate(project, request)
            daily.run(located, request, _no_finder, after_pulse, located.reader(), force=False)


def _refresh(folder: str) -> None:
    """A refresh may take an hour, so it goes on as a job of its own once this one is done."""
    from truelore.refresh.schedule import hook_trigger

    with Project(folder) as project:
        if settings.load(project).refresh:
            hook_trigger.start_if_due(project)


def _no_finder() -> NoReturn:
    raise AssertionError("a pulse at the start of work looks for no contradictions")
