"""The report of `distill`, for a terminal."""

from collections.abc import Iterator
from typing import Any

from truelore.cli.output import one_line
from truelore.core.formatting import pluralize

_SHOWN = 32  # What a knowledge base holds by default.
_NAMED = 10


def render_report(report: dict[str, Any], dry_run: bool) -> str:
    details = (_proposals(report), _refused(report), _records(report))
    parts = (*details, _summary(report, dry_run), _health(report))
    return "\n\n".join(text for part in parts if (text := "\n".join(part)))


def _proposals(report: dict[str, Any]) -> Iterator[str]:
    for each in report["proposals"][:_SHOWN]:
        source = f"{each['source']['file']}:{each['source']['line']}"
        yield " ".join(filter(None, (each["id"], each["action"], each["category"], f"({source})")))
        yield f"  {one_line(' — '.join(filter(None, (each['key'], each['text']))))}"
        if each["replaces"] not in (None, each["text"]):
            yield f"  in place of: {one_line(each['replaces'])}"
        yield from (f"  ! {one_line(remark)}" for remark in each["remarks"])
    if (more := len(report["proposals"]) - _SHOWN) > 0:
        yield f"… and {pluralize(more, 'weaker one')}, which --json lists."


def _refused(report: dict[str, Any]) -> Iterator[str]:
    if report["judge"] == "local" and report["refused"]:  # Nobody can correct what it picked.
        count = pluralize(len(report["refused"]), "line")
        yield f"Left out {count} for naming missing code or the like; --json has the reasons."
        return
    for each in report["refused"][:5]:
        yield f'{each["file"]}: refused "{each["text"][:80]}": {one_line(each["reason"])}'
    if (more := len(report["refused"]) - 5) > 0:
        yield f"… and {more:,} more refused."


def _records(report: dict[str, Any]) -> Iterator[str]:
    groups = {
        "not_in_force": "Decision records that are not in force:",
        "left_out": "Decision records left out for doubt:",
        "changed_elsewhere": "Decisions that changed, but not in what their entries quote:",
    }
    for key, heading in groups.items():
        yield from [heading] if report[key] else []
        for each in report[key][:_NAMED]:
            reason = f": {each['reason']}" if "reason" in each else ""
            yield "  " + one_line(f"{each['file']}:{each['line']}{reason}")
        if (more := len(report[key]) - _NAMED) > 0:
            yield f"  … and {more:,} more, which --json lists."
    if report["left_out"] and report["judge"] == "local":
        yield "A language model can read what was left out: see --judge and --tasks."
    for each in report["withdrawn"]:
        yield f"Withdrew {each['id']}: {one_line(each['reason'])}"


def _summary(report: dict[str, Any], dry_run: bool) -> Iterator[str]:
    waiting = len([each for each in report["proposals"] if each["state"] != "accepted"])
    yield (
        f"Scanned {report['scanned']:,} of {pluralize(report['notes'], 'note')} with the "
        f"{report['judge']} judge: {pluralize(len(report['proposals']), 'proposal')}, "
        f"{pluralize(report['duplicates'], 'duplicate')} skipped, "
        f"{report['inferable']:,} already in the code or the documents."
    )
    if report["notes"] and not (report["scanned"] or report["proposals"] or report["problems"]):
        yield "No note is new or edited. --all reads them again."
    if waiting < len(report["proposals"]):
        added = ", ".join(f"{category} {count}" for category, count in report["added"].items())
        yield (
            f"{report['knowledge_base']}: {sum(report['added'].values())} added"
            f"{f' ({added})' if added else ''}, {report['updated']} updated, "
            f"{report['retired']} retired, "
            f"{len(report['archived'])} moved to the archive by the category limit."
        )
    if archived := report["archived"]:
        more = "; …" if len(archived) > 10 else ""
        yield f"Archived: {'; '.join(archived[:10])}{more}"
    if report["held_back"]:
        yield (
            f"{report['held_back']:,} more found no room. A later run offers them, the best first, "
            "once you reject proposals, retire entries (--review) or raise max_items_per_category."
        )
    if dry_run:
        yield "This was a dry run: nothing was stored."
    elif waiting := waiting + report["still_pending"]:
        yield f"Run `truelore review` to decide on {pluralize(waiting, 'proposal')}."
    yield from (f"Judge: {limit}" for limit in report["limits"])


def _health(report: dict[str, Any]) -> Iterator[str]:
    health = report["health"]
    yield (
        f"Health: {health['entries']} of {health['capacity']} entries ({health['utilization']}%); "
        f"the instruction file has {pluralize(health['claude_md_lines'], 'line')}."
    )
    yield from (f"  ! {one_line(warning)}" for warning in health["warnings"])
