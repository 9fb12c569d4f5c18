"""A receipt for a person: what changed, what the gates said, and what to do."""

from collections.abc import Mapping, Sequence
from typing import Any

from truelore.cli.output import one_line, styled

_SHOWN = 10


def tally(changes: Mapping[str, Any]) -> str:
    counts = {name: each if isinstance(each, int) else len(each) for name, each in changes.items()}
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or "no changes"


def _some(lines: Sequence[str]) -> list[str]:
    more = [f"and {len(lines) - _SHOWN:,} more; --json lists them"] * (len(lines) > _SHOWN)
    return [f"  {one_line(line)}" for line in (*lines[:_SHOWN], *more)]


def render(receipt: Mapping[str, Any]) -> str:
    lines = []
    for title, key in (("Could not be read", "failures"), ("Quarantined", "quarantined")):
        if troubled := [each for each in receipt.get(key, ()) if each["kind"] != "retracted"]:
            kept = "; the last good version stays"
            shown = [f"{e['path']}: {e['reason']}{kept * e['kept']}" for e in troubled]
            lines += [f"{title}:", *_some(shown)]
    if any(receipt["changes"].values()):
        folded = len(receipt.get("folded", ()))
        lines.append(
            f"Changes: "
            f"{tally(receipt['changes'])}{f'; {folded:,} folded as duplicates' * bool(folded)}."
        )
    for gate in receipt["gates"]:
        if not gate["passed"] or receipt["decision"] != "unchanged":
            mark = styled("pass", "holds") if gate["passed"] else styled("FAIL", "broken")
            lines.append(f"  {mark} {gate['name']:<10} {one_line(gate['detail'])}")
    for each in receipt["escalations"]:
        is_rejected = each["state"] == "rejected"
        step = (
            "rejected; correct the source, or: truelore review undo"
            if is_rejected
            else "truelore review show"
        )
        lines.append(one_line(f"{each['title']}: {step} {each['id']}"))
    live, decision = receipt["release"], receipt["decision"]
    state = f"Release {live} {'is' if decision in ('promoted', 'rolled back') else 'stays'} live."
    outcome = one_line(f"{decision.capitalize()}: {receipt['reason'].rstrip('.')}.")
    return "\n".join([*lines, f"{outcome} {state if live else 'No release is live.'}"])
