"""Cut a passage into the pieces that can be quoted as an answer."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from truelore.core import secrets
from truelore.core.document import Document
from truelore.core.outline import Block
from truelore.judge import sentences

_TICK = "\ue000"  # Stands for a backtick while the parser removes the rest of the markup.


class Quote(NamedTuple):
    kind: str  # "sentence", "item", "row" or "code"
    start: int  # In the passage.
    line: int  # Counted from 0 in the passage.
    source: str  # As written.
    lead: str = ""  # What its list hangs from, or its table's header.

    @property
    def text(self) -> str:
        """As a reader sees it, with code still marked as code and without secrets."""
        if self.kind == "code":
            return secrets.redact(self.source)
        return secrets.redact(visible(sentences.one_line(self.source)))


def visible(source: str) -> str:
    spans = _parsed(source).outline.code_spans
    for span in reversed(spans):
        source = f"{source[: span.start]}{_TICK}{span.text}{_TICK}{source[span.end :]}"
    return " ".join(b.text for b in _parsed(source).outline.blocks).replace(_TICK, "`").strip()


def of_passage(text: str) -> list[Quote]:
    document = _parsed(text)
    found = []
    for each in sentences.of_document(document):
        if not each.quote.startswith("|"):
            source = f"{each.label}: {each.quote}" if each.label and not each.place else each.quote
            kind = "item" if each.is_item else "sentence"
            found.append(Quote(kind, each.start, each.line - 1, source, each.lead))
    found += _others(document)
    return sorted(found, key=lambda quote: quote.start)


def _parsed(text: str) -> Document:
    return Document("passage", text.encode(errors="replace").replace(b"\0", b" "))


def _others(document: Document) -> Iterator[Quote]:
    header = ""
    for block in document.outline.blocks:
        line, source = document.line_of(block.start) - 1, document.text[block.start : block.end]
        if block.kind == "header":
            header = source
        elif block.kind == "row":
            yield Quote("row", block.start, line, source, header)
        elif block.kind == "code":
            yield Quote("code", block.start, line, block.text.strip("\n"))
        elif block.kind == "paragraph" and source.startswith("|"):
            yield from _headless_rows(document, block)


def _headless_rows(document: Document, block: Block) -> Iterator[Quote]:
    """A long table runs over several passages, and only the first has its header."""
    for row in re.compile(r"\|.*").finditer(document.text, block.start, block.end):
        yield Quote("row", row.start(), document.line_of(row.start()) - 1, row[0])
