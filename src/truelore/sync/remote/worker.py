"""The background worker, which fetches and pushes. It never touches the work tree or the index."""

import math

from truelore.core.errors import TrueloreError
from truelore.git.sync_trailer import SHORT
from truelore.sync import consent, error_log, state
from truelore.sync.plan import SyncPlan
from truelore.sync.remote import build_commits, fetch_push
from truelore.sync.remote.fetch_push import NetworkError
from truelore.sync.repo import change_markers
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.repo.git_dir import GitDir
from truelore.sync.settings import load_settings
from truelore.sync.state import SyncState
from truelore.system.lock import try_lock

_MAX_ATTEMPTS = 3
_LOCK_SECONDS = 120.0


def work(git_dir: GitDir, deadline: float = math.inf, wait: bool = False) -> list[str]:
    """Fetch, and push what is queued, and then what was queued meanwhile. Return the paths."""
    sent: list[str] = []
    while True:
        with try_lock(git_dir.file(change_markers.WORKER), math.inf if wait else 0) as taken:
            if not taken or not _attempt(git_dir, deadline, sent):
                return sent
        # Checked after the lock is released, so that an edit queued just then is not missed.
        if not git_dir.time_of(change_markers.UNSENT):
            return sent


def _attempt(git_dir: GitDir, deadline: float, sent: list[str]) -> bool:
    topic = error_log.FETCH
    try:
        settings = load_settings(git_dir.root)
        for _ in range(_MAX_ATTEMPTS):
            topic = error_log.FETCH
            with BranchState(git_dir, settings) as before:
                if consent.obstacle(git_dir, settings, before.repository.config):
                    return False
                _fetch(before, deadline)
                topic = error_log.PUSH
                with before if before.is_current else before.reread() as branches:
                    if _send(branches, deadline, sent):
                        error_log.clear(git_dir, error_log.PUSH)
                        return True
        raise NetworkError("Teammates kept pushing first. Your edits wait for the next try.")
    except NetworkError as error:
        is_idle = error.is_offline and not git_dir.time_of(change_markers.UNSENT)
        error_log.report(git_dir, topic, str(error), quietly=is_idle)
    except (TrueloreError, OSError) as error:
        error_log.report(git_dir, topic, error_log.explain(error))
    except Exception as error:  # No one would see a detached worker's traceback.
        message = f"Sync has a bug ({type(error).__name__}). Nothing is lost."
        error_log.report(git_dir, topic, message)
        raise
    return False


def _fetch(branches: BranchState, deadline: float) -> None:
    try:
        fetch_push.fetch(branches, deadline)
    finally:
        branches.git_dir.record(change_markers.ANSWERED)
    branches.git_dir.record(change_markers.FETCHED)
    error_log.clear(branches.git_dir, error_log.FETCH)


def _send(branches: BranchState, deadline: float, sent: list[str]) -> bool:
    """Return False if the push lost a race, or the queue changed under it."""
    git_dir = branches.git_dir
    fetch_push.fetch_missing_blobs(branches, deadline)
    with state.locked(git_dir, _LOCK_SECONDS) as stored:
        if not branches.is_current:
            return False
        branches.record_history(stored)
        queued = {edit.id for edit in stored.queue}
        has_work = queued or branches.history.former
        if not (has_work or git_dir.time_of(change_markers.UNSENT)):
            return True
    plan = SyncPlan(branches, stored)
    commits = build_commits.build(branches, plan.steps, plan.recovery.settled)
    commit = commits[-1] if commits else ""
    if commit:
        with state.locked(git_dir, _LOCK_SECONDS) as stored:
            if not {edit.id for edit in stored.queue}.issuperset(plan.done):
                return False
            stored.in_flight[commit] = plan.done
            stored.pushed = [*(stored.pushed or ()), *(each[:SHORT] for each in commits)]
            stored.save()
        if not (git_dir.is_on and fetch_push.push(branches, commit, deadline)):
            return False
        sent += dict.fromkeys(step.path for step in plan.steps if step.author)
    with state.locked(git_dir, _LOCK_SECONDS) as stored:
        if commit:
            _record_push(branches, commit, stored)
        else:
            stored.dequeue(plan.done)
        stored.save()
        if queued.issuperset(edit.id for edit in stored.queue):
            git_dir.forget(change_markers.UNSENT)
    return True


def _record_push(before: BranchState, commit: str, stored: SyncState) -> None:
    """Record our push in case the branch is deleted, and spare the next prompt a round for it."""
    git_dir = before.git_dir
    is_own = all(edit.worktree_name == git_dir.name for edit in stored.queue)
    with before.reread() as branches:
        branches.record_history(stored)
        if commit not in stored.in_flight:  # So no earlier attempt can arrive any more.
            stored.in_flight = {}
        position, marker = git_dir.position(), change_markers.load(git_dir, change_markers.REQUEST)
        is_alone = (branches.exchange_tip, branches.default) == (commit, before.default)
        if marker and marker[0] == before.refs_key and is_own and is_alone:
            branches.save_request_marker(position)
