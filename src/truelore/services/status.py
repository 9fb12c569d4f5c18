"""The pulse's history, the chores, and the documents that were served to agents."""

from collections import Counter
from typing import Any

from truelore.project.access_classes import Reader
from truelore.project.project import Project
from truelore.pulse import status
from truelore.pulse.chores.chore import SHOWN, Chores
from truelore.pulse.target import PulseRequest, PulseTarget, locate
from truelore.retrieval import usage_stats
from truelore.services import chores

_MOST_SERVED = 5
_NEVER_SERVED = 100


def of(project: Project, company: str | None, reader: Reader) -> dict[str, Any]:
    found = chores_of(project, company, reader).as_json()
    return overview(project, company, reader) | found | {"next": found["chores"][:SHOWN]}


def overview(project: Project, company: str | None, reader: Reader) -> dict[str, Any]:
    """Return all but the chores, which take as long as `check` does."""
    target = locate(project, PulseRequest(company))
    return {
        "company": target.slug,
        "history": status.history(target),
        "waiting": len(chores.pending(target, reader)),
        "served": _served(project, target, reader),
    }


def chores_of(project: Project, company: str | None, reader: Reader) -> Chores:
    return chores.now(locate(project, PulseRequest(company)), reader)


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
