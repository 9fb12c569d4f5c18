"""The pulse's history, together with what waits in the inbox and what agents were given."""

from collections import Counter
from typing import Any

from truelore.project import discovery
from truelore.project.presets import hq
from truelore.project.project import Project
from truelore.pulse import conflict_proposals, status
from truelore.pulse.target import PulseTarget, Request, locate
from truelore.retrieval import usage_stats
from truelore.review.inbox import PENDING
from truelore.services.review import open_desk

_MOST_SERVED = 5
_NEVER_SERVED = 100


def of(project: Project, company: str | None) -> dict[str, Any]:
    garden = locate(project, Request(company))
    scopes = [garden.scope, hq.company_folder(garden.slug)]
    with open_desk(project) as desk:
        waiting = Counter(
            proposal.kind
            for proposal, state, *_ in desk.items()
            if state == PENDING
            and (
                proposal.kind != conflict_proposals.KIND
                or any(discovery.within(each.source, scopes) for each in proposal.evidence)
            )
        )
    return status.summary(garden, waiting) | {"served": _served(project, garden)}


def _served(project: Project, garden: PulseTarget) -> dict[str, Any]:
    counted = usage_stats.load(project)
    paths = garden.documents(garden.files()) if counted.counts else {}
    times = Counter({path: counted.counts[path, ""] for path in paths})
    never = [path for path in paths if not times[path]]
    return {
        "days": counted.days,
        "times": times.total(),
        "documents": len(paths) - len(never),
        "most": [{"path": path, "times": n} for path, n in (+times).most_common(_MOST_SERVED)],
        "never": len(never),
        "never_served": never[:_NEVER_SERVED],
    }
