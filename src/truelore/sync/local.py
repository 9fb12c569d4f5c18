"""Run a round under the lock, say what came of it, and leave stamps for the next hook."""

from contextlib import suppress
from typing import NamedTuple

from truelore.core.errors import TrueloreError
from truelore.sync import consent, settings, stamps, state, troubles, wording
from truelore.sync.plumbing import Repository
from truelore.sync.rounds import Round
from truelore.sync.site import Site
from truelore.sync.situation import Situation
from truelore.sync.survey import Survey

ANNOUNCED = "announced"


class Outcome(NamedTuple):
    notices: list[str]
    brought: list[str]


def run(site: Site, brings: bool, commits_own: bool, patience: float = 3.0) -> Outcome:
    """Expected failures become troubles, and the next hook tries again."""
    outcome = Outcome([], [])
    try:
        _run(site, brings, commits_own, patience, outcome)
    except state.BusyError:
        pass
    except (TrueloreError, OSError) as error:
        with suppress(OSError):
            stamps.discard(site, stamps.REQUEST)
        topic = troubles.REQUEST if brings else troubles.TURN
        troubles.report(site, topic, message := troubles.explain(error))
        if message not in troubles.present(site):  # It could not even be written down.
            outcome.notices.append(message)
    if brings:
        outcome.notices.extend(troubles.take_unsaid(site))
    return outcome


def _run(site: Site, brings: bool, commits_own: bool, patience: float, outcome: Outcome) -> None:
    position, chosen = site.position(), settings.load(site.root)
    repository = Repository(site.root, chosen.places)
    if obstacle := consent.obstacle(site, chosen, repository.config):
        if obstacle.reason == "needs-consent":
            troubles.report(site, troubles.REQUEST, f"Sync has stopped: {obstacle.explanation}.")
        for event in (stamps.TURN, stamps.REQUEST)[: 1 + brings]:
            stamps.save(site, event, position, stamps.INACTIVE)
        return
    with state.locked(site, patience) as stored, Situation(site, chosen, repository) as situation:
        if situation.pause():
            return
        if brings and not site.time_of(ANNOUNCED):
            outcome.notices.append(wording.announcement(chosen))
            site.record(ANNOUNCED)
        stamps.discard(site, stamps.TURN)
        stamps.discard(site, stamps.REQUEST)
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
        for topic in [troubles.REQUEST] * brings + [troubles.TURN] * commits_own:
            troubles.clear(site, topic)
        is_done = brings or not (unsaid or troubles.present(site))
        has_arrived = not current.look.waiting or brings or situation.is_closed
        if is_done and has_arrived and site.time_of(ANNOUNCED):
            stamps.save(site, stamps.REQUEST, current.position, situation.marks, *situation.watched)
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
        stamps.save(situation.site, stamps.TURN, current.position, survey.stamp, code, *places)
