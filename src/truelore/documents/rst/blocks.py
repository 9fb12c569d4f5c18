"""Outline reStructuredText line by line. Docutils gives no offsets, and is slow to load."""

import re

from truelore.documents import sphinx
from truelore.documents.outline import Block, Heading, Link, Outline
from truelore.documents.rst import inline, tables
from truelore.documents.rst.lines import Line, end_of_indented, end_of_run, split, verbatim

MAX_DEPTH = 32  # What is nested more deeply is read as one paragraph.

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1*+")
_BULLET = re.compile(r"[-*+•‣⁃](?: +|$)")
_NUMBER = re.compile(r"\(?(?:\d{1,9}|#|[A-Za-z]|[ivx]{1,5}|[IVX]{1,5})[.)](?: +|$)")
_FIELD = re.compile(r":(?![: ])((?:[^:`\\]|\\.|:(?![ `]|$))++):(?: +|$)")
_OPTION = re.compile(
    r"--?\w[\w-]*+(?:[ =][\w<][^\s,]*+)?(?:, --?\w[^\s,]*+(?: [\w<][^\s,]*+)?)*+  +"
)
_DIRECTIVE = re.compile(r"\.\. +(?:\|[^|]++\| +)?(\w[\w+.-]*+(?::\w[\w+.-]*+)*+) ?::(?: +|$)")
_TARGET = re.compile(r"\.\. +_(?:`([^`]++)`|((?:[^:\\]|\\.|:(?! |$))++)):(?: +|$)|__ +")
_FOOTNOTE = re.compile(r"\.\. +\[[^\[\]\s]++\](?: +|$)")
# The first line of these may already be their text.
_ADMONITIONS = frozenset(
    "attention caution danger error hint important note seealso tip todo warning replace".split()
)
_VERSION_NOTES = {
    "versionadded": "Added in",
    "versionchanged": "Changed in",
    "versionremoved": "Removed in",
    "deprecated": "Deprecated since",
}


def parse(path: str, text: str, start: int) -> Outline:
    """Return the outline of `text[start:]`, with offsets into `text`."""
    outline = Outline([], [], [], [], [], [])
    Parser(text, sphinx.Reader(outline)).read(split(text, start, len(text)))
    outline.sort()
    return outline


class Parser:
    """Each method that takes `lines` and an index returns the index after what it has read."""

    def __init__(self, text: str, reader: sphinx.Reader, depth: int = 0) -> None:
        self.text, self.sphinx, self.outline = text, reader, reader.outline
        self._blocks = self.outline.blocks
        self._depth = depth  # How many lists enclose the line.
        self._nesting = 0
        self._styles: list[tuple[str, bool]] = []  # The adornment of each level of heading.

    def read(self, lines: list[Line]) -> None:
        if self._nesting >= MAX_DEPTH:
            self._text([line for line in lines if line.text])
            return
        self._nesting += 1
        index = 0
        while index < len(lines):
            index = self._element(lines, index) if lines[index].text else index + 1
        self._nesting -= 1

    def _element(self, lines: list[Line], index: int) -> int:
        line = lines[index]
        text = line.text
        if text == ".." or text.startswith((".. ", "__ ")):
            return self._explicit(lines, index)
        if table := tables.at(lines, index):
            self._rows(table[0])
            return table[1]
        if end := self._heading(lines, index):
            return end
        if text.startswith(">>>"):
            end = end_of_run(lines, index)
            self._code(line.at, lines[index:end], "pycon")
            return end
        return self._item(lines, index) or self._paragraph(lines, index)

    def _heading(self, lines: list[Line], index: int) -> int:
        first, second, third = (*lines[index : index + 3], Line(0, 0, ""), Line(0, 0, ""))[:3]
        is_rule = bool(_ADORNMENT.fullmatch(first.text))
        if is_rule and second.text and third.text == first.text and len(first.text) > 1:
            title, last, style = second, third, (first.text[0], True)
        elif is_rule and len(first.text) >= 4:
            return index + 1
        elif (
            _ADORNMENT.fullmatch(second.text)
            and second.indent == first.indent
            and len(second.text) >= min(4, len(first.text))
            and not _BULLET.match(first.text)
        ):
            title, last, style = first, second, (second.text[0], False)
        else:
            return 0
        if style not in self._styles:
            self._styles.append(style)
        text = inline.read([title], self.sphinx)
        if self._blocks is self.outline.blocks:
            level = min(self._styles.index(style) + 1, 6)
            self.outline.headings.append(Heading(level, text, first.at, last.end))
        self._blocks.append(Block("heading", first.at, last.end, text, self._depth))
        return index + (3 if style[1] else 2)

    def _item(self, lines: list[Line], index: int) -> int:
        line = lines[index]
        is_marker = _BULLET.match(line.text) or _NUMBER.match(line.text)
        if not (marker := is_marker or _FIELD.match(line.text) or _OPTION.match(line.text)):
            return 0
        end = end_of_indented(lines, index + 1, line.indent)
        following = lines[end].text if end == index + 1 < len(lines) else ""
        if marker.re is _NUMBER and following and not _NUMBER.match(following):
            return 0  # A sentence that starts with an initial.
        first, rest = line.after(marker.end()), lines[index + 1 : end]
        if not is_marker:  # Its text goes on at any indent.
            first = first._replace(indent=min((x.indent for x in rest if x.text), default=0))
        count = len(self._blocks)
        self._depth += 1
        if marker.re is _FIELD:
            value = self._flattened([first, *rest], "\n")
            text = f"{marker[1]}: {value}".rstrip()
            self._blocks.append(Block("item", line.at, lines[end - 1].end, text, self._depth))
        else:
            self.read([first, *rest])
            if len(self._blocks) > count and (block := self._blocks[count]).kind == "paragraph":
                text = block.text if is_marker else f"{marker[0].strip()} {block.text}"
                self._blocks[count] = block._replace(kind="item", start=line.at, text=text)
        self._depth -= 1
        return end

    def _paragraph(self, lines: list[Line], index: int) -> int:
        first, end = lines[index], index + 1
        while end < len(lines) and lines[end].text and lines[end].indent == first.indent:
            end += 1
        body = end_of_indented(lines, end, first.indent)
        if lines[end - 1].text.endswith("::"):
            self._text(lines[index:end], announces_code=True)
            if code := [line for line in lines[end:body] if line.text]:
                language = self.sphinx.default_language(code)
                self._code(code[0].at, lines[end:body], language)
            return body
        if end == index + 1 and body > end and lines[end].text:  # A term and its definition.
            self._depth += 1
            self._text([first], "item")
            self.read(lines[end:body])
            self._depth -= 1
            return body
        self._text(lines[index:end])
        return end

    def _text(
        self, lines: list[Line], kind: str = "paragraph", announces_code: bool = False
    ) -> None:
        if not lines:
            return
        shown = [line.after(1) if line.text[:2] in ("| ", "|") else line for line in lines]
        text = inline.read(shown, self.sphinx)
        if announces_code and text.endswith("::"):
            text = text[:-1] if text[-3:-2].strip() else text[:-2].rstrip()
        if text:
            self._blocks.append(Block(kind, lines[0].at, lines[-1].end, text, self._depth))

    def _code(self, start: int, lines: list[Line], language: str) -> None:
        if text := verbatim(self.text, lines):
            self._blocks.append(Block("code", start, lines[-1].end, text, self._depth, language))

    def _markup(self, start: int, end: int, text: str) -> None:
        self._blocks.append(Block("html", start, end, text, self._depth))

    def _flattened(self, lines: list[Line], separator: str) -> str:
        """Read lines that are part of one block, and return their text."""
        outer, self._blocks = self._blocks, []
        self.read(lines)
        inner, self._blocks = self._blocks, outer
        return separator.join(block.text.strip() for block in inner)

    def _rows(self, rows: list[tables.Row]) -> None:
        for row in rows:
            cells = [" ".join(self._flattened(cell, " ").split()) for cell in row.cells]
            kind = "header" if row.is_header else "row"
            self._blocks.append(Block(kind, row.start, row.end, " | ".join(cells), self._depth))

    def _explicit(self, lines: list[Line], index: int) -> int:
        """Read a directive, a link's target, a footnote or a comment."""
        line = lines[index]
        is_empty = line.text == ".." and not any(x.text for x in lines[index + 1 : index + 2])
        end = index + 1 if is_empty else end_of_indented(lines, index + 1, line.indent)
        rest, last = lines[index + 1 : end], lines[end - 1].end
        if found := _DIRECTIVE.match(line.text):
            self._directive(line, sphinx.directive(found[1], line.after(found.end()), rest), rest)
        elif found := _TARGET.match(line.text):
            address = [x for x in (line.after(found.end()), *rest) if x.text]
            target = "".join(part.text for part in address)
            if not address and (name := found[1] or found[2]):
                self.outline.html_ids.append(name)
            elif address and not target.endswith("_"):
                self.outline.links.append(Link("link", target, address[0].at, last, line.at, last))
            self._markup(line.at, last, "")
        elif found := _FOOTNOTE.match(line.text):
            self.read(_as_body(line.after(found.end()), rest))
        else:
            said = "\n".join(each.text for each in (line.after(2), *rest)).strip()
            self.outline.comments.append((line.at, said))
            self._markup(line.at, last, "")
        return end

    def _directive(self, line: Line, directive: sphinx.Directive, rest: list[Line]) -> None:
        name, argument, options, body = directive
        head = rest[: len(rest) - len(body)]
        is_markup = self.sphinx.directive(directive)
        if name in sphinx.CODE_DIRECTIVES:
            self._code(line.at, body, self.sphinx.language_of(directive))
        elif name in ("toctree", "autosummary", "raw", "index", "meta"):
            shown = "" if name in ("raw", "index") else "\n".join(x.text for x in body).strip()
            self._markup(line.at, (line, *rest)[-1].end, shown)
            if name == "raw":
                ids = re.findall(r"""\b(?:id|name)=["']([^"']+)""", verbatim(self.text, body))
                self.outline.html_ids.extend(ids)
        elif is_markup:
            self._markup(line.at, (line, *head)[-1].end, argument.text)
            self.read(body)
        elif name in _VERSION_NOTES:  # Its title introduces its text, as an item does its list.
            version, _, _ = argument.text.partition(" ")
            title = f"{_VERSION_NOTES[name]} version {version}:"
            end = argument.at + len(version)
            self._blocks.append(Block("item", line.at, end, title, self._depth + 1))
            self._depth += 2
            self.read(_as_body(argument.after(len(version)), rest))
            self._depth -= 2
        elif name in _ADMONITIONS:
            self.read(_as_body(argument, body if options else rest))
        else:
            if argument.text:
                text = inline.read([argument], self.sphinx)
                self._blocks.append(Block("paragraph", line.at, line.end, text, self._depth))
            else:
                self._markup(line.at, line.end, name)
            if name == "list-table":
                count = options["header-rows"].text if "header-rows" in options else ""
                self._rows(tables.listed(body, int(count) if re.fullmatch(r"\d\d?", count) else 0))
            elif name == "csv-table":
                rows = [tables.comma_separated(x, False) for x in body if x.text]
                if "header" in options:
                    rows.insert(0, tables.comma_separated(options["header"], True))
                self._rows(rows)
            else:
                self.read(rest)


def _as_body(first: Line, rest: list[Line]) -> list[Line]:
    """Join text that starts on a marker's line to the lines below it."""
    indent = min((line.indent for line in rest if line.text), default=first.indent)
    return [first._replace(indent=indent), *rest]
