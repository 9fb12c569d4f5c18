"""Health over time."""

from typing import Any

from truelore.pulse import state
from truelore.pulse.result import PulseResult
from truelore.pulse.target import PulseTarget

_RUNS_KEPT = 400


def record(target: PulseTarget, result: PulseResult, health: dict[str, Any]) -> None:
    """Save the counts that `status` shows and the health log has no key for."""
    runs = dict(list(state.load(target, "status").get("runs", {}).items())[-_RUNS_KEPT:])
    runs[health["timestamp"]] = {"documents": result.documents, "stale": len(result.stale)}
    state.save(target, "status", {"runs": runs})


def history(target: PulseTarget) -> list[dict[str, Any]]:
    runs = state.load(target, "status").get("runs", {})
    return [line | runs.get(str(line.get("timestamp")), {}) for line in state.health_lines(target)]
