"""Run a round under the lock, say what came of it, and leave stamps for the next hook."""

from contextlib import suppress
from typing import Any, NamedTuple

from truelore.core.errors import TrueloreError
from truelore.git.plumbing import Repository
from truelore.project.project import Project
from truelore.sync import consent, error_log, messages, settings, state, status
from truelore.sync.remote import worker
from truelore.sync.repo import change_markers
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.repo.git_dir import GitDir
from truelore.sync.round import Round
from truelore.sync.worktree.scan import Survey

_PATIENCE = 120.0


def now(project: Project) -> dict[str, Any]:
    """Return what was sent and brought in, with the status that follows."""
    if obstacle := consent.obstacle_of(project):
        raise TrueloreError(f"sync is not running: {obstacle.explanation}.")
    site, sent, brought, notices = GitDir(project.root), [], list[str](), []
    if not site.pause():
        notices += run(site, brings=False, commits_own=True, patience=_PATIENCE).notices
        sent += worker.work(site, wait=True)
        was_sent = not site.time_of(change_markers.UNSENT)
        noted = change_markers.load(site, change_markers.REQUEST)
        if not (noted and noted[0] == change_markers.of_remote(site, noted[1:])):
            said, brought = run(site, brings=True, commits_own=True, patience=_PATIENCE)
            notices += said
        if was_sent and site.time_of(change_markers.UNSENT):
            sent += worker.work(site, wait=True)
    outcome = {"sent": sorted(set(sent)), "brought": sorted(brought), "notices": notices}
    return status.of(project) | outcome


ANNOUNCED = "announced"


class Outcome(NamedTuple):
    notices: list[str]
    brought: list[str]


def run(site: GitDir, brings: bool, commits_own: bool, patience: float = 3.0) -> Outcome:
    """Expected failures become troubles, and the next hook tries again."""
    outcome = Outcome([], [])
    try:
        _run(site, brings, commits_own, patience, outcome)
    except state.BusyError:
        pass
    except (TrueloreError, OSError) as error:
        with suppress(OSError):
            change_markers.discard(site, change_markers.REQUEST)
        topic = error_log.REQUEST if brings else error_log.TURN
        error_log.report(site, topic, message := error_log.explain(error))
        if message not in error_log.present(site):  # It could not even be written down.
            outcome.notices.append(message)
    if brings:
        outcome.notices.extend(error_log.take_unsaid(site))
    return outcome


def _run(site: GitDir, brings: bool, commits_own: bool, patience: float, outcome: Outcome) -> None:
    position, chosen = site.position(), settings.load(site.root)
    repository = Repository(site.root, chosen.places)
    if obstacle := consent.obstacle(site, chosen, repository.config):
        if obstacle.reason == "needs-consent":
            error_log.report(site, error_log.REQUEST, f"Sync has stopped: {obstacle.explanation}.")
        for event in (change_markers.TURN, change_markers.REQUEST)[: 1 + brings]:
            change_markers.save(site, event, position, change_markers.INACTIVE)
        return
    with state.locked(site, patience) as stored, BranchState(site, chosen, repository) as situation:
        if situation.pause():
            return
        if brings and not site.time_of(ANNOUNCED):
            outcome.notices.append(messages.announcement(chosen))
            site.record(ANNOUNCED)
        change_markers.discard(site, change_markers.TURN)
        change_markers.discard(site, change_markers.REQUEST)
        current = Round(situation, stored)
        try:
            current.write(brings, commits_own)
        finally:
            outcome.brought.extend(current.brought)
            outcome.notices.extend(current.arrivals())
            said, news = current.look.said, current.news()
            unsaid = [text for topic, text in news.items() if said.get(topic) != text]
            if brings:
                outcome.notices.extend(unsaid)
                current.look.said = news
            stored.save()
        for topic in [error_log.REQUEST] * brings + [error_log.TURN] * commits_own:
            error_log.clear(site, topic)
        is_done = brings or not (unsaid or error_log.present(site))
        has_arrived = not current.look.waiting or brings or situation.is_closed
        if is_done and has_arrived and site.time_of(ANNOUNCED):
            change_markers.save(
                site, change_markers.REQUEST, current.position, situation.marks, *situation.watched
            )
        _stamp_turn(current, commits_own)


def _stamp_turn(current: Round, commits_own: bool) -> None:
    situation, look, survey = current.situation, current.look, current.survey
    if not (commits_own or situation.is_closed or all(map(look.is_pure, look.files))):
        return
    if current.has_written:
        situation.head = look.head
        survey = Survey(situation, look.files)
    if survey.changed == look.files:
        code = "code" * current.waits_for_code
        places = situation.repository.places
        change_markers.save(
            situation.site, change_markers.TURN, current.position, survey.stamp, code, *places
        )
