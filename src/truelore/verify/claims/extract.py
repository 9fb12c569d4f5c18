"""Find the claims that a document makes. Nothing here looks at the checkout."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from truelore.core.findings import Claim
from truelore.documents.document import Document
from truelore.documents.outline import Block, CodeSpan, Link
from truelore.verify.claims import code_blocks, ignore_comments
from truelore.verify.claims.reference import MAX_CHARACTERS, URL_SCHEME, Reference
from truelore.verify.kinds.registry import all_kinds, kind_named

_CONTEXT_CHARACTERS = 1500


class _Context(NamedTuple):
    lead: str  # The text that introduces the block's list, table or code.
    headings: str


def claims_of(document: Document) -> list[Claim]:
    """Return the document's claims in reading order, less those silenced by a comment."""
    outline = document.outline
    span_starts = [span.start for span in outline.code_spans]
    links = sorted(outline.links, key=lambda link: link.used_at)
    link_starts = [link.used_at for link in links]
    claims: list[Claim] = []
    for block, context in _with_context(document):
        if block.kind == "code":
            claims += _in_code_block(document, block, context)
            continue
        spans = outline.code_spans[
            bisect_left(span_starts, block.start) : bisect_left(span_starts, block.end)
        ]
        near = links[bisect_left(link_starts, block.start) : bisect_left(link_starts, block.end)]
        source = document.text[block.start : block.end]
        if source.startswith("{/*") and source.rstrip().endswith("*/}"):  # A comment, in MDX.
            continue
        for found, used_at in _in_text(document, block, spans, near):
            claims.append(_claim(document, found, used_at, source, block.start, context))
    silenced = ignore_comments.silenced_lines(document)
    if silenced:
        claims = [c for c in claims if silenced.isdisjoint((c.line, document.line_of(c.used_at)))]
    return claims


def _with_context(document: Document) -> Iterator[tuple[Block, _Context]]:
    levels = {heading.start: heading.level for heading in document.outline.headings}
    trail: list[tuple[int, str]] = []
    headings = ""
    leads: dict[int, str] = {}  # The latest text at each depth of list.
    header = ""
    for block in document.outline.blocks:
        if block.kind == "heading":
            level = levels[block.start]
            trail = [*(entry for entry in trail if entry[0] < level), (level, block.text[:200])]
            headings, leads = "\n".join(title for _, title in trail), {}
        # A code block or a table is also introduced by the text at its own depth.
        deepest = block.depth if block.kind in ("code", "row") else block.depth - 1
        above = [text for depth, text in leads.items() if depth <= deepest]
        if block.kind == "row":
            above.append(header)
        yield block, _Context("\n".join(above), headings)
        if block.kind == "header":
            header = block.text[:200]
        elif block.kind in ("paragraph", "item"):
            leads = {depth: text for depth, text in leads.items() if depth < block.depth}
            leads[block.depth] = block.text[-300:].replace("\n", " ")


def _claim(
    document: Document, found: Reference, used_at: int, source: str, origin: int, context: _Context
) -> Claim:
    line, at = document.line_of(found.offset), used_at - origin
    if len(source) > _CONTEXT_CHARACTERS:
        first = max(0, at - _CONTEXT_CHARACTERS // 4)
        source, at = source[first : at + _CONTEXT_CHARACTERS // 4], at - first
    column = found.offset - document.line_starts[line - 1] + 1
    return Claim(
        found.kind, found.text, found.name, line, column, found.offset, used_at,
        found.detail, found.folder, found.weak, source, at, *context,
    )  # fmt: skip


def _in_code_block(document: Document, block: Block, context: _Context) -> Iterator[Claim]:
    lines, position = [], block.start
    if document.text.startswith(("```", "~~~"), position):
        position = document.line_starts[
            min(document.line_of(position), len(document.line_starts) - 1)
        ]
    for text in block.text.splitlines():
        found = document.text.find(text, position, block.end)
        lines.append((found, text if found >= 0 else ""))
        position = max(position, found + len(text))
    for index, reference in code_blocks.references(block.language, [text for _, text in lines]):
        origin, text = lines[index]
        above = lines[index - 1][1].strip() if index else ""
        lead = f"{context.lead}\n{above}" if above.startswith(("#", "//")) else context.lead
        offset = origin + reference.offset
        placed = reference._replace(offset=offset)
        yield _claim(document, placed, offset, text, origin, context._replace(lead=lead))


def _in_text(
    document: Document, block: Block, spans: list[CodeSpan], links: list[Link]
) -> Iterator[tuple[Reference, int]]:
    """Yield references, with offsets into the document, and where the reader meets each."""
    for link in links:
        if found := next(
            filter(None, (kind.in_link(document, link) for kind in all_kinds())), None
        ):
            yield found, link.used_at
    link_starts = [link.used_at for link in links]
    for span in spans:
        if span.struck or len(span.text) > MAX_CHARACTERS:
            continue
        index = bisect_left(link_starts, span.start) - 1
        label_of = links[index] if index >= 0 and span.start < links[index].used_end else None
        text = document.text[span.start : span.end].replace("\n", " ").replace("\r", " ")
        for found in _in_span(text):
            # A link's label is checked through its target, unless it names code beside it.
            if label_of and (
                kind_named(found.kind).names_file or URL_SCHEME.match(label_of.target)
            ):
                continue
            yield found._replace(offset=span.start + found.offset), span.start + found.offset
    if block.kind != "html":
        for found in _in_prose(document, block, spans, links):
            yield found, found.offset


def _in_span(text: str) -> list[Reference]:
    for kind in all_kinds():
        if found := kind.in_span(text):
            return found
    return code_blocks.in_command_line(text)[0] if " " in text else []


def _in_prose(
    document: Document, block: Block, spans: list[CodeSpan], links: list[Link]
) -> Iterator[Reference]:
    source = document.text[block.start : block.end]
    found: list[Reference] = []
    for kind in all_kinds():
        for each in kind.in_prose(block, source):
            if not any(other.offset == each.offset for other in found[-20:]):
                found.append(each)
    if not found:
        return
    is_markup = bytearray(len(source))
    for start, end in [(s.start, s.end) for s in spans] + [(k.used_at, k.used_end) for k in links]:
        is_markup[start - block.start : end - block.start] = b"\1" * (end - start)
    for each in found:
        if not is_markup[each.offset + len(each.text) - 1]:
            yield each._replace(offset=block.start + each.offset)
