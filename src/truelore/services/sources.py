"""List the registered sources, each with its approval and the result of its last fetch."""

from typing import Any

from truelore.project import source_registry
from truelore.project.project import Project
from truelore.releases import factory
from truelore.retrieval.hits import iso_time


def list_sources(project: Project) -> list[dict[str, Any]]:
    sources = list(source_registry.load(project.root).values())
    approved, statuses = source_registry.approved(project, sources), {}
    if factory.exists(project):
        with factory.opened(project) as store:
            statuses = store.source_statuses()
    rows = []
    for source in sources:
        status = statuses.get(source.id)
        read = iso_time(status.listed) if status and status.listed else None
        state = {"approved": source in approved, "read": read}
        rows.append(source._asdict() | state | {"problem": status.problem if status else ""})
    return rows
