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
from truelore.pulse.run import Pulse
from truelore.pulse.target import PulseRequest, PulseTarget
from truelore.system.files import write_atomically

if TYPE_CHECKING:
    from truelore.conflicts.finder import ConflictFinder


def run(
    target: PulseTarget,
    request: PulseRequest,
    finder: Callable[[], "ConflictFinder"],
    reader: Reader,
    force: bool,
) -> dict[str, Any] | str:
    """Run the day's pulse and record it. Return its result, or why it was skipped."""
    already_ran = f"Pulse already ran for {target.slug} today. Skipping."
    path = state.report_path(target)
    if not force and os.path.exists(path):
        return already_ran
    with state.try_pulse_lock(target) as is_locked:
        if not is_locked:
            return f"Pulse already running or ran for {target.slug} today. Skipping."
        if not force and os.path.exists(path):
            return already_ran
        with suppress(DocumentError):
            request = state.with_todays_inputs(target, request)
        result = Pulse(target, request, finder, reader, dry_run=False).run()
        health = result.health(target, request)
        # The report marks the day as done, so it comes last. A killed run may have left its line.
        recorded = [str(line.get("timestamp"))[:10] for line in state.health_lines(target)[-1:]]
        if force or recorded != [str(date.today())]:
            state.append_health(target, health)
        with suppress(DocumentError):
            status.record(target, result, health)
        # Others read the report, so it shows no more than its own access class allows.
        name, restrictions = paths.name_of(target.project.root, path), reader.restrictions
        public = result.readable(Reader(restrictions, restrictions.classes_of(name)))
        write_atomically(path, report.render(target, request, public).encode(errors="replace"))
    return result.readable(reader).as_json(health) | {"report": name}
