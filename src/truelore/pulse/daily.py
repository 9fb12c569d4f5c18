"""Run at most one pulse a day, and write its report and its line in the health log."""

import os
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING, Any

from truelore.core.errors import DocumentError
from truelore.project import paths
from truelore.project.access_classes import Reader
from truelore.pulse import report, state, status
from truelore.pulse.run import FindChores, Pulse
from truelore.pulse.target import PulseRequest, PulseTarget
from truelore.system.files import write_atomically

if TYPE_CHECKING:
    from truelore.conflicts.finder import ConflictFinder


def run(
    target: PulseTarget,
    request: PulseRequest,
    finder: Callable[[], "ConflictFinder"],
    find_chores: FindChores,
    reader: Reader,
    force: bool,
) -> dict[str, Any] | str:
    """Run the day's pulse and record it. Return its result, or why it was skipped."""
    path = state.report_path(target)
    ran = f"Pulse already ran for {target.slug} today. Skipping."

    def why_not() -> str | None:
        if os.path.exists(path):
            return ran
        if state.has_finished_today(target):
            return f"{ran} Its report is gone; `truelore pulse --force` runs it again."
        return None

    if not force and (reason := why_not()):
        return reason
    with state.try_pulse_lock(target) as is_locked:
        if not is_locked:
            return f"Pulse already running or ran for {target.slug} today. Skipping."
        if (reason := why_not()) and not force:
            return reason
        state.claim_today(target, is_finished=bool(reason))
        with suppress(DocumentError):
            request = state.with_todays_inputs(target, request)
        result = Pulse(target, request, finder, reader, dry_run=False).run(find_chores)
        health = result.health(target, request)
        # A killed run may have left its line.
        recorded = [str(line.get("timestamp"))[:10] for line in state.health_lines(target)[-1:]]
        if force or recorded != [str(date.today())]:
            state.append_health(target, health)
        with suppress(DocumentError):
            status.record(target, result, health)
        # Others read the report, so it shows no more than its own access class allows.
        name, restrictions = paths.name_of(target.project.root, path), reader.restrictions
        public = result.readable(Reader(restrictions, restrictions.classes_of(name)))
        write_atomically(path, report.render(target, request, public).encode(errors="replace"))
        state.claim_today(target, is_finished=True)
    return result.readable(reader).as_json(health) | {"report": name}
