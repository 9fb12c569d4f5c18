"""Find the names that a document lists together: options, keys, inputs or members.

They are the spans of a series, the items of a list, a table's first column, sibling headings,
or the keys at one level of a sample config file.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from truelore.core.patterns import lazy
from truelore.verify.claims import tables
from truelore.verify.claims.page import Part
from truelore.verify.claims.reference import is_compound
from truelore.verify.code.filetypes import has_known_suffix

_NAME = r"[A-Za-z_][\w.-]*\w"
_TERM = lazy(rf"[\"':.]?({_NAME})[\"']?\??(?:\(.*\)|:| ?[:=] .*|=.*)?")
_JOINER = lazy(r"[`*\s]*(?:\([^()`]{0,60}\))?\s*(?:[,/]|\\?\||,? ?\b(?:or|and)\b)[`*\s]*")
_KEY = lazy(
    rf"([ \t]*(?:- )?)(?:export )?[\"']?({_NAME})[\"']?\??"
    rf"\s*(?:=>|=(?!=)|:(?=\s|$|[\"\[{{])|\{{\s*$)"
)
_CONFIG_FENCES = frozenset(
    """
    yaml yml toml json jsonc json5 ini cfg conf properties env dotenv hcl terraform tf pkl php
    elixir js javascript ts typescript lua
    """.split()
)
_PLAIN_FENCES = ("", "text", "txt")
_COLUMNS = (rf"\s*({_NAME})(?:\s*$|  | [-:#] )", rf"\s*\S+(?:\s*:|  )\s+({_NAME})(?:\s*$|  | \()")


class Item(NamedTuple):
    part: Part
    text: str  # As written.
    offset: int

    @property
    def name(self) -> str:
        return self.text.replace("\\", "")


def groups(parts: Sequence[Part]) -> Iterator[tuple[str, list[Item]]]:
    """Yield each list, and whether it is of a config file's "key"s or of any "name"s."""
    open_lists: dict[tuple[str, object], list[Item]] = {}
    for part in parts:
        block = part.block
        if block.kind == "code":
            yield from _in_code(part)
            continue
        yield from (("name", series) for series in _series(part))
        level: tuple[str, object] = block.kind, block.depth
        if block.kind == "heading":
            level = "heading", part.headings.rpartition("\n")[0]
        for other in list(open_lists):
            is_deeper = other[0] == "item" and isinstance(other[1], int) and other[1] > block.depth
            if is_deeper or (other[0] == "row" and block.kind != "row"):
                yield "name", open_lists.pop(other)
        if item := _leading(part):
            open_lists.setdefault(level, []).append(item)
    yield from (("name", items) for items in open_lists.values())


def _item(part: Part, text: str, offset: int) -> Item | None:
    term = _TERM.fullmatch(text)
    if not term or has_known_suffix(term[1]):
        return None
    return Item(part, term[1], offset + term.start(1))


def _leading(part: Part) -> Item | None:
    block, source = part.block, part.source
    if block.kind == "row":
        term = _TERM.fullmatch(tables.cells(part)[0].rstrip("* "))
        is_code = part.spans and term and part.spans[0].text.strip("\"':.").startswith(term[1])
        if not term or not (is_code or term[1][0].islower() or is_compound(term[1])):
            return None
        offset = tables.offset_in_cell(part, 0, term[1])
        if offset is None or has_known_suffix(term[1]):
            return None
        written = re.match(r"[\w.\\-]*\w", source[offset - block.start :])
        return Item(part, written[0], offset) if written else None
    if block.kind not in ("item", "heading"):
        return None
    opening = re.match(r"(?:[-*+#]+ +|\d+\. )?[*\[`]*", source)
    start = block.start + (opening.end() if opening else 0)
    if part.spans and part.spans[0].start == start:
        return _item(part, part.spans[0].text, start)
    is_name = block.kind == "heading" and (block.text[:1].islower() or is_compound(block.text))
    return _item(part, block.text, start) if is_name and block.text in source else None


def _series(part: Part) -> Iterator[list[Item]]:
    series: list[Item] = []
    end = origin = part.block.start
    for span in part.spans:
        if not _JOINER.fullmatch(part.source, end - origin, span.start - origin):
            yield series
            series = []
        if re.fullmatch(rf"(?:[\"']{_NAME}[\"'] ?\\?[|,]? ?){{2,}}", span.text):
            names = re.finditer(_NAME, span.text)
            series += (Item(part, name[0], span.start + name.start()) for name in names)
        elif item := _item(part, span.text, span.start):
            series.append(item)
        end = span.end
    yield series
    field = re.match(rf":\w+: ((?:{_NAME}, )+{_NAME})$", part.source)
    names = re.compile(_NAME).finditer(part.source, field.start(1)) if field else iter(())
    yield [Item(part, name[0], origin + name.start()) for name in names]


def _in_code(part: Part) -> Iterator[tuple[str, list[Item]]]:
    if part.block.language in _PLAIN_FENCES:
        for column in _COLUMNS:
            cells = ((origin, re.match(column, text)) for origin, text in part.lines)
            yield (
                "name",
                [Item(part, m[1], at + m.start(1)) for at, m in cells if m and m[1].islower()],
            )
    if part.block.language not in _CONFIG_FENCES and part.block.language not in _PLAIN_FENCES:
        return
    levels: list[tuple[int, list[Item]]] = []
    for origin, text in part.lines:
        key = _KEY.match(text)
        indent = len(key[1]) if key else len(text) - len(text.lstrip())
        is_section = text.startswith("[")
        while levels and text.strip() and (is_section or indent < levels[-1][0]):
            yield "key", levels.pop()[1]
        is_statement = part.block.language in _PLAIN_FENCES and re.search(r"= [\w.]+\(", text)
        if key and not has_known_suffix(key[2]) and not is_statement:
            if not levels or indent > levels[-1][0]:
                levels.append((indent, []))
            levels[-1][1].append(Item(part, key[2], origin + key.start(2)))
    yield from (("key", items) for _, items in levels)
