"""Find the values under a label in a table's header: Markdown, CSV, HTML or aligned text."""

import re
from collections.abc import Iterator

from truelore.text.credentials import assignments, labels
from truelore.text.credentials.labels import Kind, Label
from truelore.text.credentials.secret import Secret
from truelore.text.credentials.values import Strength

_MAX_HEADER = 400
_MAX_HEADER_CELL = 40
_BORDERS = {
    "|": re.compile(r"(?<!\\)\|++"),
    "\t": re.compile(r"\t"),
    ",": re.compile(r","),
    ";": re.compile(r";"),
    "  ": re.compile(r"(?<=\S)  +"),
}
_HTML_ROW = re.compile(r"<tr\b")
_HTML_CELL = re.compile(r"<t[dh]\b[^<>]{0,200}>(?:<\w+>)*([^<]*)")
_CELL = re.compile(
    r"""[\s*`"']*+(?P<user>[\w.@-]++[*`]*+(?: / |:(?!/))[*`]*+)?"""
    r"""(?P<value>[^\s`"']+?)[\s*`"']*+(?:$|(?<= )\()"""
)
_MARKUP = " \t\r*`\"'"


def values_in_column(text: str, label: Label) -> Iterator[Secret]:
    """Yield the secrets below the label, if it is in the first row of a table."""
    at = label.start
    if label.kind is Kind.USER:
        return
    if text.rfind("<th", max(0, at - _MAX_HEADER_CELL), at) >= 0:
        yield from _html_column(text, at, label)
        return
    start = text.rfind("\n", max(0, at - _MAX_HEADER), at) + 1
    end = text.find("\n", at, start + _MAX_HEADER)
    if end < 0:
        return
    header = text[start:end]
    sign = next((sign for sign in _BORDERS if sign in header.strip()), "")
    above = text[text.rfind("\n", 0, max(0, start - 1)) + 1 : start]
    if not sign or sign in above.strip():
        return
    cells = _cells(header, _BORDERS[sign])
    index = sum(offset <= at - start for offset, _ in cells) - 1
    title = cells[index][1].strip(_MARKUP)
    if len(title) > _MAX_HEADER_CELL or not labels.kind_of(title):
        return
    if sign in ",;" and any(len(cell.split()) > 3 for _, cell in cells):
        return  # A sentence.
    if text.startswith(("+-", "--"), end + 1):  # A rule under the header.
        end = text.find("\n", end + 1)
    while 0 <= end < len(text):
        start, end = end + 1, text.find("\n", end + 1)
        end = len(text) if end < 0 else end
        row = text[start:end]
        if sign not in row.strip():
            return
        if index < len(below := _cells(row, _BORDERS[sign])):
            offset, cell = below[index]
            yield from _in_cell(cell, start + offset, label)


def _cells(row: str, border: re.Pattern[str]) -> list[tuple[int, str]]:
    """Return each cell with its offset."""
    starts = [0, *(match.end() for match in border.finditer(row))]
    return list(zip(starts, border.split(row), strict=True))


def _in_cell(cell: str, start: int, label: Label) -> list[Secret]:
    match = _CELL.match(cell, 0, _MAX_HEADER)
    if not match or (label.is_login and not match["user"]):
        return []
    needed = Strength.MIXED if label.is_login else assignments.NEEDED[label.kind]
    return assignments.judge(label, match["value"], start + match.start("value"), needed)


def _html_column(text: str, at: int, label: Label) -> Iterator[Secret]:
    header = text.rfind("<tr", max(0, at - _MAX_HEADER), at)
    if header < 0 or text.rfind("<table", max(0, header - _MAX_HEADER), header) < 0:
        return
    index, start = len(_HTML_CELL.findall(text, header, at)) - 1, header
    while row := _HTML_ROW.search(text, start + 1, start + 10 * _MAX_HEADER):
        if text.find("<table", start, row.start()) >= 0:
            return
        start = row.start()
        cells = [*_HTML_CELL.finditer(text, start, start + 2 * _MAX_HEADER)]
        if 0 <= index < len(cells):
            yield from _in_cell(cells[index][1], cells[index].start(1), label)
