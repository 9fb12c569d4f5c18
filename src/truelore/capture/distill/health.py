"""Report on the knowledge base's size, age and use, and on the instruction file's size."""

from collections import Counter
from datetime import date
from typing import Any

from truelore.capture.distill import instruction_block
from truelore.capture.distill.already_documented import DocumentedFacts
from truelore.capture.distill.backlog.read_log import ReadLog
from truelore.capture.distill.knowledgebase import KnowledgeBase
from truelore.documents.document import Document
from truelore.retrieval.usage_stats import MIN_DAYS, Usage

MAX_INSTRUCTION_LINES = 150
MAX_DAYS = 90
NEARLY_FULL = 80  # Per cent.
_SAMPLE = 3


def exceeded_limits(base: KnowledgeBase, instructions: Document) -> list[str]:
    """Return a warning for each problem that a `tidy` proposal would repair."""
    config, warnings = base.config, []
    if (lines := len(instruction_block.lines_in(instructions))) > config.max_claude_md_lines:
        warnings.append(
            f"The block has {lines} lines, and the limit is {config.max_claude_md_lines}."
        )
    if base.entries and instruction_block.is_outdated(instructions, base.entries):
        warnings.append("The block repeats an entry that has changed since.")
    limit = config.max_items_per_category
    for category, count in Counter(entry.category for entry in base.entries).items():
        if category in config.categories and count > limit:
            warnings.append(f"{category} has {count} entries, and the limit is {limit}.")
    return warnings


def report(
    base: KnowledgeBase,
    instructions: Document,
    log: ReadLog,
    documented: DocumentedFacts,
    usage: Usage,
) -> dict[str, Any]:
    config, entries, warnings = base.config, base.entries, []
    block = instruction_block.lines_in(instructions)
    if (lines := len(instructions.text.splitlines())) > MAX_INSTRUCTION_LINES:
        warnings.append(
            f"{config.claude_md} is {lines} lines. Agents follow instructions less well beyond "
            f"{MAX_INSTRUCTION_LINES} lines. Consider pruning."
        )
    warnings += exceeded_limits(base, instructions)
    stale, inferable, unused = [], [], []
    for entry in entries:
        if (days := log.days_unreviewed(entry, base.last_updated)) > MAX_DAYS:
            stale.append({"entry": entry.label, "days": days})
            warnings.append(f"'{entry.label}' has not been reviewed in {days} days.")
        is_served = entry.key in "\n".join(block) or usage.counts[config.knowledge_base, entry.key]
        if entry.key and not is_served and min(days, usage.days) >= MIN_DAYS:
            unused.append(entry.label)
    # The sample moves on each day, so that every entry is checked in time.
    first = date.today().toordinal() * _SAMPLE % max(len(entries), 1)
    for entry in [*entries[first:], *entries[:first]][:_SAMPLE]:
        if file := documented.where(entry.text, entry.source):
            inferable.append({"entry": entry.label, "file": file})
            warnings.append(
                f"'{entry.label}' may now be inferable from {file}. Consider removing it."
            )
    if unused:
        labels = ", ".join(f"'{label}'" for label in unused)
        warnings.append(f"Never served to an agent in {usage.days} days: {labels}.")
    capacity = config.max_items_per_category * len(config.categories)
    utilization = round(100 * len(entries) / capacity)
    if stale or inferable or utilization >= NEARLY_FULL:
        warnings.append("A review is due: run `truelore distill --review`.")
    return {
        "claude_md_lines": lines,
        "block_lines": len(block),
        "entries": len(entries),
        "capacity": capacity,
        "utilization": utilization,
        "stale": stale,
        "inferable": inferable,
        "unused": unused,
        "warnings": warnings,
    }
