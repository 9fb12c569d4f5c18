"""The files that a pulse keeps between runs: its lock, its JSON state and the health log."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from typing import Any

from truelore.core.errors import DocumentError
from truelore.project.presets import hq
from truelore.pulse.target import PulseRequest, PulseTarget
from truelore.system import json_records
from truelore.system.lock import try_lock

_VERSION = 1


def report_path(target: PulseTarget) -> str:
    return os.path.join(target.records, hq.PULSE_REPORTS, f"{target.slug}-{date.today()}.md")


@contextmanager
def try_pulse_lock(target: PulseTarget) -> Iterator[bool]:
    """Yield whether this process got the lock. A crash releases it, and so blocks nothing."""
    folder = os.path.join(target.records, hq.PULSE_REPORTS, ".claims")
    os.makedirs(folder, exist_ok=True)
    with try_lock(os.path.join(folder, f"{target.slug}.lock")) as is_locked:
        yield is_locked


def _path(target: PulseTarget, part: str) -> str:
    return os.path.join(target.records, hq.PULSE_REPORTS, ".state", f"{target.slug}.{part}.json")


def load(target: PulseTarget, part: str) -> dict[str, Any]:
    return json_records.load(_path(target, part), _VERSION) or {}


def save(target: PulseTarget, part: str, content: dict[str, Any]) -> None:
    json_records.save(_path(target, part), content | {"version": _VERSION}, indent=None)


def claim_today(target: PulseTarget, is_finished: bool) -> None:
    """A run that is killed leaves its claim unfinished, and the next one takes it over."""
    with suppress(DocumentError):
        load(target, "claim")  # One that cannot be read is not overwritten.
        save(target, "claim", {"date": str(date.today()), "is_finished": is_finished})


def has_finished_today(target: PulseTarget) -> bool:
    """Without a claim, as after an earlier version's run, the health log tells."""
    today = str(date.today())
    with suppress(DocumentError):
        if (claim := load(target, "claim")).get("date") == today:
            return bool(claim.get("is_finished"))
    return any(str(line.get("timestamp")).startswith(today) for line in health_lines(target))


def with_todays_inputs(target: PulseTarget, request: PulseRequest) -> PulseRequest:
    """Add the facts and gaps of today's earlier runs, as a forced run replaces their report."""
    earlier, today = load(target, "inputs"), str(date.today())
    if earlier.get("date") != today:
        earlier = {}
    facts = list(dict.fromkeys([*earlier.get("facts", ()), *request.discovered_facts]))
    gaps = list(dict.fromkeys([*earlier.get("gaps", ()), *request.doc_scout_gaps]))
    if facts or gaps:
        save(target, "inputs", {"date": today, "facts": facts, "gaps": gaps})
    return request._replace(discovered_facts=facts, doc_scout_gaps=gaps)


def health_lines(target: PulseTarget) -> list[dict[str, Any]]:
    """Return this company's records, the oldest first. Invalid lines are skipped."""
    found, path = [], os.path.join(target.records, hq.HEALTH_LOG)
    with suppress(FileNotFoundError), open(path, "rb") as file:
        for line in file:
            with suppress(ValueError, AttributeError, RecursionError):
                record = json.loads(line)
                # Outside a vault, every record is the project's, even from before it was renamed.
                if record.get("company") == target.slug or not target.is_vault:
                    found.append(record)
    return found


def append_health(target: PulseTarget, record: dict[str, Any]) -> None:
    """Companies share the file, so a record goes in with one appending write."""
    path = os.path.join(target.records, hq.HEALTH_LOG)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "a+b", buffering=0) as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
        opening = b"" if file.read(1) in (b"", b"\n") else b"\n"  # End a line that was cut.
        file.write(opening + json.dumps(record, separators=(",", ":")).encode() + b"\n")
        os.fsync(file.fileno())
