"""How the knowledge base and the instruction file are doing: size, age, use and inferability."""

from collections import Counter
from datetime import date
from typing import NamedTuple

from truelore.capture.distill import instruction_block
from truelore.capture.distill.already_documented import Inferable
from truelore.capture.distill.entries import Entry
from truelore.capture.distill.knowledgebase import KnowledgeBase
from truelore.capture.distill.read_log import Ledger
from truelore.documents.document import Document
from truelore.project.distill_config import DistillConfig
from truelore.retrieval.usage_stats import TELLING_DAYS, Usage

MAX_INSTRUCTION_LINES = 150
MAX_DAYS = 90
NEARLY_FULL = 80
_SAMPLE = 3


class Health(NamedTuple):
    claude_md_lines: int
    block_lines: int
    entries: int
    capacity: int
    utilization: int  # In per cent.
    stale: list[dict[str, object]]
    inferable: list[dict[str, object]]
    unused: list[str]  # Entries that no agent was ever given.
    is_untidy: bool
    warnings: list[str]


def days_unreviewed(entry: Entry, base: KnowledgeBase, ledger: Ledger) -> int:
    return (date.today() - ledger.age_of(entry, base.last_updated)).days


def check(
    loop: DistillConfig,
    base: KnowledgeBase,
    instructions: Document,
    ledger: Ledger,
    inferable: Inferable,
    usage: Usage,
) -> Health:
    known, warnings = base.entries, []
    lines, block_lines = (
        len(instructions.text.splitlines()),
        len(instruction_block.lines_in(instructions)),
    )
    if lines > MAX_INSTRUCTION_LINES:
        warnings.append(
            f"{loop.claude_md} is {lines} lines. Agents follow instructions less well beyond "
            f"{MAX_INSTRUCTION_LINES} lines. Consider pruning."
        )
    untidy = []
    if block_lines > loop.max_claude_md_lines:
        untidy.append(
            f"The block has {block_lines} lines, and the limit is {loop.max_claude_md_lines}."
        )
    if known and instruction_block.is_outdated(instructions, known):
        untidy.append("The block repeats an entry that has changed since.")
    for category, count in Counter(entry.category for entry in known).items():
        if category in loop.categories and count > loop.max_items_per_category:
            untidy.append(
                f"{category} has {count} entries, and the limit is {loop.max_items_per_category}."
            )
    ages = [(entry, days_unreviewed(entry, base, ledger)) for entry in known]
    stale = [(entry, days) for entry, days in ages if days > MAX_DAYS]
    warnings += untidy + [f"'{e.label}' has not been reviewed in {days} days." for e, days in stale]
    # The sample moves on each day, so that every entry has its turn.
    first = date.today().toordinal() * _SAMPLE % max(len(known), 1)
    sample = [*known[first:], *known[:first]][:_SAMPLE]
    shown = [
        (entry, place) for entry in sample if (place := inferable.where(entry.text, entry.source))
    ]
    warnings += [
        f"'{e.label}' may now be inferable from {place}. Consider removing it."
        for e, place in shown
    ]
    in_block = "\n".join(instruction_block.lines_in(instructions))
    unused = [
        entry.label
        for entry, days in ages
        if entry.key and min(days, usage.days) >= TELLING_DAYS and entry.key not in in_block
        if not usage.counts[loop.knowledge_base, entry.key]
    ]
    if unused:
        listed = ", ".join(f"'{label}'" for label in unused)
        warnings.append(f"Never served to an agent in {usage.days} days: {listed}.")
    capacity = loop.max_items_per_category * len(loop.categories)
    utilization = round(100 * len(known) / capacity)
    if stale or shown or utilization >= NEARLY_FULL:
        warnings.append("A review is due: run `truelore distill --review`.")
    return Health(
        lines,
        block_lines,
        len(known),
        capacity,
        utilization,
        [{"entry": entry.label, "days": days} for entry, days in stale],
        [{"entry": entry.label, "file": place} for entry, place in shown],
        unused,
        bool(untidy),
        warnings,
    )
