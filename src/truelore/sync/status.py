"""The report for `sync status`. Making it changes nothing."""

import os
import time
from typing import Any

from truelore.core.errors import TrueloreError
from truelore.project.presets import wiki
from truelore.project.project import Project
from truelore.sync import consent, error_log, messages, questions
from truelore.sync.consent import Obstacle
from truelore.sync.hold_back import TOO_LARGE
from truelore.sync.plan import SyncPlan
from truelore.sync.repo import change_markers
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.repo.git_dir import GitDir
from truelore.sync.settings import load_settings
from truelore.sync.state import SyncState, WorktreeState

_LISTS = ("held", "questions", "waiting", "uncommitted", "contested", "notices", "problems")


def of(project: Project) -> dict[str, Any]:
    settings, obstacle = load_settings(project.root), consent.find_obstacle(project)
    status: dict[str, Any] = {
        "remote": None,
        "exchange_branch": settings.branch,
        "branch": None,
        "default_branch": None,
        "trunk_closed": False,
        "paths": settings.places,
        "excluded": [*(place.lstrip("/") for place in wiki.NEVER_SHARED), *settings.exclude],
        "queued": 0,
        **{key: [] for key in _LISTS},
        "last_fetch": None,
    }
    if project.git:
        git_dir = GitDir(project.root)
        status["notices"] = error_log.load(git_dir, error_log.UNSHOWN)
        status["problems"] = error_log.load(git_dir)
        if fetched := git_dir.time_of(change_markers.FETCHED):
            status["last_fetch"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(fetched))
        try:
            with BranchState(git_dir, settings) as branches:
                obstacle = obstacle or _idle_reason(branches)
                _describe(branches, status)
        except TrueloreError as error:
            if (problem := error_log.explain(error)) not in status["problems"]:
                status["problems"].append(problem)
    reason, explanation = obstacle or (None, None)
    return {"active": not obstacle, "reason": reason, "explanation": explanation} | status


def _idle_reason(branches: BranchState) -> Obstacle | None:
    git_dir, settings = branches.git_dir, branches.settings
    if cause := git_dir.pause_reason() or branches.pause_reason():
        return Obstacle("paused", f"it stands still, because {cause}")
    has_any = any(os.path.exists(os.path.join(git_dir.root, place)) for place in settings.places)
    if not (has_any or branches.exchange_tip):
        advice = f"accept a proposal, or write a note in {settings.places[0]}"
        explanation = f"there is nothing to share yet; {advice}"
        return Obstacle("no-knowledge-folders", explanation)
    return None


def _describe(branches: BranchState, status: dict[str, Any]) -> None:
    git_dir = branches.git_dir
    status["remote"] = consent.push_url(branches.repository.config) or None
    status["branch"] = branches.branch or None
    status["default_branch"] = branches.default_name or None
    status["trunk_closed"] = bool(branches.head) and branches.is_trunk_closed
    if not os.path.exists(git_dir.state_file):
        return
    state = SyncState(git_dir)
    state.confirm(branches.history.covered_ever)
    plan, worktree = SyncPlan(branches, state), state.worktrees.get(git_dir.name, WorktreeState())
    done = set(plan.done)
    status["queued"] = len({edit.path for edit in state.queue if edit.id in done})
    status["waiting"], status["uncommitted"] = worktree.waiting, worktree.uncommitted
    status["contested"] = worktree.contested
    status["held"] = [{"path": hold.path, **hold.objection._asdict()} for hold in plan.holds]
    status["questions"] = [
        {"id": each.id, "kind": questions.CAUSES[each.cause][0], "path": each.path}
        for each in questions.pending(state)
    ]
    for path, cause in worktree.refused.items():
        reason = "size" if cause == TOO_LARGE else "refused"
        status["held"].append({"path": path, "reason": reason, "detail": cause, "line": None})
    if plan.holds and (text := messages.held(plan.held)) != worktree.said.get("held"):
        status["notices"].append(text)
