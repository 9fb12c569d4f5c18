"""The document model: a file's bytes, text, front matter and outline."""

import os
import re
from bisect import bisect_right
from functools import cached_property

from truelore.core.encoding import Encoding, decode
from truelore.core.errors import DocumentError
from truelore.documents import frontmatter
from truelore.documents.outline import Outline
from truelore.documents.parsers import parser_for

MAX_BYTES = 5 * 1024 * 1024


class Document:
    """A decoded file, parsed on demand. `encoding.encode(text)` gives back `data`."""

    def __init__(self, path: str, data: bytes, encoding: Encoding | None = None) -> None:
        """Without an `encoding`, it is detected."""
        if len(data) > MAX_BYTES:
            raise DocumentError(
                path, f"it is larger than {MAX_BYTES >> 20} MB; split or exclude it"
            )
        self.path = path
        self.data = data
        try:
            self.text, self.encoding = decode(data, encoding.codec if encoding else "")
        except ValueError as error:
            raise DocumentError(path, str(error)) from None

    @classmethod
    def from_text(cls, path: str, text: str) -> "Document":
        return cls(path, text.encode(errors="replace"), Encoding())

    @classmethod
    def load(cls, root: str, path: str) -> "Document":
        return cls(path, read_bytes(root, path))

    @cached_property
    def _parseable(self) -> str:
        # A lone carriage return ends a line too. Swapping it keeps every offset.
        return re.sub(r"\r(?!\n)", "\n", self.text) if "\r" in self.text else self.text

    @cached_property
    def front_matter(self) -> frontmatter.FrontMatter:
        return frontmatter.parse(self._parseable)

    @cached_property
    def outline(self) -> Outline:
        return parser_for(self.path).parse(self.path, self._parseable, self.front_matter.body_start)

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self._parseable))]

    @cached_property
    def title(self) -> str:
        """The front matter's title, or the heading that opens the document, or nothing."""
        declared = self.front_matter.get("title")
        if isinstance(declared, str) and declared.strip():
            return declared.strip()
        headings = self.outline.headings
        return headings[0].text.strip() if headings and headings[0].level == 1 else ""

    @property
    def newline(self) -> str:
        first = re.search(r"\r\n?|\n", self.text)
        return first[0] if first else "\n"

    def line_of(self, offset: int) -> int:
        """Return the line, counted from 1, that holds `offset`."""
        return bisect_right(self.line_starts, offset)

    def lines(self, first: int, last: int) -> str:
        """Return lines `first` to `last`, both included, with plain newlines between them."""
        starts = self.line_starts
        end = starts[last] if last < len(starts) else len(self.text)
        return self._parseable[starts[first - 1] : end].replace("\r\n", "\n").removesuffix("\n")


def read_bytes(root: str, path: str) -> bytes:
    """Return a document's bytes: no more than it takes to see that it is past the limit."""
    try:
        with open(os.path.join(root, path), "rb") as file:
            return file.read(min(os.fstat(file.fileno()).st_size, MAX_BYTES) + 1)
    except OSError as error:
        raise DocumentError(path, f"cannot read it ({error.strerror})") from None
