"""The parts of a parsed document, in any format. Offsets count characters of the decoded text."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

FORMS = {
    "doc": "a Sphinx document, by its name",
    "ref": "a Sphinx label",
    "file": "a file that Sphinx copies or shows",
    "include": "a file that Sphinx reads as part of the page",
    "snippet": "a file that MkDocs' snippets extension inserts",
    "markdown-include": "a file that the markdown-include extension inserts",
    "include-markdown": "a file that the include-markdown plugin inserts",
    "mdbook": "a file that mdBook inserts",
    "vitepress": "a file that VitePress inserts",
    "import": "a page that MDX imports",
    "hugo": "a page that Hugo looks up",
}
PARTS = {
    "object": "a Python class or function",
    "text": "any text",
    "region": "the lines between two marker comments",
}


class Heading(NamedTuple):
    level: int
    text: str
    start: int
    end: int


class CodeSpan(NamedTuple):
    """Inline code. The offsets bound its content, without the backticks.

    A cross-reference to code has a `role`, and then the offsets bound just the name of its target.
    """

    text: str
    start: int
    end: int
    struck: bool  # It is struck through.
    role: str = ""  # func, class, meth, attr, mod, data, exc, option or envvar; otherwise obj.
    scope: str = ""  # The module that the document has made current.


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
    form: str = ""  # The site generator's syntax that it is written in: one of `FORMS`.
    part: str = ""  # If the offsets bound a part of the included file, its sort: one of `PARTS`.


class Block(NamedTuple):
    """A run of text with no block inside it. `text` is what a reader sees, without markup.

    The kind "html" stands for any markup that is not prose, such as a directive that names a file.
    """

    kind: str  # "heading", "paragraph", "item", "header", "row", "code" or "html"
    start: int
    end: int
    text: str
    depth: int = 0  # How many lists enclose it.
    language: str = ""


class Ranges:
    """Ranges of offsets that do not overlap."""

    def __init__(self, ranges: Iterable[tuple[int, int]]) -> None:
        self._ranges = sorted(ranges)

    def __contains__(self, offset: int) -> bool:
        index = bisect_right(self._ranges, offset, key=lambda each: each[0])
        return index > 0 and offset < self._ranges[index - 1][1]


class Outline(NamedTuple):
    blocks: list[Block]
    headings: list[Heading]
    code_spans: list[CodeSpan]
    links: list[Link]
    html_ids: list[str]
    comments: list[tuple[int, str]]  # Where each comment starts, and what it says.

    def sort(self) -> None:
        """Put each part in reading order."""
        self.blocks.sort(key=lambda block: block.start)
        self.headings.sort(key=lambda heading: heading.start)
        self.code_spans.sort(key=lambda span: span.start)
        self.links.sort(key=lambda link: link.used_at)
        self.comments.sort()
