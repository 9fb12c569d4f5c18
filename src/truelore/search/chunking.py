"""Cut a document into passages: at headings, then evenly, and never inside a short block."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from math import ceil

from truelore.core.findings import Claim
from truelore.documents.document import Document
from truelore.documents.outline import Block
from truelore.search.store import Passage
from truelore.system.cache import digest

VERSION = 1  # Raise it when cuts change: the next refresh then cuts every document again.
# About 150 English words, which with a title fit the embedding model's window.
TARGET_CHARACTERS = 1000
_BREAKS = (re.compile(r"\n|(?<=[.!?])[ \t]+|(?<=[。！？])"), re.compile(r"\s+"))
_DESCRIBING_FIELDS = ("description", "summary", "tags", "keywords", "aliases", "symptoms")


def split(document: Document, claims: Sequence[Claim] = ()) -> list[Passage]:
    """Return the document's passages, each with those of `claims` that it makes."""
    ordered = sorted(claims, key=lambda claim: claim.used_at)
    places = [claim.used_at for claim in ordered]
    passages = []
    for trail, blocks in _sections(document):
        context = " > ".join(dict.fromkeys(filter(None, [document.title, *trail])))
        for group in _groups(document, blocks):
            start, end = group[0].start, group[-1].end
            text = document.text[start:end].replace("\r\n", "\n").replace("\r", "\n")
            passages.append(
                Passage(
                    id=digest(f"{context}\0{text}".encode()),
                    line=document.line_of(start),
                    end_line=document.line_of(end - 1),
                    heading=trail[-1] if trail else document.title,
                    text=text,
                    context=context,
                    prose="\n".join(b.text for b in group if b.kind not in ("code", "heading")),
                    code="\n".join(block.text for block in group if block.kind == "code"),
                    claims=ordered[bisect_left(places, start) : bisect_left(places, end)],
                )
            )
    return passages


def description(document: Document) -> str:
    """Return the words by which front matter describes the whole document."""
    values = [document.front_matter.get(field) for field in _DESCRIBING_FIELDS]
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return " ".join(item for item in items if isinstance(item, str))


def _sections(document: Document) -> Iterator[tuple[list[str], list[Block]]]:
    """Yield each section's trail of headings and its blocks. A bare heading joins its child."""
    levels = {heading.start: heading.level for heading in document.outline.headings}
    trail: list[tuple[int, str]] = []
    blocks: list[Block] = []
    for block in document.outline.blocks:
        if block.kind == "heading":
            level = levels[block.start]
            if blocks and (blocks[-1].kind != "heading" or level <= trail[-1][0]):
                yield [title for _, title in trail], blocks
                blocks = []
            trail = [entry for entry in trail if entry[0] < level]
            trail.append((level, " ".join(block.text.split())[:200]))
        if block.text.strip():
            blocks.append(block)
    if blocks:
        yield [title for _, title in trail], blocks
    elif not trail and (front := document.front_matter).fields:
        source = document.text[front.start : front.end].rstrip()
        yield [], [Block("paragraph", front.start, front.start + len(source), source)]


def _groups(document: Document, blocks: list[Block]) -> Iterator[list[Block]]:
    pieces = [piece for block in blocks for piece in _pieces(document.text, block)]
    total = sum(len(piece.text) for piece in pieces if piece.kind != "heading")
    share = total / max(1, ceil(total / TARGET_CHARACTERS))
    group: list[Block] = []
    size = 0
    for piece in pieces:
        if size and size + len(piece.text) / 2 > share:
            yield group
            group, size = [], 0
        group.append(piece)
        size += len(piece.text) if piece.kind != "heading" else 0
    yield group


def _pieces(source: str, block: Block) -> Iterator[Block]:
    """Cut a block that is too long for one passage into even parts, at lines or sentences."""
    if len(block.text) <= TARGET_CHARACTERS * 1.3:
        yield block
        return
    count = ceil(len(block.text) / TARGET_CHARACTERS)
    step = (block.end - block.start) // count
    start = block.start
    for number in range(1, count + 1):
        end = (
            block.end if number == count else _break_near(source, block.start + number * step, step)
        )
        text = source[start:end].rstrip()
        if text:
            yield block._replace(start=start, end=start + len(text), text=text)
        start = end


def _break_near(source: str, ideal: int, step: int) -> int:
    for pattern in _BREAKS:
        ends = [
            match.end() for match in pattern.finditer(source, ideal - step // 3, ideal + step // 3)
        ]
        if ends:
            return min(ends, key=lambda end: abs(end - ideal))
    return ideal
