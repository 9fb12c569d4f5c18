"""A repair: some words of a document, what replaces them, and the edit that does it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from truelore.documents import edits
from truelore.documents.document import Document
from truelore.documents.edits import Edit

KIND = "repair"


class Repair(NamedTuple):
    file: str
    line: int
    quote: str  # As the document has it, but with plain newlines.
    replacement: str
    before: str  # The rest of its first line,
    after: str  # and of its last.
    heading: str  # Of its section. With these three it is found again after the lines have moved.
    copies: int  # How often that section has the quote.
    why: str

    @classmethod
    def at(cls, document: Document, start: int, end: int, replacement: str, why: str) -> "Repair":
        line, quote = document.line_of(start), plain_newlines(document.text[start:end])
        heading = _heading(document, start)
        copies = sum(_heading(document, at) == heading for at, _ in occurrences(quote, document))
        around = _around(document, start, end)
        return cls(document.path, line, quote, replacement, *around, heading, copies, why)

    @property
    def old_lines(self) -> str:
        return self.before + self.quote + self.after

    @property
    def new_lines(self) -> str:
        left, right = self._spaces
        before, after = self.before[: len(self.before) - left], self.after[right:]
        return before + self.replacement + after

    @property
    def _spaces(self) -> tuple[int, int]:
        """How many spaces go with deleted words, before them and after them."""
        if self.replacement:
            return 0, 0
        if not self.after and self.before.strip() and self.before.endswith(" "):
            return 1, 0
        return 0, int(self.after.startswith(" ") and self.before[-1:] in ("", " "))

    def find(self, document: Document) -> tuple[int, int] | None:
        """Return where the quote stands now, or None if that is not certain."""
        spans = [
            span
            for span in occurrences(self.quote, document)
            if _heading(document, span[0]) == self.heading
        ]
        same = [each for each in spans if _around(document, *each) == (self.before, self.after)]
        if len(same) > 1 or (same and len(spans) != self.copies):  # The line may have a twin.
            same = [each for each in same if document.line_of(each[0]) == self.line]
        if not same and self.copies == len(spans) == 1 and self.quote not in self.replacement:
            return spans[0]  # Another repair may have edited the rest of the line.
        return same[0] if len(same) == 1 else None

    def applied(self, document: Document, start: int, end: int) -> Document:
        """The repair must have been made `at` this span. Lines that it empties are deleted."""
        if self.new_lines.strip():
            start, end = start - self._spaces[0], end + self._spaces[1]
        else:
            starts, last = document.line_starts, document.line_of(end - 1)
            start, end = start - len(self.before), starts[last] if last < len(starts) else end
        text = self.replacement.replace("\n", document.newline)
        return edits.apply(document, [Edit(start, end, text)])


def plain_newlines(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


def occurrences(quote: str, document: Document) -> Iterator[tuple[int, int]]:
    """Yield where `quote` stands as whole words, however its lines are wrapped."""
    body = r"\s+".join(map(re.escape, quote.split()))
    opening = r"(?<![A-Za-z0-9])" if re.match(r"\s*[A-Za-z0-9]", quote) else ""
    closing = r"(?![A-Za-z0-9])" if re.search(r"[A-Za-z0-9]\s*\Z", quote) else ""
    for match in re.finditer(opening + body + closing, document.text) if body else ():
        yield match.span()


def _around(document: Document, start: int, end: int) -> tuple[str, str]:
    first, last = document.line_of(start), document.line_of(end - 1)
    starts = document.line_starts
    return document.text[starts[first - 1] : start], document.lines(last, last)[
        end - starts[last - 1] :
    ]


def _heading(document: Document, offset: int) -> str:
    """A heading counts as part of the section before it, as a repair may reword it."""
    return next((h.text for h in reversed(document.outline.headings) if h.end <= offset), "")
