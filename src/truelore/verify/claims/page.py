"""A document as the kinds of claim read it when they need more than one span or line."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from truelore.documents.document import Document
from truelore.documents.outline import Block, CodeSpan
from truelore.verify.claims.reference import MAX_CHARACTERS


class Part(NamedTuple):
    """A block, with what a reader knows on reaching it."""

    block: Block
    source: str
    spans: list[CodeSpan]
    lead: str  # The text that introduces its list, table or code.
    headings: str
    lines: list[tuple[int, str]]  # For code: each line's offset and text.

    def code(self) -> "Code":
        return Code(self.lines)


class Code:
    """A code block's lines as one text, although a list or a quote may indent them."""

    def __init__(self, lines: list[tuple[int, str]]) -> None:
        self._origins = [origin for origin, _ in lines]
        self.text = "\n".join(text for _, text in lines)
        self._starts = [0, *accumulate(len(text) + 1 for _, text in lines)]

    def offset(self, position: int) -> int:
        """Return where a position in `text` is in the document."""
        index = bisect_right(self._starts, position) - 1
        return self._origins[index] + position - self._starts[index]


def parts_of_document(document: Document) -> Iterator[Part]:
    outline = document.outline
    levels = {heading.start: heading.level for heading in outline.headings}
    span_starts = [span.start for span in outline.code_spans]
    trail: list[tuple[int, str]] = []
    headings = ""
    leads: dict[int, str] = {}  # The latest text at each depth of list.
    header = ""
    for block in outline.blocks:
        if block.kind == "heading":
            level = levels[block.start]
            trail = [*(entry for entry in trail if entry[0] < level), (level, block.text[:200])]
            headings, leads = "\n".join(title for _, title in trail), {}
        # A code block or a table is also introduced by the text at its own depth.
        deepest = block.depth if block.kind in ("code", "row") else block.depth - 1
        above = [text for depth, text in leads.items() if depth <= deepest]
        if block.kind == "row":
            above.append(header)
        source = document.text[block.start : block.end]
        first, last = (bisect_left(span_starts, offset) for offset in (block.start, block.end))
        spans = [span for span in outline.code_spans[first:last] if not span.struck]
        lines = _code_lines(document, block) if block.kind == "code" else []
        if not (source.startswith("{/*") and source.rstrip().endswith("*/}")):  # MDX's comment.
            yield Part(block, source, spans, "\n".join(above), headings, lines)
        if block.kind == "header":
            header = block.text[:200]
        elif block.kind in ("paragraph", "item"):
            leads = {depth: text for depth, text in leads.items() if depth < block.depth}
            leads[block.depth] = block.text[-300:].replace("\n", " ")


def _code_lines(document: Document, block: Block) -> list[tuple[int, str]]:
    lines, position = [], block.start
    if document.text.startswith(("```", "~~~"), position):
        position = document.line_starts[
            min(document.line_of(position), len(document.line_starts) - 1)
        ]
    for text in block.text.splitlines():
        found = document.text.find(text, position, block.end)
        is_read = found >= 0 and len(text) <= MAX_CHARACTERS
        lines.append((max(found, position), text if is_read else ""))
        position = max(position, found + len(text))
    return lines
