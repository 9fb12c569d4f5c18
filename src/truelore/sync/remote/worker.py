"""The network's half of sync. It never touches the work tree or the index."""

import math

from truelore.core.errors import TrueloreError
from truelore.sync import consent, error_log, settings, state
from truelore.sync.plan import Plan
from truelore.sync.remote import build_commits, fetch_push
from truelore.sync.remote.fetch_push import NetworkError
from truelore.sync.repo import change_markers
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.repo.git_dir import GitDir
from truelore.sync.state import State
from truelore.system.lock import try_lock

_RACES = 3
_PATIENCE = 120.0


def work(site: GitDir, deadline: float = math.inf, wait: bool = False) -> list[str]:
    """Fetch, and push what is queued, and then what was queued meanwhile. Return the paths."""
    sent: list[str] = []
    while True:
        with try_lock(site.file(change_markers.WORKER), math.inf if wait else 0) as taken:
            if not taken or not _pass(site, deadline, sent):
                return sent
        if not site.time_of(
            change_markers.UNSENT
        ):  # Looked at without the lock, so that none is missed.
            return sent


def _pass(site: GitDir, deadline: float, sent: list[str]) -> bool:
    topic = error_log.FETCH
    try:
        chosen = settings.load(site.root)
        for _ in range(_RACES):
            topic = error_log.FETCH
            with BranchState(site, chosen) as before:
                if consent.obstacle(site, chosen, before.repository.config):
                    return False
                _fetch(before, deadline)
                topic = error_log.PUSH
                with before if before.is_current else before.anew() as situation:
                    if _send(situation, deadline, sent):
                        error_log.clear(site, error_log.PUSH)
                        return True
        raise NetworkError("Teammates kept pushing first. Your edits wait for the next try.")
    except NetworkError as error:
        is_idle = error.is_offline and not site.time_of(change_markers.UNSENT)
        error_log.report(site, topic, str(error), quietly=is_idle)
    except (TrueloreError, OSError) as error:
        error_log.report(site, topic, error_log.explain(error))
    except Exception as error:  # No one would see a detached worker's traceback.
        error_log.report(site, topic, f"Sync has a bug ({type(error).__name__}). Nothing is lost.")
        raise
    return False


def _fetch(situation: BranchState, deadline: float) -> None:
    try:
        fetch_push.fetch(situation, deadline)
    finally:
        situation.site.record(change_markers.ANSWERED)
    situation.site.record(change_markers.FETCHED)
    error_log.clear(situation.site, error_log.FETCH)


def _send(situation: BranchState, deadline: float, sent: list[str]) -> bool:
    """Return False if the push lost a race, or the queue changed under it."""
    site = situation.site
    fetch_push.complete(situation, deadline)
    with state.locked(site, _PATIENCE) as stored:
        if not situation.is_current:
            return False
        situation.take_in_history(stored)
        queued = {edit.id for edit in stored.queue}
        if not (site.time_of(change_markers.UNSENT) or queued or situation.history.to_cover()):
            return True
    plan = Plan(situation, stored)
    commit = build_commits.build(situation, plan.view.steps)
    if commit:
        with state.locked(site, _PATIENCE) as stored:
            if not {edit.id for edit in stored.queue}.issuperset(plan.done):
                return False
            stored.in_flight[commit] = plan.done
            stored.save()
        if not (site.is_on and fetch_push.push(situation, commit, deadline)):
            return False
        sent += dict.fromkeys(step.path for step in plan.view.steps if step.author)
    with state.locked(site, _PATIENCE) as stored:
        if commit:
            _note_push(situation, commit, stored)
        else:
            stored.retire(plan.done)
        stored.save()
        if queued.issuperset(edit.id for edit in stored.queue):
            site.forget(change_markers.UNSENT)
    return True


def _note_push(before: BranchState, commit: str, stored: State) -> None:
    """Record our push, which the branch may not outlive. It is no news for the next prompt."""
    site = before.site
    is_own = all(edit.site == site.name for edit in stored.queue)
    with before.anew() as situation:
        situation.take_in_history(stored)
        if commit not in stored.in_flight:  # So no earlier attempt can arrive any more.
            stored.in_flight = {}
        position, noted = site.position(), change_markers.load(site, change_markers.REQUEST)
        is_alone = (situation.exchange_tip, situation.default) == (commit, before.default)
        if noted and noted[0] == before.marks and is_own and is_alone:
            change_markers.save(
                site, change_markers.REQUEST, position, situation.marks, *situation.watched
            )
