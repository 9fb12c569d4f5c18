"""Health as a page shows it: the trend by day, and findings with the commits behind them."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from datetime import date
from typing import Any, NamedTuple

from truelore.app.sight import Sight
from truelore.core import dates
from truelore.core.files import lock
from truelore.core.project import Project
from truelore.pulse.garden import Request, locate
from truelore.verify import baseline
from truelore.verify.check import Report, check

MEASURES = ("documents", "stale", "contradictions", "policies_invalid", "policies_stale_refs")


class Checked(NamedTuple):
    report: Report
    accepted: int  # How many findings the baseline hides.


def trend(history: Iterable[Mapping[str, Any]]) -> dict[date, dict[str, int]]:
    """Return the counts of each day's last pulse, the oldest first. Other tools write there too."""
    days = {}
    for run in history:
        counts = {key: n for key in MEASURES if type(n := run.get(key)) is int and 0 <= n < 10**9}
        if (day := dates.parse(str(run.get("timestamp"))[:10])) and counts:
            days[day] = counts
    return dict(sorted(days.items()))


def folder_of(project: Project, company: str | None, focus: str) -> str:
    """Return the folder to show. A company that is named is shown without the others."""
    garden = locate(project, Request(company)) if company else None
    if not garden or garden.project.root != project.root or focus:
        return focus
    own = f"companies/{garden.slug}"
    return own if garden.scope.startswith(f"{own}/") else garden.scope


def findings(sight: Sight, strict: bool = False) -> Checked:
    """Return what `check` reports. Of several callers at once, only the first does the work."""
    project = sight.project
    with ExitStack() as stack:
        with suppress(OSError):  # Where no cache can be written, there is nothing to share.
            os.makedirs(project.cache_folder, mode=0o700, exist_ok=True)
            turn = os.path.join(project.cache_folder, f"check{'-strict' * strict}.lock")
            stack.enter_context(lock(turn, wait=True))
        report = check(project, [sight.view.folder], strict)
        project.memo.save()
    accepted = baseline.load(os.path.join(project.root, baseline.DEFAULT_PATH))
    visible = [finding for finding in report.findings if sight.reaches(finding.file)]
    kept = baseline.without(visible, Counter(accepted))
    return Checked(report._replace(findings=kept), len(visible) - len(kept))
