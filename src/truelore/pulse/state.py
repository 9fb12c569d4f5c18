"""What a pulse leaves for the next: health over time, what it saw, and how to undo it."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from typing import Any

from truelore.pulse.target import PulseTarget, Request
from truelore.system import json_records
from truelore.system.lock import try_lock

_VERSION = 1


def report_path(garden: PulseTarget) -> str:
    return os.path.join(garden.reports, f"{garden.slug}-{date.today()}.md")


@contextmanager
def claim(garden: PulseTarget) -> Iterator[bool]:
    """Yield whether this process may run. The claim dies with it, so a crash blocks nothing."""
    folder = os.path.join(garden.reports, ".claims")
    os.makedirs(folder, exist_ok=True)
    with try_lock(os.path.join(folder, f"{garden.slug}.lock")) as is_ours:
        yield is_ours


def _path(garden: PulseTarget, part: str) -> str:
    return os.path.join(garden.reports, ".state", f"{garden.slug}.{part}.json")


def load(garden: PulseTarget, part: str) -> dict[str, Any]:
    return json_records.load(_path(garden, part), _VERSION) or {}


def save(garden: PulseTarget, part: str, content: dict[str, Any]) -> None:
    json_records.save(_path(garden, part), content | {"version": _VERSION}, indent=None)


def with_todays_inputs(garden: PulseTarget, request: Request) -> Request:
    """A forced run writes the day's report anew, and must keep what was listed there for review."""
    earlier, today = load(garden, "inputs"), str(date.today())
    kept = earlier if earlier.get("date") == today else {}
    facts = list(dict.fromkeys([*kept.get("facts", ()), *request.discovered_facts]))
    gaps = list(dict.fromkeys([*kept.get("gaps", ()), *request.doc_scout_gaps]))
    if facts or gaps:
        save(garden, "inputs", {"date": today, "facts": facts, "gaps": gaps})
    return request._replace(discovered_facts=facts, doc_scout_gaps=gaps)


def health_lines(garden: PulseTarget) -> list[dict[str, Any]]:
    """Return this company's records, the oldest first. A line that is not one is passed over."""
    found = []
    with suppress(FileNotFoundError), open(garden.health_file, "rb") as file:
        for line in file:
            with suppress(ValueError, AttributeError, RecursionError):
                # In an ordinary project every line is its own, whatever its folder was called.
                if (record := json.loads(line)).get(
                    "company"
                ) == garden.slug or not garden.is_vault:
                    found.append(record)
    return found


def append_health(garden: PulseTarget, record: dict[str, Any]) -> None:
    """Companies share the file, so a record goes in with one appending write."""
    os.makedirs(os.path.dirname(garden.health_file), exist_ok=True)
    with open(garden.health_file, "a+b", buffering=0) as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
        opening = b"" if file.read(1) in (b"", b"\n") else b"\n"
        file.write(opening + json.dumps(record, separators=(",", ":")).encode() + b"\n")
        os.fsync(file.fileno())
