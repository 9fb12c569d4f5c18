"""Cut retracted sentences out of reStructuredText, or refuse if that would damage the rest."""

import re
from bisect import bisect_left, bisect_right

from truelore.core.errors import DocumentError
from truelore.documents import edits
from truelore.documents.document import Document
from truelore.documents.edits import Edit
from truelore.documents.outline import Block
from truelore.documents.rst import lines, tables
from truelore.services.retract import cut
from truelore.text.sentence_hashes import Finder, Span, merged

_MARKER = re.compile(r"(?:[-*+]|\d+[.)]|#\.|:[^:`\n]+:|\.\.)\s+")
_EMPTY_DIRECTIVE = re.compile(r"(?m)^([ \t]*)\.\. [\w:-]+::[ \t\r]*$(?!\s*?\n\1[ \t]+\S)")
_WORD = re.compile(r"[^\W_]")


def without_matches(document: Document, finder: Finder) -> Document:
    text, blocks = document.text, document.outline.blocks
    matches, sentences = finder.matches(text), finder.spans(text)
    cells = [
        (line.at, line.end)
        for rows, _ in tables.drawn(lines.split(text, 0, len(text)))
        for row in rows
        for cell in row.cells
        for line in cell
    ]
    cells.sort()
    blanks, cuts, touched = [], [], []
    for block in blocks:
        if not (inside := _within(matches, block.start, block.end)):
            continue
        touched.append(block)
        if block.kind in ("row", "header"):
            if any("\n" in text[start:end] for start, end in inside):
                raise _refusal(document, block)  # Other cells' text may lie between its lines.
            if own := [cell for span in inside for cell in _overlapping(cells, *span)]:
                blanks += [Edit(a, b, _blank(text[a:b])) for a, b in own]
            else:
                blanks += [Edit(a, b + text.startswith(".", b), "") for a, b in inside]
        else:
            cuts += _in_block(document, block, _within(sentences, block.start, block.end))
    edited = _without_empty_directives(document, _applied(document, blanks, cuts))
    if finder.matches(edited.text) or not _keeps_the_rest(document, edited, touched):
        raise _refusal(document, touched[0] if touched else None)
    return edited


def _overlapping(spans: list[Span], start: int, end: int) -> list[Span]:
    first = bisect_right(spans, start, key=lambda span: span[1])
    return spans[first : bisect_left(spans, (end,))]


def _within(spans: list[Span], start: int, end: int) -> list[Span]:
    return [(max(start, a), min(end, b)) for a, b in _overlapping(spans, start, end)]


def _blank(text: str) -> str:
    """Return spaces as wide as `text`, so that a table's borders stay in line."""
    return " " * tables.width(text)


def _in_block(document: Document, block: Block, sentences: list[Span]) -> list[Span]:
    text = document.text
    marker = _MARKER.match(text, block.start, block.end) if block.kind != "paragraph" else None
    first = marker.end() if marker else block.start
    sentences = _within(sentences, first, block.end)
    edges = [first, *(edge for span in sentences for edge in span), block.end]
    remains = any(_WORD.search(text, a, b) for a, b in zip(edges[::2], edges[1::2], strict=True))
    if block.kind == "heading" or not remains:
        announces_code = block.kind != "code" and text.endswith("::", 0, block.end)
        return [(block.start, block.end - 2 if announces_code else block.end)]
    return [(start, end - 2 if text.endswith("::", 0, end) else end) for start, end in sentences]


def _applied(document: Document, blanks: list[Edit], cuts: list[Span]) -> Document:
    """A cut takes its lines if nothing else is on them, and otherwise the space on one side."""
    text, spans = document.text, []
    for start, end in cuts:
        first, last = cut.span_of(document, (document.line_of(start), document.line_of(end - 1)))
        before, after = text[first:start], text[end:last]
        if after.strip():
            spans.append((start, last - len(after.lstrip())))
        elif not before.strip():
            spans.append((first, last))
        elif _MARKER.fullmatch(before.lstrip()) or before.rstrip().endswith("::"):
            rest = text[last : last + 200]
            goes_on = rest[:1] in (" ", "\t") and rest.partition("\n")[0].strip()
            spans.append((start, last + len(rest) - len(rest.lstrip()) if goes_on else end))
        else:
            spans.append((first + len(before.rstrip()), end))
    return edits.apply(document, [*blanks, *(Edit(*span, "") for span in merged(spans))])


def _without_empty_directives(before: Document, after: Document) -> Document:
    """An admonition without text is an error."""
    old = {found[0].strip() for found in _EMPTY_DIRECTIVE.finditer(before.text)}
    new = (found for found in _EMPTY_DIRECTIVE.finditer(after.text) if found[0].strip() not in old)
    return cut.without(after, [found.span() for found in new])


def _keeps_the_rest(before: Document, after: Document, touched: list[Block]) -> bool:
    """Say whether the other blocks read as they did, and no inline markup was cut in half."""
    changed, remaining = set(touched), ((b.kind, b.text) for b in after.outline.blocks)
    others = (b for b in before.outline.blocks if b not in changed and b.kind != "html")
    strays = [
        sum(b.text.count("`") + b.text.count("*") for b in each.outline.blocks if b.kind != "code")
        for each in (before, after)
    ]
    return all((b.kind, b.text) in remaining for b in others) and strays[1] <= strays[0]


def _refusal(document: Document, block: Block | None) -> DocumentError:
    place = f" at line {document.line_of(block.start)}" if block else ""
    cause = f"cutting the retracted text{place} would damage its markup; remove it by hand"
    return DocumentError(document.path, cause)
