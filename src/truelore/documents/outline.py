"""The parts of a parsed document, in any format. Offsets count characters of the decoded text."""

from typing import NamedTuple


class Heading(NamedTuple):
    level: int
    text: str
    start: int
    end: int


class CodeSpan(NamedTuple):
    """Inline code. The offsets bound its content, without the backticks."""

    text: str
    start: int
    end: int
    struck: bool  # It is struck through.


class Link(NamedTuple):
    """A link, image or wikilink.

    `start` and `end` bound the target as written: for a reference-style link, in its definition.
    `used_at` and `used_end` bound the whole link where the reader meets it.
    """

    kind: str  # "link", "image" or "wikilink"
    target: str
    start: int
    end: int
    used_at: int
    used_end: int


class Block(NamedTuple):
    """A run of text with no block inside it. `text` is what a reader sees, without markup."""

    kind: str  # "heading", "paragraph", "item", "header", "row", "code" or "html"
    start: int
    end: int
    text: str
    depth: int = 0  # How many lists enclose it.
    language: str = ""


class Outline(NamedTuple):
    blocks: list[Block]
    headings: list[Heading]
    code_spans: list[CodeSpan]
    links: list[Link]
    html_ids: list[str]
    comments: list[tuple[int, str]]  # Where each HTML comment starts, and what it says.
