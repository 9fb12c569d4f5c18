"""Render a pulse's report in Markdown."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any

from truelore.core.formatting import cell, table
from truelore.project.presets import hq
from truelore.pulse.chores.chore import Chores
from truelore.pulse.edits.tags import MAX_PER_RUN
from truelore.pulse.last_modified import REVIEW_DAYS, STALE_DAYS
from truelore.pulse.result import STALE_REFERENCES, PulseResult
from truelore.pulse.target import SYMLINK, PulseRequest, PulseTarget

_MAX_CHORES = 20
_OTHER_KINDS = "policy-trigger policy-conflict policy-orphan front-matter unreadable left-alone"


def render(target: PulseTarget, request: PulseRequest, result: PulseResult) -> str:
    """Return the report. A section with no text is left out."""
    symlinks, others = result.of_kind(SYMLINK), result.of_kind(*_OTHER_KINDS.split())
    invalid = [(each.file, each.text) for each in result.of_kind("policy-fields", "policy-yaml")]
    references = [
        (each.file, each.text, each.kind.removeprefix("policy-"), "missing")
        for each in result.of_kind(*STALE_REFERENCES)
    ]
    facts = "None provided"
    if request.discovered_facts:
        facts = f"Potential updates for human review:\n\n{_list(request.discovered_facts)}"
    no_gaps = "None provided" if request.caller == "plan" else "N/A (not plan caller)"
    sections = {
        "Migration Violation": _list(f"{each.file}: {each.evidence}" for each in symlinks),
        "Most Worth Doing": _chores(result.chores),
        "Not Examined": _list(result.chores.not_examined),
        "Knowledge Actions": _list(_actions(target, request, result)),
        "Policy Health": _list(_policy_health(request, result.health(target, request))),
        "Contradictions Found": _contradictions(request, result),
        f"Stale Files (>{REVIEW_DAYS}d)": _stale_files(result),
        "Invalid Policy Frontmatter": _table(("file", "missing fields"), invalid),
        "Stale Policy References": _table(("file", "references", "type", "status"), references),
        "Discovered Facts (for human review)": facts,
        "Doc Scout Gaps": _list(request.doc_scout_gaps) or no_gaps,
        "Other Findings": _list(f"{each.file}:{each.line}: {each.evidence}" for each in others),
        "Limitations": _list((*result.failures, *result.notices)),
    }
    opening = (
        f"# Knowledge Pulse: {target.slug}\n**Date:** {date.today()} | "
        f"**Triggered by:** {request.caller} | **Storage:** {target.storage}\n"
    )
    return opening + "".join(f"\n## {name}\n{text}\n" for name, text in sections.items() if text)


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return table(header, rows) or "None"


def _list(items: Iterable[object]) -> str:
    return "\n".join(f"- {cell(item)}" for item in items)


def _chores(chores: Chores) -> str:
    listed = [chore.as_json() for chore in chores.found[:_MAX_CHORES]]
    rows = ([each[key] for key in ("start", "what", "evidence", "command")] for each in listed)
    return table(("place", "chore", "evidence", "command"), rows) or "Nothing needs doing."


def _actions(target: PulseTarget, request: PulseRequest, result: PulseResult) -> Iterator[str]:
    if not target.writable:
        yield "INDEX.md: not kept here"
    elif result.indexed:
        rows = f"{result.rows_added} files added, {result.rows_removed} removed"
        yield f"INDEX.md: refreshed — {rows}"
    else:
        yield "INDEX.md: no drift detected"
    left = f" ({result.untagged} remaining, capped at {MAX_PER_RUN})" if result.untagged else ""
    yield f"Tagged: {len(result.tagged)} untagged docs{left}"
    cleared = f", {len(result.cleared)} cleared" if result.cleared else ""
    yield f"Stale flags: {len(result.marked)} files marked stale (>{STALE_DAYS}d){cleared}"
    if (age := result.company_info_age) is None:
        info = "not found"
    else:
        info = f"stale ({age}d old) — review needed" if age > REVIEW_DAYS else f"fresh ({age}d old)"
    yield f"{hq.COMPANY_INFO}: {info}"
    synced = f"{', '.join(result.changed)} ready for sync" if result.changed else "no changes"
    yield f"Company vault sync: {synced}"
    if not target.writable:
        yield "Report only: `truelore pulse --opt-in FOLDER` lets the pulse edit a folder"
    if request.qmd_collection:
        yield f"Collection: {request.qmd_collection}"


def _policy_health(request: PulseRequest, health: dict[str, Any]) -> list[str]:
    skipped = "" if request.is_thorough else f" (skipped — {request.caller} caller)"
    lines = (
        "Validated: {policies_validated} policies, {policies_invalid} with missing frontmatter "
        "fields",
        "Stale references: {policies_stale_refs} policies reference missing paths/repos/workers",
        "Cross-scope conflicts: {policy_conflicts} potential conflicts{skipped}",
        "Orphan policies: {policies_orphaned} reference nonexistent repos/workers{skipped}",
    )
    return [line.format(**health, skipped=skipped) for line in lines]


def _contradictions(request: PulseRequest, result: PulseResult) -> str:
    if not request.is_thorough:
        return f"Skipped ({request.caller} caller)"
    rows = []
    for conflict in result.contradictions:
        places = [f"{conflict[side]['file']}:{conflict[side]['line']}" for side in "ab"]
        claims = {side: f'"{conflict[side]["text"]}"' for side in "ab"}
        if conflict["newer"]:
            claims[conflict["newer"]] += " (newer)"
        rows.append((*places, " vs ".join(claims.values())))
    return _table(("file_a", "file_b", "conflicting claims"), rows)


def _stale_files(result: PulseResult) -> str:
    rows = []
    for stale in result.stale:
        verdicts = f" ({stale.verdict_counts})" if stale.evidence else ""
        rows.append((stale.file, stale.age.day, f"{stale.age.days}d{verdicts}"))
    return _table(("file", "last modified", "age"), rows)
