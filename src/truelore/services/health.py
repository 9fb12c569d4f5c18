"""The data of the health page: the daily trend, and the current findings."""

import marshal
import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from datetime import date
from typing import Any

from truelore.core import dates
from truelore.documents.parsers import is_document
from truelore.project.presets import hq
from truelore.project.project import Project
from truelore.pulse.target import PulseRequest, locate
from truelore.search.store import View
from truelore.services import check
from truelore.system import dry_run
from truelore.system.cache import digest
from truelore.system.lock import locked
from truelore.verify import baseline
from truelore.verify.check import CheckReport

MEASURES = ("documents", "stale", "contradictions", "policies_invalid", "policies_stale_refs")


def trend(history: Iterable[Mapping[str, Any]]) -> dict[date, dict[str, int]]:
    """Return the counts of each day's last pulse, oldest first. Invalid lines are skipped."""
    days = {}
    for run in history:
        counts = {key: n for key in MEASURES if type(n := run.get(key)) is int and 0 <= n < 10**9}
        if (day := dates.parse(str(run.get("timestamp"))[:10])) and counts:
            days[day] = counts
    return dict(sorted(days.items()))


def folder_of(project: Project, company: str | None, focus: str) -> str:
    """Return the folder to show. Naming a company hides the other companies."""
    target = locate(project, PulseRequest(company)) if company else None
    if not target or target.project.root != project.root or focus:
        return focus
    company_folder = hq.company_folder(target.slug)
    return company_folder if target.scope.startswith(f"{company_folder}/") else target.scope


def findings(
    project: Project, view: View, strict: bool = False, is_recheck: bool = False
) -> CheckReport:
    """Return what `check` reports. Concurrent callers wait for the first and reuse its cache.

    A recheck is quick while only the text of documents changes, but leaves the coverage partial.
    Raise LockError if the cache's disk does not support locks.
    """
    with ExitStack() as stack:
        with suppress(OSError):  # An unwritten cache has nothing to share, so it needs no lock.
            if not dry_run.is_active():
                os.makedirs(project.cache_folder, mode=0o700, exist_ok=True)
                name = "check-strict.lock" if strict else "check.lock"
                stack.enter_context(locked(os.path.join(project.cache_folder, name)))
        key, state = f"whole check {strict} {view.folder}", _all_but_the_prose(project)
        start = project.head.commit if is_recheck and project.memo.get(key, state) else None
        scopes = [project.relative(os.path.join(project.root, view.folder))]
        request = check.CheckRequest(scopes, strict=strict, access=view.access, reuse_since=start)
        report = check.run(project, request).report
        if not project.memo.get(key, state):
            project.memo.put(key, True, state)
        project.memo.save()
    return report


def _all_but_the_prose(project: Project) -> str:
    files = [
        (path, "" if is_document(path) else version)
        for path, version in project.files.versions.items()
        if path != baseline.DEFAULT_PATH
    ]
    return digest(marshal.dumps([project.head.commit, project.branch_tips, sorted(files)], 2))


def has_baseline(project: Project) -> bool:
    return bool(baseline.entries(os.path.join(project.root, baseline.DEFAULT_PATH)))
