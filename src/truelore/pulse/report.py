"""The day's report, in Markdown."""

from collections.abc import Iterable, Sequence
from datetime import date

from truelore.core.formatting import cell, table
from truelore.pulse.edits.tags import MAX_PER_RUN
from truelore.pulse.last_modified import REVIEW_DAYS, STALE_DAYS
from truelore.pulse.result import STALE_REFERENCES, Outcome
from truelore.pulse.target import SYMLINK, PulseTarget, Request


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return table(header, rows) or "None"


def _list(items: Iterable[object]) -> str:
    return "\n".join(f"- {cell(item)}" for item in items)


def _actions(garden: PulseTarget, request: Request, outcome: Outcome) -> list[str]:
    age, (added, removed) = outcome.company_info_age, outcome.rows
    if age is None:
        info = "not found"
    else:
        info = f"stale ({age}d old) — review needed" if age > REVIEW_DAYS else f"fresh ({age}d old)"
    remaining = f" ({outcome.untagged} remaining, capped at {MAX_PER_RUN})" * bool(outcome.untagged)
    index = (
        f"refreshed — {added} files added, {removed} removed"
        if outcome.indexed
        else "no drift detected"
    )
    synced = f"{', '.join(outcome.changed)} ready for sync" if outcome.changed else "no changes"
    lines = [
        f"INDEX.md: {index if garden.writable else 'not kept here'}",
        f"Tagged: {len(outcome.tagged)} untagged docs{remaining}",
        f"Stale flags: {len(outcome.marked)} files marked stale (>{STALE_DAYS}d)"
        + f", {len(outcome.cleared)} cleared" * bool(outcome.cleared),
        f"company-info.md: {info}",
        f"Company vault sync: {synced}",
    ]
    if not garden.writable:
        lines.append("Report only: `truelore pulse --opt-in FOLDER` lets the pulse tend a folder")
    return lines + [f"Collection: {request.qmd_collection}"] * bool(request.qmd_collection)


def render(garden: PulseTarget, request: Request, outcome: Outcome) -> str:
    health, of_kind = outcome.health(garden, request), outcome.of_kind
    skipped = "" if request.is_thorough else f" (skipped — {request.caller} caller)"
    claims = [
        (
            *(f"{each[side]['file']}:{each[side]['line']}" for side in "ab"),
            " vs ".join(
                f'"{each[side]["text"]}"' + " (newer)" * (each["newer"] == side) for side in "ab"
            ),
        )
        for each in outcome.contradictions
    ]
    others = of_kind(
        "policy-trigger",
        "policy-conflict",
        "policy-orphan",
        "front-matter",
        "unreadable",
        "left-alone",
    )
    facts = request.discovered_facts
    sections = {
        "Migration Violation": _list(f"{each.file}: {each.evidence}" for each in of_kind(SYMLINK)),
        "Knowledge Actions": _list(_actions(garden, request, outcome)),
        "Policy Health": _list(
            (
                f"Validated: {health['policies_validated']} "
                f"policies, {health['policies_invalid']} with missing frontmatter fields",
                f"Stale references: {health['policies_stale_refs']} policies reference missing "
                "paths/repos/workers",
                f"Cross-scope conflicts: {health['policy_conflicts']} potential conflicts{skipped}",
                f"Orphan policies: {health['policies_orphaned']} reference nonexistent "
                f"repos/workers{skipped}",
            )
        ),
        "Contradictions Found": _table(("file_a", "file_b", "conflicting claims"), claims)
        if request.is_thorough
        else f"Skipped ({request.caller} caller)",
        f"Stale Files (>{REVIEW_DAYS}d)": _table(
            ("file", "last modified", "age"),
            (
                (s.file, s.age.day, f"{s.age.days}d" + f" ({s.why})" * bool(s.why))
                for s in outcome.stale
            ),
        ),
        "Invalid Policy Frontmatter": _table(
            ("file", "missing fields"),
            ((f.file, f.text) for f in of_kind("policy-fields", "policy-yaml")),
        ),
        "Stale Policy References": _table(
            ("file", "references", "type", "status"),
            (
                (f.file, f.text, f.kind.removeprefix("policy-"), "missing")
                for f in of_kind(*STALE_REFERENCES)
            ),
        ),
        "Discovered Facts (for human review)": "Potential updates for human "
        f"review:\n\n{_list(facts)}"
        if facts
        else "None provided",
        "Doc Scout Gaps": _list(request.doc_scout_gaps)
        or ("None provided" if request.caller == "plan" else "N/A (not plan caller)"),
        "Other Findings": _list(f"{each.file}:{each.line}: {each.evidence}" for each in others),
        "Limitations": _list((*outcome.failures, *outcome.notices)),
    }
    opening = (
        f"# Knowledge Pulse: {garden.slug}\n"
        f"**Date:** {date.today()} | **Triggered by:** {request.caller} | "
        f"**Storage:** {garden.storage}"
    )
    return (
        "\n\n".join([opening, *(f"## {name}\n{text}" for name, text in sections.items() if text)])
        + "\n"
    )
