"""Health as a page shows it: the trend by day, and what is broken now."""

import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from datetime import date
from typing import Any

from truelore.core import dates
from truelore.project.presets import hq
from truelore.project.project import Project
from truelore.pulse.target import Request, locate
from truelore.search.store import View
from truelore.services import check
from truelore.system.lock import locked
from truelore.verify import baseline
from truelore.verify.check import Report

MEASURES = ("documents", "stale", "contradictions", "policies_invalid", "policies_stale_refs")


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
    own = hq.company_folder(garden.slug)
    return own if garden.scope.startswith(f"{own}/") else garden.scope


def findings(project: Project, view: View, strict: bool = False) -> Report:
    """Return what `check` reports. Of several callers at once, only the first does the work."""
    with ExitStack() as stack:
        with suppress(OSError):  # Where no cache can be written, there is nothing to share.
            os.makedirs(project.cache_folder, mode=0o700, exist_ok=True)
            turn = os.path.join(project.cache_folder, f"check{'-strict' * strict}.lock")
            stack.enter_context(locked(turn))
        folder = os.path.join(project.root, view.folder)
        report = check.report(project, view, [folder], None, strict)
        project.memo.save()
    return report


def has_baseline(project: Project) -> bool:
    return bool(baseline.load(os.path.join(project.root, baseline.DEFAULT_PATH)))
