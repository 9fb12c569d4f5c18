"""What sync is doing here, and why. Reading it changes nothing."""

import os
import time
from typing import Any

from truelore.core.errors import TrueloreError
from truelore.project.presets import wiki
from truelore.project.project import Project
from truelore.sync import consent, error_log, messages, settings
from truelore.sync.consent import Obstacle
from truelore.sync.filters import TOO_LARGE
from truelore.sync.plan import Plan
from truelore.sync.repo import change_markers
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.repo.git_dir import GitDir
from truelore.sync.state import State, WorktreeState


def of(project: Project) -> dict[str, Any]:
    chosen, obstacle = settings.load(project.root), consent.obstacle_of(project)
    status: dict[str, Any] = {
        "remote": None,
        "exchange_branch": chosen.branch,
        "branch": None,
        "default_branch": None,
        "trunk_closed": False,
        "paths": chosen.places,
        "excluded": [*(place.lstrip("/") for place in wiki.NEVER_SHARED), *chosen.exclude],
        "queued": 0,
        **{
            key: []
            for key in ("held", "waiting", "uncommitted", "contested", "notices", "problems")
        },
        "last_fetch": None,
    }
    if project.git:
        site = GitDir(project.root)
        fetched = site.time_of(change_markers.FETCHED)
        status |= {
            "notices": error_log.present(site, "unsaid"),
            "problems": error_log.present(site),
            "last_fetch": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(fetched))
            if fetched
            else None,
        }
        try:
            with BranchState(site, chosen) as situation:
                obstacle = obstacle or _standstill(situation)
                _describe(situation, status)
        except TrueloreError as error:
            status["problems"] = list(
                dict.fromkeys([*status["problems"], error_log.explain(error)])
            )
    reason, explanation = obstacle or (None, None)
    return {"active": not obstacle, "reason": reason, "explanation": explanation} | status


def _standstill(situation: BranchState) -> Obstacle | None:
    site, chosen = situation.site, situation.settings
    if cause := site.pause() or situation.pause():
        return Obstacle("paused", f"it stands still, because {cause}")
    has_any = any(os.path.exists(os.path.join(site.root, place)) for place in chosen.places)
    if not (has_any or situation.exchange_tip):
        explanation = f"there is nothing to share yet; write a note in {chosen.places[0]}"
        return Obstacle("no-knowledge-folders", explanation)
    return None


def _describe(situation: BranchState, status: dict[str, Any]) -> None:
    site = situation.site
    status["remote"] = consent.address(situation.repository.config) or None
    status["branch"] = situation.branch or None
    status["default_branch"] = situation.default_name or None
    status["trunk_closed"] = bool(situation.head) and situation.is_trunk_closed
    if not os.path.exists(site.state_file):
        return
    state = State(site)
    state.confirm(situation.history.covered_ever)
    plan, look = Plan(situation, state), state.looks.get(site.name, WorktreeState())
    done = set(plan.done)
    status["queued"] = len({edit.path for edit in state.queue if edit.id in done})
    status["waiting"], status["uncommitted"] = look.waiting, look.uncommitted
    status["contested"] = look.contested
    status["held"] = [
        *({"path": hold.path, **hold.objection._asdict()} for hold in plan.holds),
        *(
            {
                "path": path,
                "reason": "size" if cause == TOO_LARGE else "refused",
                "detail": cause,
                "line": None,
            }
            for path, cause in look.refused.items()
        ),
    ]
    if (text := plan.holds and messages.held(plan.held)) and look.said.get("held") != text:
        status["notices"].append(text)
