"""Health over time, and the three things most worth doing."""

from collections import Counter
from typing import Any

from truelore.core.findings import Finding, Verdict
from truelore.pulse import state
from truelore.pulse.result import STALE_REFERENCES, PulseResult
from truelore.pulse.target import PulseTarget

SHOWN = 3
_SETTLE = "Settle statements that disagree"
_RECONCILE = "Reconcile hard policies that conflict"
_RUNS_KEPT = 400
# What misleads an agent today comes before what is merely untidy.
_TASKS = (
    (("symlink",), "Replace the symlinked knowledge folder with a real one"),
    (("policy-conflict",), _RECONCILE),
    (("contradiction",), _SETTLE),
    (STALE_REFERENCES, "Correct policies that name what is gone"),
    (("stale and broken",), "Repair old documents whose references are broken"),
    (("policy-orphan",), "Retire policies for repositories or workers that are gone"),
    (("policy-yaml", "policy-trigger"), "Correct policies' YAML and triggers"),
    (("front-matter", "unreadable"), "Correct files that cannot be read in full"),
    (("stale",), "Review documents untouched for over 90 days"),
    (("policy-fields",), "Fill in policies' missing fields"),
)


def _kind(finding: Finding) -> str:
    is_broken = finding.kind == "stale" and finding.verdict is Verdict.BROKEN
    return "stale and broken" if is_broken else finding.kind


def _task(what: str, count: int, start: str) -> dict[str, Any]:
    return {"what": what, "count": count, "start": start}


def record(target: PulseTarget, result: PulseResult, health: dict[str, Any]) -> None:
    """Save the tasks and counts that `status` shows and the health log has no key for."""
    tasks = []
    for kinds, advice in _TASKS:
        if found := [each for each in result.findings if _kind(each) in kinds]:
            first = f"{found[0].file}:{found[0].line}"
            tasks.append(_task(advice, len({each.file for each in found}), first))
    counts = {"documents": result.documents, "stale": len(result.stale)}
    runs = dict(list(state.load(target, "status").get("runs", {}).items())[-_RUNS_KEPT:])
    runs[health["timestamp"]] = counts
    state.save(target, "status", {"runs": runs, "chores": tasks})


def summary(target: PulseTarget, waiting: Counter[str]) -> dict[str, Any]:
    """`waiting` counts the inbox's proposals by kind."""
    saved = state.load(target, "status")
    history = [
        line | saved.get("runs", {}).get(str(line.get("timestamp")), {})
        for line in state.health_lines(target)
    ]
    tasks, conflicts = list(saved.get("chores", [])), waiting["conflict"]
    if conflicts and not any(task["what"] in (_SETTLE, _RECONCILE) for task in tasks):
        tasks.insert(0, _task(_SETTLE, conflicts, "truelore review"))
    if proposals := waiting.total() - conflicts:
        tasks.insert(SHOWN - 1, _task("Decide on waiting proposals", proposals, "truelore review"))
    if not history:
        tasks.insert(0, _task("Take the first pulse", 1, "truelore pulse"))
    return {
        "company": target.slug,
        "history": history,
        "waiting": waiting.total(),
        "next": tasks[:SHOWN],
    }
