"""Run `impact`. Every interface comes through here."""

from collections.abc import Sequence

from truelore.core.errors import TrueloreError
from truelore.impact import ranking
from truelore.impact.ranking import Impact
from truelore.project import access_classes
from truelore.project.project import Project
from truelore.verify import since

_MAX_LIMIT = 1000


def run(
    project: Project,
    classes: Sequence[str],
    revision: str | None,
    limit: int = ranking.DEFAULT_LIMIT,
    scopes: Sequence[str] = ("",),
) -> Impact:
    """Rank passages for a reader with the access `classes`, by the work since `revision`."""
    if not 1 <= limit <= _MAX_LIMIT:
        raise TrueloreError(f"the number of passages must be from 1 to {_MAX_LIMIT:,}.")
    base = since.base_commit(project, revision or "HEAD") if project.git else None
    reader = access_classes.Reader(access_classes.load(project), classes)
    return ranking.of_change(project, reader, base, limit, scopes)
