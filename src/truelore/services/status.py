"""The pulse's history, together with the pending proposals and the documents served to agents."""

from collections import Counter
from typing import Any

from truelore.project import discovery
from truelore.project.access_classes import Reader
from truelore.project.presets import hq
from truelore.project.project import Project
from truelore.pulse import conflict_proposals, status
from truelore.pulse.target import PulseRequest, PulseTarget, locate
from truelore.retrieval import usage_stats
from truelore.services.review_handlers import open_review_service

_MOST_SERVED = 5
_NEVER_SERVED = 100


def of(project: Project, company: str | None, reader: Reader) -> dict[str, Any]:
    target = locate(project, PulseRequest(company))
    scopes = [target.scope, hq.company_folder(target.slug)]
    with open_review_service(project, reader) as service:
        waiting = Counter(
            proposal.kind
            for proposal, *_ in service.pending()
            if proposal.kind != conflict_proposals.KIND
            or any(discovery.within(each.source, scopes) for each in proposal.evidence)
        )
    summary = status.summary(target, waiting)
    for task in summary["next"]:
        if not reader.may_read(task["start"].rpartition(":")[0]):
            task["start"] = "truelore pulse --dry-run --access CLASS"
    return summary | {"served": _served(project, target, reader)}


def _served(project: Project, target: PulseTarget, reader: Reader) -> dict[str, Any]:
    usage = usage_stats.load(project)
    documents = target.documents(target.files()) if usage.counts else {}
    paths = list(filter(reader.may_read, documents))
    times = Counter({path: count for path in paths if (count := usage.counts[path, ""])})
    never = [path for path in paths if not times[path]]
    return {
        "days": usage.days,
        "times": times.total(),
        "documents": len(times),
        "most": [{"path": path, "times": n} for path, n in times.most_common(_MOST_SERVED)],
        "never": len(never),
        "never_served": never[:_NEVER_SERVED],
    }
