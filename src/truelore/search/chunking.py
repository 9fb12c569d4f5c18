"""Split a document into passages: at headings, then evenly, and never inside a short block."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil

from truelore.core.findings import Claim
from truelore.documents.document import Document
from truelore.documents.outline import Block
from truelore.search.store import Passage
from truelore.system.cache import digest
from truelore.text.sentence_breaks import BREAK

VERSION = 1  # Raise it when boundaries change: the next refresh then splits everything again.
# About 150 English words, which with a title fit the embedding model's window.
TARGET_CHARACTERS = 1000
_BREAKS = (re.compile(BREAK), re.compile(r"\s+"))  # In order of preference.
_DESCRIBING_FIELDS = ("description", "summary", "tags", "keywords", "aliases", "symptoms")


def split(document: Document, claims: Sequence[Claim] = ()) -> list[Passage]:
    """Return the document's passages, each with the claims that lie within it."""
    ordered = sorted(claims, key=lambda claim: claim.used_at)
    offsets = [claim.used_at for claim in ordered]
    passages = []
    for path, blocks in _sections(document):
        context = " > ".join(dict.fromkeys(filter(None, [document.title, *path])))
        for group in _groups(document, blocks):
            start, end = group[0].start, group[-1].end
            text = document.text[start:end].replace("\r\n", "\n").replace("\r", "\n")
            passages.append(
                Passage(
                    id=digest(f"{context}\0{text}".encode()),
                    line=document.line_of(start),
                    end_line=document.line_of(end - 1),
                    heading=path[-1] if path else document.title,
                    text=text,
                    context=context,
                    prose="\n".join(b.text for b in group if b.kind not in ("code", "heading")),
                    code="\n".join(block.text for block in group if block.kind == "code"),
                    claims=ordered[bisect_left(offsets, start) : bisect_left(offsets, end)],
                )
            )
    return passages


def description(document: Document) -> str:
    """Return the front matter's description, tags and the like, as one string."""
    values = [document.front_matter.get(field) for field in _DESCRIBING_FIELDS]
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return " ".join(item for item in items if isinstance(item, str))


def _sections(document: Document) -> Iterator[tuple[list[str], list[Block]]]:
    """Yield each section's heading path and blocks. An empty section joins its first subsection."""
    levels = {heading.start: heading.level for heading in document.outline.headings}
    path: list[tuple[int, str]] = []
    blocks: list[Block] = []
    for block in document.outline.blocks:
        if block.kind == "heading":
            level = levels[block.start]
            if blocks and (blocks[-1].kind != "heading" or level <= path[-1][0]):
                yield [title for _, title in path], blocks
                blocks = []
            path = [entry for entry in path if entry[0] < level]
            path.append((level, " ".join(block.text.split())[:200]))
        if block.text.strip():
            blocks.append(block)
    if blocks:
        yield [title for _, title in path], blocks
    elif not path and (front := document.front_matter).fields:
        source = document.text[front.start : front.end].rstrip()
        yield [], [Block("paragraph", front.start, front.start + len(source), source)]


def _groups(document: Document, blocks: list[Block]) -> Iterator[list[Block]]:
    """Group a section's blocks into passages of about equal size. Headings do not count."""
    pieces = [piece for block in blocks for piece in _pieces(document.text, block)]
    total = sum(len(piece.text) for piece in pieces if piece.kind != "heading")
    target = total / max(1, ceil(total / TARGET_CHARACTERS))
    group: list[Block] = []
    size = 0
    for piece in pieces:
        if size and size + len(piece.text) / 2 > target:
            yield group
            group, size = [], 0
        group.append(piece)
        if piece.kind != "heading":
            size += len(piece.text)
    yield group


def _pieces(source: str, block: Block) -> Iterator[Block]:
    """Cut a block that is too long for one passage into even parts, at lines or sentences."""
    if len(block.text) <= TARGET_CHARACTERS * 1.3:
        yield block
        return
    count = ceil(len(block.text) / TARGET_CHARACTERS)
    step = (block.end - block.start) // count
    cuts = [_break_near(source, block.start + n * step, step) for n in range(1, count)]
    for start, end in pairwise([block.start, *cuts, block.end]):
        if text := source[start:end].rstrip():
            yield block._replace(start=start, end=start + len(text), text=text)


def _break_near(source: str, ideal: int, step: int) -> int:
    for pattern in _BREAKS:
        matches = pattern.finditer(source, ideal - step // 3, ideal + step // 3)
        if ends := [match.end() for match in matches]:
            return min(ends, key=lambda end: abs(end - ideal))
    return ideal
