"""Health over time, and the three things most worth doing."""

from collections import Counter
from typing import Any

from truelore.core.findings import Finding, Verdict
from truelore.pulse import state
from truelore.pulse.result import STALE_REFERENCES, Outcome
from truelore.pulse.target import PulseTarget

SHOWN = 3
_SETTLE = "Settle statements that disagree"
_RUNS_KEPT = 400
# What misleads an agent today comes before what is merely untidy.
_CHORES = (
    (("symlink",), "Replace the symlinked knowledge folder with a real one"),
    (("policy-conflict",), "Reconcile hard policies that conflict"),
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


def record(garden: PulseTarget, outcome: Outcome, health: dict[str, Any]) -> None:
    """Keep what the health line has no key for."""
    chores = []
    for kinds, advice in _CHORES:
        if found := [each for each in outcome.findings if _kind(each) in kinds]:
            first = f"{found[0].file}:{found[0].line}"
            chores.append(
                {"what": advice, "count": len({each.file for each in found}), "start": first}
            )
    counts = {"documents": outcome.documents, "stale": len(outcome.stale)}
    runs = list(state.load(garden, "status").get("runs", {}).items())[-_RUNS_KEPT:]
    state.save(
        garden, "status", {"runs": dict([*runs, (health["timestamp"], counts)]), "chores": chores}
    )


def summary(garden: PulseTarget, waiting: Counter[str]) -> dict[str, Any]:
    """`waiting` counts the inbox's proposals by kind."""
    kept = state.load(garden, "status")
    history = [
        line | kept.get("runs", {}).get(str(line.get("timestamp")), {})
        for line in state.health_lines(garden)
    ]
    chores, proposals = list(kept.get("chores", [])), waiting.total() - waiting["conflict"]
    if waiting["conflict"] and not any(
        chore["what"] in (_SETTLE, _CHORES[1][1]) for chore in chores
    ):
        chores.insert(
            0, {"what": _SETTLE, "count": waiting["conflict"], "start": "truelore review"}
        )
    if proposals:
        review = {
            "what": "Decide on waiting proposals",
            "count": proposals,
            "start": "truelore review",
        }
        chores.insert(min(len(chores), SHOWN - 1), review)
    if not history:
        chores.insert(0, {"what": "Take the first pulse", "count": 1, "start": "truelore pulse"})
    return {
        "company": garden.slug,
        "history": history,
        "waiting": waiting.total(),
        "next": chores[:SHOWN],
    }
