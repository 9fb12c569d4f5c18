"""A whole exchange, in the foreground: what `truelore sync now` does."""

from typing import Any

from truelore.core.errors import TrueloreError
from truelore.core.project import Project
from truelore.sync import consent, local, stamps, status, worker
from truelore.sync.site import Site

_PATIENCE = 120.0


def now(project: Project) -> dict[str, Any]:
    """Return what was sent and brought in, with the status that follows."""
    if obstacle := consent.obstacle_of(project):
        raise TrueloreError(f"sync is not running: {obstacle.explanation}.")
    site, sent, brought, notices = Site(project.root), [], list[str](), []
    if not site.pause():
        notices += local.run(site, brings=False, commits_own=True, patience=_PATIENCE).notices
        sent += worker.work(site, wait=True)
        was_sent = not site.time_of(stamps.UNSENT)
        noted = stamps.load(site, stamps.REQUEST)
        if not (noted and noted[0] == stamps.of_remote(site, noted[1:])):
            said, brought = local.run(site, brings=True, commits_own=True, patience=_PATIENCE)
            notices += said
        if was_sent and site.time_of(stamps.UNSENT):
            sent += worker.work(site, wait=True)
    outcome = {"sent": sorted(set(sent)), "brought": sorted(brought), "notices": notices}
    return status.of(project) | outcome
