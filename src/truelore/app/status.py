"""The pulse's history, together with what waits in the inbox."""

from collections import Counter
from typing import Any

from truelore.app.desk import open_desk
from truelore.core import knowledge
from truelore.core.project import Project
from truelore.pulse import contradictions, status
from truelore.pulse.garden import Request, locate
from truelore.review.inbox import PENDING


def of(project: Project, company: str | None) -> dict[str, Any]:
    garden = locate(project, Request(company))
    scopes = [garden.scope, f"companies/{garden.slug}"]
    with open_desk(project) as desk:
        waiting = Counter(
            proposal.kind
            for proposal, state, *_ in desk.items()
            if state == PENDING
            and (
                proposal.kind != contradictions.KIND
                or any(knowledge.within(each.source, scopes) for each in proposal.evidence)
            )
        )
    return status.summary(garden, waiting)
