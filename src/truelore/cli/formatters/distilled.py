"""The report of `distill`, for a terminal."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from truelore.cli.output import one_line
from truelore.core.formatting import pluralize

_SHOWN = 32  # What a knowledge base holds by default.
_STATUSES = {
    "retired": "deprecated, rejected or superseded",
    "undecided": "not decided yet",
    "boilerplate": "boilerplate",
}


def render_report(report: dict[str, Any], dry_run: bool) -> str:
    parts = (_proposals(report), _refused(report), _summary(report, dry_run), _health(report))
    return "\n\n".join(text for part in parts if (text := "\n".join(part)))


def _proposals(report: dict[str, Any]) -> Iterator[str]:
    for each in report["proposals"][:_SHOWN]:
        source = f"{each['source']['file']}:{each['source']['line']}"
        yield " ".join(filter(None, (each["id"], each["action"], each["category"], f"({source})")))
        yield f"  {one_line(each['text'])}"
        if each["replaces"] not in (None, each["text"]):
            yield f"  in place of: {one_line(each['replaces'])}"
        yield from (f"  ! {one_line(remark)}" for remark in each["remarks"])
    if (more := len(report["proposals"]) - _SHOWN) > 0:
        yield f"… and {more:,} weaker ones, which --json lists."


def _refused(report: dict[str, Any]) -> Iterator[str]:
    for each in report["refused"][:5]:
        yield f'{each["file"]}: refused "{each["text"][:80]}": {one_line(each["reason"])}'
    if (more := len(report["refused"]) - 5) > 0:
        yield f"… and {more:,} more refused."


def _summary(report: dict[str, Any], dry_run: bool) -> Iterator[str]:
    waiting = len([each for each in report["proposals"] if each["state"] != "accepted"])
    yield (
        f"Scanned {report['scanned']:,} of {pluralize(report['notes'], 'note')} with the "
        f"{report['judge']} judge: {pluralize(len(report['proposals']), 'proposal')}, "
        f"{pluralize(report['duplicates'], 'duplicate')} skipped, "
        f"{report['inferable']:,} plain from the project."
    )
    if waiting < len(report["proposals"]):
        added = ", ".join(f"{category} {count}" for category, count in report["added"].items())
        yield (
            f"{report['knowledge_base']}: {sum(report['added'].values())} added"
            f"{f' ({added})' if added else ''}, {report['updated']} updated, "
            f"{len(report['archived'])} moved to the archive by the category limit."
        )
    if archived := report["archived"]:
        more = "; …" if len(archived) > 10 else ""
        yield f"Archived: {'; '.join(archived[:10])}{more}"
    if statuses := Counter(each["status"] for each in report["not_in_force"]):
        counts = (f"{count:,} {_STATUSES[status]}" for status, count in statuses.items())
        yield f"Decision records passed over: {'; '.join(counts)}."
    if report["held_back"]:
        yield (
            f"{report['held_back']:,} more found no room. A later run offers them, the best first, "
            "once you reject proposals, retire entries (--review) or raise max_items_per_category."
        )
    if dry_run:
        yield "This was a dry run: nothing was stored."
    elif waiting:
        yield f"Run `truelore review` to decide on {pluralize(waiting, 'proposal')}."
    yield from (f"Judge: {limit}" for limit in report["limits"])


def _health(report: dict[str, Any]) -> Iterator[str]:
    health = report["health"]
    yield (
        f"Health: {health['entries']} of {health['capacity']} entries ({health['utilization']}%); "
        f"the instruction file has {pluralize(health['claude_md_lines'], 'line')}."
    )
    yield from (f"  ! {one_line(warning)}" for warning in health["warnings"])
