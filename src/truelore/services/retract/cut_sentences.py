"""Cut retracted sentences out of a document, and leave its Markdown valid.

An element that loses all its text goes whole. Any other keeps its syntax, and every other byte.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from truelore.documents import edits, syntax_tree
from truelore.documents.document import Document
from truelore.documents.edits import Edit
from truelore.documents.parsers import is_rst
from truelore.documents.syntax_tree import CONTAINERS, Element
from truelore.services.retract import cut, cut_rst
from truelore.text.sentence_hashes import Finder, Span, merged, sentences_around

# Space between words. A line break comes with the next line's indent and quote marks.
_BLANK = re.compile(r"(?:[ \t]|\\?[\r\n][ \t>]*+)*+")
_LINE_PREFIX = re.compile(r"[ \t>]*+")
_BLOCK_OPENER = re.compile(
    r"\d{1,9}(?=[.)]\s)|(?=(?:[-+*]|#{1,6})\s|>|```|~~~|[-=]++[ \t]*+[\r\n])"
)
_QUOTES = {'"': '"', ")": "(", "'": "'"}
_MAX_CLOSERS = 4
_HARD_BREAKS = ("\\\n", "\\\r")
_STAY_WHEN_EMPTY = ("<td>", "<th>")
_WORD, _NEWLINE = re.compile(r"\w"), re.compile(r"[\r\n]")


def without_matches(document: Document, finder: Finder) -> Document:
    """Return the document without the sentences that `finder` matches."""
    if not (matches := finder.matches(document.text)):
        return document
    if is_rst(document.path):
        return cut_rst.without_matches(document, finder)
    text = document.text
    sentences = [_with_closers(text, span) for span in sentences_around(text, matches)]
    cutter = _Cutter(document, _Spans(matches), _Spans(sentences))
    spans = cutter.in_container(syntax_tree.parse(text, document.front_matter.body_start)) or []
    document = edits.apply(document, [*(Edit(*s, "") for s in merged(spans)), *cutter.escapes])
    # What remains is in front matter, a link's title or definition, or an attribute.
    if matches := finder.matches(document.text):
        document = cut.without(document, [_literal(document, span) for span in matches])
    return document


def _with_closers(text: str, span: Span) -> Span:
    """Add the closing quotes and brackets that follow, if the span has opened them."""
    start, end = span
    while (closer := text[end : end + 1]) in _QUOTES and end < span[1] + _MAX_CLOSERS:
        part, opener = text[start:end], _QUOTES[closer]
        if opener == closer:
            is_open = len(re.findall(rf"(?<!\w){opener}|{opener}(?!\w)", part)) % 2 == 1
        else:
            is_open = part.count(opener) > part.count(closer)
        if not is_open:
            break
        end += 1
    return start, end


def _literal(document: Document, span: Span) -> Span:
    """Return the matching words with their full stop, or their lines if nothing else is there."""
    text, (start, end) = document.text, span
    first, last = cut.span_of(document, (document.line_of(start), document.line_of(end - 1)))
    is_definition = start >= document.front_matter.body_start and text[first : first + 1] == "["
    if start - first <= (1 if is_definition else 0) and not _WORD.search(text, end, last):
        return first, last
    return _with_closers(text, (start, end + 1 if text[end : end + 1] in tuple(".!?。") else end))


class _Spans:
    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans = merged(spans)
        self._ends = [end for _, end in self._spans]

    def within(self, start: int, end: int) -> list[Span]:
        """Return their parts between two offsets."""
        found = self._spans[bisect_right(self._ends, start) : bisect_left(self._spans, (end,))]
        return [(max(start, first), min(end, last)) for first, last in found]


class _Cutter:
    """Each `in_` method returns what to cut inside an element, or None if nothing would be left."""

    def __init__(self, document: Document, matches: _Spans, sentences: _Spans) -> None:
        self.escapes: list[Edit] = []
        self._document, self._text = document, document.text
        self._matches, self._sentences = matches, sentences

    def _in_block(self, block: Element) -> list[Span] | None:
        if not self._matches.within(block.start, block.end):
            return []
        if block.name in ("TableRow", "TableHead"):
            return self._in_row(block)
        return self.in_container(block) if block.name in CONTAINERS else self._in_content(block)

    def in_container(self, container: Element) -> list[Span] | None:
        blocks = container.children
        inner = [self._in_block(block) for block in blocks]
        kept = [block for block, cuts in zip(blocks, inner, strict=True) if cuts is not None]
        if blocks and not kept and container.name == "FootnoteDefinition":
            return [(blocks[0].start, self._end(blocks[-1]))]  # Its marks still refer to it.
        if blocks and not kept and container.name != "Root":
            return None
        found = []
        for block, cuts in zip(blocks, inner, strict=True):
            found += self._whole(block, kept[0] if kept else block) if cuts is None else cuts
        return found

    def _end(self, block: Element) -> int:
        """The parser's range may run on over blank lines."""
        return block.start + len(self._text[block.start : block.end].rstrip())

    def _whole(self, block: Element, first_kept: Element) -> list[Span]:
        document, text = self._document, self._text
        last = block.children[-1] if block.name in CONTAINERS else block
        while last.name in CONTAINERS and last.children:
            last = last.children[-1]
        lines = document.line_of(block.start), document.line_of(self._end(last) - 1)
        start, end = cut.span_of(document, lines)
        if not _LINE_PREFIX.fullmatch(text, start, block.start):  # It shares a bullet's line.
            return [(block.start, max(first_kept.start, self._end(last)))]
        neighbours = (document.lines(n, n) for n in (lines[0] - 1, lines[1] + 1))
        is_between_lines = start > document.front_matter.body_start and end < len(text)
        is_between_text = is_between_lines and all(line.strip(" \t>") for line in neighbours)
        if is_between_text and block.name not in ("Item", "List", "TableRow"):
            return [(block.start, self._end(last))]  # A blank line keeps the neighbours apart.
        return [(start, end)]

    def _in_row(self, row: Element) -> list[Span] | None:
        cells = [cell for cell in row.children if cell.content]
        inner = [self._in_block(cell) for cell in cells]
        if row.name == "TableRow" and all(cuts is None for cuts in inner):
            return None
        found = []
        for cell, cuts in zip(cells, inner, strict=True):
            found += [cell.content] if cuts is None and cell.content else cuts or []
        return found

    def _in_content(self, element: Element) -> list[Span] | None:
        if not element.content:
            return []
        (start, end), nested, gone = element.content, [], []
        position = start
        for child in element.children:
            gone += self._sentences.within(position, child.start)
            position = child.end
            if (cuts := self._in_inline(child)) is not None:
                nested += cuts
            elif child.name in _STAY_WHEN_EMPTY and child.content:
                nested.append(child.content)
            else:
                gone.append((child.start, child.end))
        runs = list(self._runs([*gone, *self._sentences.within(position, end)]))
        if len(runs) == 1 and self._is_blank(start, runs[0][0]) and self._is_blank(runs[0][1], end):
            return None
        runs = [self._with_space(run, start, end) for run in runs]
        if element.name == "Paragraph":
            self._escape_openers(runs, start)
        return [*nested, *runs]

    def _in_inline(self, element: Element) -> list[Span] | None:
        covered = self._sentences.within(element.start, element.end)
        if not covered or element.name == "Tag":  # Its other half is in another block.
            return []
        return None if covered == [(element.start, element.end)] else self._in_content(element)

    def _is_blank(self, start: int, end: int) -> bool:
        return start >= end or bool(_BLANK.fullmatch(self._text, start, end))

    def _after_blank(self, start: int, end: int) -> int:
        found = _BLANK.match(self._text, start, end)
        return found.end() if found else start

    def _runs(self, spans: list[Span]) -> Iterator[Span]:
        """Yield the spans without blank edges, joined where only blanks lie between them."""
        run = None
        for start, end in spans:
            if self._starts_line(start) and (prefix := _LINE_PREFIX.match(self._text, start, end)):
                start = prefix.end()
            start = self._after_blank(start, end)
            if (end := start + len(self._text[start:end].rstrip())) == start:
                continue
            if run and not self._is_blank(run[1], start):
                yield run
                run = None
            run = (run[0] if run else start), end
        if run:
            yield run

    def _starts_line(self, position: int) -> bool:
        line_start = self._document.line_starts[self._document.line_of(position) - 1]
        return bool(_LINE_PREFIX.fullmatch(self._text, line_start, position))

    def _with_space(self, run: Span, first: int, last: int) -> Span:
        """Add the space on one side, so that none is doubled or left at an edge."""
        document, (start, end) = self._document, run
        before, after = self._before_blank(first, start), self._after_blank(end, last)
        ends_line = _NEWLINE.search(self._text, end, after)
        if ends_line and self._starts_line(start):
            return cut.span_of(document, (document.line_of(start), document.line_of(end - 1)))
        return (before, end) if before > first and (after == last or ends_line) else (start, after)

    def _before_blank(self, first: int, end: int) -> int:
        start = end
        while start > first and self._text[start - 1] in " \t\r\n>":
            start -= 1
        newline = _NEWLINE.search(self._text, start, end)
        head = self._text[start : newline.start() if newline else end]
        start += len(head.rstrip(" \t"))  # Before a line break, a `>` is the end of a tag.
        return start - 1 if newline and self._text[start - 1 : start + 1] in _HARD_BREAKS else start

    def _escape_openers(self, runs: list[Span], first: int) -> None:
        """Words that move to the start of a line must not turn into a list or a heading."""
        for start, end in runs:
            moves = (start == first or self._starts_line(start)) and not self._starts_line(end)
            if moves and (opener := _BLOCK_OPENER.match(self._text, end)):
                self.escapes.append(Edit(opener.end(), opener.end(), "\\"))
