"""Cut spans of text out of a document."""

import re
from collections.abc import Iterable

from truelore.documents import edits
from truelore.documents.document import Document
from truelore.documents.edits import Edit

Span = tuple[int, int]

_ONLY_A_BULLET = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?")


def span_of(document: Document, lines: tuple[int, int]) -> Span:
    starts, (first, last) = document.line_starts, lines
    return starts[first - 1], starts[last] if last < len(starts) else len(document.text)


def without(document: Document, spans: Iterable[Span]) -> Document:
    """Remove the spans, and any line that is left empty or with only its bullet."""
    text, cuts, reached = document.text, [], 0
    for start, end in sorted(spans):
        lines = document.line_of(start), document.line_of(max(start, end - 1))
        first, last = span_of(document, lines)
        if _ONLY_A_BULLET.fullmatch(text, first, start) and not text[end:last].strip():
            start, end = first, last
        else:
            end += len(text[end:last]) - len(text[end:last].lstrip(" \t"))
        cuts.append(Edit(max(start, reached), max(end, reached), ""))
        reached = max(end, reached)
    return edits.apply(document, cuts)
