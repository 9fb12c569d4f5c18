"""The few lines in CLAUDE.md or AGENTS.md that every session of an agent reads."""

import os
import re
from collections.abc import Sequence

from truelore.capture import sanitize
from truelore.capture.distill import entries, headings, knowledgebase
from truelore.capture.distill.entries import Entry
from truelore.documents import managed_block
from truelore.documents.document import Document
from truelore.project import paths
from truelore.project.distill_config import DistillConfig
from truelore.review.changeset import Changeset

NAME = "knowledge-loop"
# The last line lists checksums of the others, which tells our lines from those added by hand.
_WRITTEN = re.compile(r" <!-- truelore:1((?: \w{4})*) -->")


def lines_in(document: Document) -> list[str]:
    """Return the block's lines, without its heading and blank lines."""
    bounds = managed_block.find(document, NAME)
    lines = document.text[bounds.start : bounds.end].splitlines() if bounds else []
    lines = [line.rstrip() for line in lines if line.strip()]
    return lines[1:] if lines and lines[0].startswith("#") else lines


def _is_ours(line: str, lines: Sequence[str]) -> bool:
    written = _WRITTEN.search("\n".join(lines))
    return bool(written and entries.checksum(line) in written[1].split())


def _line(entry: Entry) -> str:
    key = f"**{entry.key}** — " if entry.key else ""
    return sanitize.without_imports(sanitize.inline(f"- {key}{entry.text}"))


def is_outdated(document: Document, known: Sequence[Entry]) -> bool:
    """Say whether the block repeats an entry that has been edited or removed since."""
    lines, current = lines_in(document), set(map(_line, known))
    return any(_is_ours(line, lines) and line not in current for line in lines)


def _strongest(known: Sequence[Entry], count: int) -> list[Entry]:
    """Each category's best comes before any category's second."""
    ranked = sorted(known, key=lambda entry: -entry.impact)
    leaders = {entry.category: entry for entry in reversed(ranked)}.values()
    return sorted(ranked, key=lambda entry: entry not in leaders)[:count]


def refresh(workspace: Changeset, loop: DistillConfig, known: Sequence[Entry]) -> None:
    document, place = workspace.document(loop.claude_md), loop.knowledge_base
    if paths.is_outside(loop.claude_md) and not loop.is_personal:
        place = paths.name_of(os.devnull, paths.path_of(workspace.root, place))
    lines = [_line(entry) for entry in _strongest(known, loop.max_claude_md_lines - 1)]
    old, current = lines_in(document), set(map(_line, known))
    for line in old:
        is_pointer = _WRITTEN.search(line) or f"{os.path.basename(place)}`" in line
        if not (is_pointer or line in current or _is_ours(line, old)):
            knowledgebase.add(workspace, loop, f"From the block in {loop.claude_md}", line)
    see = headings.word("see", loop.language).format(f"`{place}`")
    written = "".join(f" {entries.checksum(line)}" for line in lines)
    body = [
        f"## {sanitize.inline(loop.claude_md_section)}",
        "",
        *lines,
        f"- {see} <!-- truelore:1{written} -->",
    ]
    workspace.put(managed_block.put(document, NAME, body))
