"""Read and edit the knowledge base. People edit it too, so only the lines concerned are touched."""

import re
from bisect import bisect_right
from datetime import date
from functools import cached_property

from truelore.capture.distill import entries, headings
from truelore.capture.distill.entries import Entry
from truelore.core import dates
from truelore.core.errors import DocumentError
from truelore.documents import edits
from truelore.documents.document import Document
from truelore.documents.edits import Edit
from truelore.project.distill_config import DistillConfig
from truelore.review.changeset import Changeset

_OPENING = "# Knowledge archive\n\nEntries that left the knowledge base, and why."


def add(workspace: Changeset, loop: DistillConfig, why: str, lines: str) -> None:
    document = workspace.document(loop.archive)
    if not document.text.strip():
        document = edits.append(document, _OPENING)
    heading = f"{why} ({date.today()})"
    last = document.text.rpartition("## ")[2].splitlines()[:1]
    if last == [heading]:
        workspace.put(edits.append(document, lines, apart=False))
    else:
        workspace.put(edits.append(document, f"## {heading}\n\n{lines}"))


_LAST_UPDATED = re.compile(r"(?:^|(?<=[\r\n]))last[_ ]updated: *([^\r\n]*)", re.IGNORECASE)


class KnowledgeBase:
    """An edit returns a new one."""

    def __init__(self, document: Document, loop: DistillConfig) -> None:
        self.document = document
        self._loop = loop

    @classmethod
    def new(cls, loop: DistillConfig) -> "KnowledgeBase":
        title = headings.word("title", loop.language)
        sections = [f"## {headings.of_category(name, loop.language)}" for name in loop.categories]
        text = "\n\n".join([f"# {title}", f"last_updated: {date.today()}", "---", *sections])
        return cls(Document(loop.knowledge_base, f"{text}\n".encode()), loop)

    @cached_property
    def _sections(self) -> list[tuple[int, str]]:
        """Where each section starts, and its category. An unknown one goes by its heading."""
        found = []
        for heading in self.document.outline.headings:
            if heading.level == 2:
                known = (c for c in self._loop.categories if headings.stands_for(heading.text, c))
                found.append((heading.start, next(known, heading.text.strip())))
        return found

    @cached_property
    def entries(self) -> list[Entry]:
        document, found = self.document, []
        starts, section_starts = document.line_starts, [start for start, _ in self._sections]
        spans: list[list[int]] = []
        for block in document.outline.blocks:
            first, last = (
                document.line_of(at) for at in (block.start, max(block.start, block.end - 1))
            )
            end = starts[last] if last < len(starts) else len(document.text)
            opens_an_item = re.match(r" ?(?:[-*+]|\d+[.)])\s", document.lines(first, first))
            if block.depth == 1 and opens_an_item:
                spans.append([starts[first - 1], end])
            elif block.depth and spans:
                spans[-1][1] = end
        for start, end in spans:
            if section := bisect_right(section_starts, start):
                entry = entries.parse(document.text[start:end])
                found.append(
                    entry._replace(category=self._sections[section - 1][1], start=start, end=end)
                )
        return found

    @property
    def last_updated(self) -> date | None:
        line = _LAST_UPDATED.search(self.document.text)
        return dates.parse(line[1].strip("\"' ")) if line else None

    def lines_of(self, entry: Entry) -> str:
        return self.document.text[entry.start : entry.end].rstrip("\r\n")

    def find(self, text: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.text == text), None)

    def _edited(self, start: int, end: int, text: str) -> "KnowledgeBase":
        text = re.sub(r"\r\n?|\n", self.document.newline, text)
        return KnowledgeBase(edits.apply(self.document, [Edit(start, end, text)]), self._loop)

    def adding(self, category: str, lines: str) -> "KnowledgeBase":
        added = self._adding(category, lines)
        if len(added.entries) != len(self.entries) + 1:
            cause = "a code block or comment in it is never closed; close that"
            raise DocumentError(self.document.path, cause)
        return added

    def _adding(self, category: str, lines: str) -> "KnowledgeBase":
        text = self.document.text
        if siblings := [entry for entry in self.entries if entry.category == category]:
            end = siblings[-1].start + len(self.lines_of(siblings[-1]))
            return self._edited(end, end, f"\n{lines}")
        names = [name for _, name in self._sections]
        if category not in names:
            heading = headings.of_category(category, self._loop.language)
            return KnowledgeBase(
                edits.append(self.document, f"## {heading}\n\n{lines}"), self._loop
            )
        after = self._sections[names.index(category) + 1 :]
        end = len(text[: after[0][0] if after else len(text)].rstrip("\r\n"))
        return self._edited(end, end, f"\n\n{lines}")

    def replacing(self, entry: Entry, lines: str) -> "KnowledgeBase":
        return self._edited(entry.start, entry.start + len(self.lines_of(entry)), lines)

    def removing(self, entry: Entry) -> "KnowledgeBase":
        newline, text = self.document.newline, self.document.text
        is_alone = text.endswith(newline * 2, 0, entry.start) and (
            entry.end == len(text) or text.startswith(newline, entry.end)
        )
        return self._edited(entry.start - len(newline) * is_alone, entry.end, "")

    def dated(self, today: date) -> "KnowledgeBase":
        if line := _LAST_UPDATED.search(self.document.text):
            return self._edited(*line.span(1), str(today))
        at = self._sections[0][0] if self._sections else len(self.document.text)
        return self._edited(at, at, f"last_updated: {today}\n\n")
