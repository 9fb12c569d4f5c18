"""The network's half of sync. It never touches the work tree or the index."""

import math

from truelore.core.errors import TrueloreError
from truelore.core.files import lock
from truelore.sync import consent, network, publishing, settings, stamps, state, troubles
from truelore.sync.network import NetworkError
from truelore.sync.planning import Plan
from truelore.sync.settings import Settings
from truelore.sync.site import Site
from truelore.sync.situation import Situation

_RACES = 3
_PATIENCE = 120.0
_FORMER = "refs/truelore/seen"


def work(site: Site, deadline: float = math.inf, wait: bool = False) -> list[str]:
    """Fetch, and push what is queued, and then what was queued meanwhile. Return the paths."""
    sent: list[str] = []
    while True:
        with lock(site.file("worker"), wait=wait) as taken:
            if not taken or not _pass(site, deadline, sent):
                return sent
        if not site.time_of(stamps.UNSENT):  # Looked at without the lock, so that none is missed.
            return sent


def _pass(site: Site, deadline: float, sent: list[str]) -> bool:
    topic = troubles.FETCH
    try:
        chosen = settings.load(site.root)
        for _ in range(_RACES):
            if consent.obstacle(site, chosen):
                return False
            topic = troubles.FETCH
            _fetch(site, chosen, deadline)
            topic = troubles.PUSH
            with Situation(site, chosen) as situation:
                if _send(situation, deadline, sent):
                    troubles.clear(site, troubles.PUSH)
                    return True
        raise NetworkError("Teammates kept pushing first. Your edits wait for the next try.")
    except NetworkError as error:
        is_idle = error.is_offline and not site.time_of(stamps.UNSENT)
        troubles.report(site, topic, str(error), quietly=is_idle)
    except (TrueloreError, OSError) as error:
        troubles.report(site, topic, troubles.explain(error))
    return False


def _fetch(site: Site, chosen: Settings, deadline: float) -> None:
    try:
        with Situation(site, chosen) as situation:
            network.fetch(situation, deadline)
    finally:
        site.record(stamps.ANSWERED)
    site.record(stamps.FETCHED)
    troubles.clear(site, troubles.FETCH)


def _send(situation: Situation, deadline: float, sent: list[str]) -> bool:
    """Return False if the push lost a race."""
    site = situation.site
    remote = situation.marks
    network.complete(situation, deadline)
    with state.locked(site, _PATIENCE) as stored:
        if stamps.of_remote(site, situation.watched) != remote:
            return False
        situation.take_in_history()
        stored.confirm(situation.history.covered_ever)
        stored.save()
        queued = {edit.id for edit in stored.queue}
    plan = Plan(situation, stored)
    commit = publishing.build(situation, plan.view.steps)
    if commit:
        with state.locked(site, _PATIENCE) as stored:
            if not {edit.id for edit in stored.queue}.issuperset(plan.done):
                return False
            stored.in_flight[commit] = plan.done
            stored.save()
        if consent.obstacle(site, situation.settings) or not network.push(
            situation, commit, deadline
        ):
            return False
        sent += dict.fromkeys(step.path for step in plan.view.steps if step.author)
    with state.locked(site, _PATIENCE) as stored:
        is_own = all(edit.site == site.name for edit in stored.queue)
        stored.retire(plan.done)
        stored.in_flight = {}
        stored.save()
        if queued.issuperset(edit.id for edit in stored.queue):
            site.forget(stamps.UNSENT)
        if commit or situation.history.unseen:
            _note_tip(situation, remote if is_own else "")
    return True


def _note_tip(before: Situation, remote: str) -> None:
    """Record our own push, which the branch may not outlive. It is no news for the next prompt."""
    site = before.site
    with Situation(site, before.settings) as situation:
        situation.take_in_history()
        if situation.exchange_tip:  # A rebirth needs the files of a branch that was pruned.
            situation.repository.attempt("update-ref", _FORMER, situation.exchange_tip)
        position, noted = site.position(), stamps.load(site, stamps.REQUEST)
        is_ours = {entry.author[1] for entry in situation.history.unseen} <= {before.contents.me[1]}
        if noted and noted[0] == remote and situation.default == before.default and is_ours:
            stamps.save(site, stamps.REQUEST, position, situation.marks, *situation.watched)
