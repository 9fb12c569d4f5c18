"""Show a document that is not Markdown as it is written, under real headings."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from truelore.documents.document import Document
from truelore.web.ui.html import Html, join, tag
from truelore.web.ui.render_markdown import Highlight


def render(document: Document, highlights: Sequence[Highlight]) -> Html:
    return join(_parts(document, sorted(highlights, key=lambda highlight: highlight.start)))


def _parts(document: Document, highlights: list[Highlight]) -> Iterator[Html]:
    """Each part starts after a blank line, so that a table or a list stays in one piece."""
    text, starts = document.text, document.line_starts
    headings = {document.line_of(each.start): each for each in document.outline.headings}
    firsts = {document.line_of(block.start) for block in document.outline.blocks}
    firsts = {n for n in firsts if n in headings or not document.lines(n - 1, n - 1).strip()}
    cuts = sorted({document.front_matter.body_start, *(starts[n - 1] for n in firsts), len(text)})
    levels: list[int] = []  # They are renumbered, so that none is skipped.
    for start, end in pairwise(cuts):
        if heading := headings.get(line := document.line_of(start)):
            levels = [*(level for level in levels if level < heading.level), heading.level]
            yield tag(f"h{min(len(levels) + 1, 6)}", heading.text, data_line=line)
            start = heading.end
        if (end := start + len(text[start:end].rstrip())) > start:
            yield tag("pre", _highlighted(text, start, end, highlights), data_line=line)


def _highlighted(text: str, start: int, end: int, highlights: list[Highlight]) -> Iterator[str]:
    first, last = (bisect_left(highlights, at, key=lambda each: each.start) for at in (start, end))
    for each in highlights[first:last]:
        if each.start >= start and text.startswith(each.text, each.start, end):
            yield from (text[start : each.start], each.before, each.text, each.after)
            start = each.start + len(each.text)
    yield text[start:end]
