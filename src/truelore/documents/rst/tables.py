"""Cut reStructuredText's tables into rows, and each row into the lines of its cells."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from truelore.documents.rst.lines import Line, end_of_indented

_GRID_BORDER = re.compile(r"\+[-=][-=+]*\+")
_SIMPLE_BORDER = re.compile(r"=+(?: +=+)+")
_CSV_CELL = re.compile(r'\s*+(?:"((?:[^"]|"")*+)"|([^,]*+))\s*+(?:,|$)')


class Row(NamedTuple):
    start: int
    end: int
    cells: list[list[Line]]
    is_header: bool = False


def at(lines: list[Line], start: int) -> tuple[list[Row], int] | None:
    """Return the rows of the table whose top border is at `start`, and the index after it."""
    if _GRID_BORDER.fullmatch(lines[start].text):
        return _grid(lines, start)
    return _simple(lines, start) if _SIMPLE_BORDER.fullmatch(lines[start].text) else None


def drawn(lines: list[Line]) -> Iterator[tuple[list[Row], list[Line]]]:
    """Yield the rows and the lines of each table that has borders."""
    index = 0
    while index < len(lines):
        rows, end = at(lines, index) or ([], index + 1)
        if rows:
            yield rows, lines[index:end]
        index = end


def is_ragged(table: list[Line]) -> bool:
    """Say whether a table's lines do not fit its borders, which makes it an error."""
    if table[0].text[0] == "+":
        return len({len(_columns(line)) for line in table}) > 1
    gaps = [found.end() - 1 for found in re.finditer(" +", table[0].text)]
    for line in table:
        columns, shift = _columns(line), line.indent - table[0].indent
        inside = (gap - shift for gap in gaps if 0 <= gap - shift < len(columns))
        if line.text.strip("- ") and any(line.text[columns[gap]] != " " for gap in inside):
            return True
    return False


def _grid(lines: list[Line], start: int) -> tuple[list[Row], int]:
    rows: list[Row] = []
    above, group, end = lines[start], list[Line](), start + 1
    headers = 0
    while end < len(lines) and lines[end].text.startswith(("+", "|")):
        line, end = lines[end], end + 1
        if line.text[0] == "|":
            group.append(line)
            continue
        if group:
            rows.append(_grid_row(group, above))
        if line.text.startswith("+="):
            headers = len(rows)
        above, group = line, []
    if group:
        rows.append(_grid_row(group, above))
    return [row._replace(is_header=index < headers) for index, row in enumerate(rows)], end


def _grid_row(group: list[Line], border: Line) -> Row:
    corners = [found.start() for found in re.finditer(r"\+", border.text)]
    bars = [
        {i for i, column in enumerate(_columns(line)) if line.text[column] in "|+"}
        for line in group
    ]
    walls = set(corners).intersection(*bars)
    edges = sorted({0, *walls, max(len(_columns(line)) for line in group) - 1})
    cells = _cells(group, [(left + 1, right) for left, right in pairwise(edges)], group[0].indent)
    return Row(group[0].at, group[-1].end, cells)


def _columns(line: Line) -> range | list[int]:
    """Return the index of the character in each column. A wide character fills two."""
    if line.text.isascii():
        return range(len(line.text))
    found = []
    for index, character in enumerate(line.text):
        if not unicodedata.combining(character):
            found += [index] * (2 if unicodedata.east_asian_width(character) in "WF" else 1)
    return found


def _cells(group: list[Line], spans: list[tuple[int, int]], margin: int) -> list[list[Line]]:
    cells: list[list[Line]] = [[] for _ in spans]
    for line in group:
        columns, shift = _columns(line), line.indent - margin
        for cell, span in zip(cells, spans, strict=True):
            left, right = (max(0, edge - shift) for edge in span)
            if left >= len(columns):
                break
            part = line.part(
                columns[left], columns[right] if right < len(columns) else len(line.text)
            )
            cell.append(part._replace(indent=part.at - line.at - columns[left] + left + shift))
    return cells


def _simple(lines: list[Line], start: int) -> tuple[list[Row], int]:
    """The last column may run on past its border."""
    top = lines[start]
    lefts = [found.start() for found in re.finditer("=+", top.text)]
    spans = list(pairwise([*lefts, 1 << 30]))
    groups: list[list[Line]] = []
    headers, end = 0, start + 1
    while end < len(lines):
        line, end = lines[end], end + 1
        if line.text.startswith("=") and not line.text.strip("= "):
            if end == len(lines) or not lines[end].text:
                break
            headers = len(groups)
        elif line.text.strip("- "):
            if not groups or line.indent < top.indent + lefts[1]:
                groups.append([])
            groups[-1].append(line)
    rows = [
        Row(group[0].at, group[-1].end, _cells(group, spans, top.indent), index < headers)
        for index, group in enumerate(groups)
    ]
    return rows, end


def listed(body: list[Line], headers: int) -> list[Row]:
    """Read a `list-table`: a list of rows, each a list of cells."""
    return [
        Row(first.at, row[-1].end, [cell for _, cell in _items(row)], index < headers)
        for index, (first, row) in enumerate(_items(body))
    ]


def _items(lines: list[Line]) -> list[tuple[Line, list[Line]]]:
    found, index = [], 0
    while index < len(lines):
        line, index = lines[index], index + 1
        if line.text:
            end = end_of_indented(lines, index, line.indent)
            first = line.after(1) if line.text[:2].rstrip() in ("*", "-", "+") else line
            found.append((line, [first, *lines[index:end]]))
            index = end
    return found


def comma_separated(line: Line, is_header: bool) -> Row:
    cells = [
        [line.part(*found.span(found.lastindex or 0))]
        for found in _CSV_CELL.finditer(line.text)
        if found[0]
    ]
    return Row(line.at, line.end, cells, is_header)


def width(text: str) -> int:
    return len(_columns(Line(0, 0, text)))
