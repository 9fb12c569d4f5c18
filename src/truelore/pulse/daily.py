"""One pulse a day, which always leaves a report and a health line."""

import os
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING, Any

from truelore.core.errors import DocumentError
from truelore.project import paths
from truelore.pulse import report, state, status
from truelore.pulse.run import Pulse
from truelore.pulse.target import PulseTarget, Request
from truelore.system.files import write_atomically

if TYPE_CHECKING:
    from truelore.conflicts.finder import Finder


def run(
    garden: PulseTarget, request: Request, finder: Callable[[], "Finder"], force: bool
) -> dict[str, Any] | str:
    """Run the day's pulse and record it. Return its result, or why it was skipped."""
    ran = f"Pulse already ran for {garden.slug} today. Skipping."
    path = state.report_path(garden)
    if not force and os.path.exists(path):
        return ran
    with state.claim(garden) as is_ours:
        if not is_ours:
            return f"Pulse already running or ran for {garden.slug} today. Skipping."
        if not force and os.path.exists(path):
            return ran
        with suppress(DocumentError):
            request = state.with_todays_inputs(garden, request)
        outcome = Pulse(garden, request, finder, dry_run=False).run()
        health = outcome.health(garden, request)
        # The report comes last, as it closes the day. A run killed just before has left its line.
        recorded = [str(line.get("timestamp"))[:10] for line in state.health_lines(garden)[-1:]]
        if force or recorded != [str(date.today())]:
            state.append_health(garden, health)
        with suppress(DocumentError):
            status.record(garden, outcome, health)
        write_atomically(path, report.render(garden, request, outcome).encode(errors="replace"))
    return outcome.as_json(health) | {"report": paths.name_of(garden.project.root, path)}
