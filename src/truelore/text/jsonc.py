"""JSON as settings files hold it, with comments and trailing commas, edited in offset.

Adding an item and then removing it gives back the same text, unless its container was empty.
"""

import json
import re
from typing import Any, NamedTuple

MAX_DEPTH = 100
_BLANK = " \t\r\n"
_COMMENT = r"//[^\r\n]*+|/\*(?s:.*?)\*/"
_FILLER = re.compile(rf"(?:[ \t\r\n]++|{_COMMENT})*+")
_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\w.+-]++')
_NEWLINE = re.compile(r"\r\n?|\n")


class Node(NamedTuple):
    start: int
    end: int
    value: Any
    items: list["Element"]  # Of an object or an array.


class Element(NamedTuple):
    key: str | None  # None in an array.
    start: int
    node: Node
    comma: int | None  # The offset of the comma after it.


def is_blank(text: str) -> bool:
    return _skip(text, 0) == len(text)


def parse(text: str) -> Node:
    """Raise ValueError, naming the line, if the text is not one JSON value."""
    root = _value(text, _skip(text, 0), 0)
    if (end := _skip(text, root.end)) < len(text):
        raise _invalid(text, end, "the end of the file")
    return root


def member(node: Node, key: str) -> Element | None:
    """Of two members with one name, the last counts."""
    return next((item for item in reversed(node.items) if item.key == key), None)


def _skip(text: str, position: int) -> int:
    match = _FILLER.match(text, position)
    return match.end() if match else position


def _invalid(text: str, position: int, expected: str) -> ValueError:
    line = len(_NEWLINE.findall(text, 0, position)) + 1
    return ValueError(f"line {line} is not valid JSON (expected {expected})")


def _value(text: str, start: int, depth: int) -> Node:
    if text.startswith(("{", "["), start):
        return _container(text, start, depth + 1)
    match = _SCALAR.match(text, start)
    try:
        token = match[0] if match else ""
        return Node(start, start + len(token), json.loads(token), [])
    except ValueError:
        raise _invalid(text, start, "a value") from None


def _container(text: str, start: int, depth: int) -> Node:
    if depth > MAX_DEPTH:
        raise ValueError(f"it is nested more than {MAX_DEPTH} levels deep")
    closer, items = "}" if text[start] == "{" else "]", list[Element]()
    position = _skip(text, start + 1)
    while not text.startswith(closer, position):
        if items and items[-1].comma is None:
            raise _invalid(text, position, f"`,` or `{closer}`")
        key, node = None, _value(text, position, depth)
        if closer == "}":
            key, colon = node.value, _skip(text, node.end)
            if not (isinstance(key, str) and text.startswith(":", colon)):
                raise _invalid(text, position, "a name in quotes, and `:`")
            node = _value(text, _skip(text, colon + 1), depth)
        after = _skip(text, node.end)
        has_comma = text.startswith(",", after)
        items.append(Element(key, position, node, after if has_comma else None))
        position = _skip(text, after + 1) if has_comma else after
    values = [item.node.value for item in items]
    keys = [item.key for item in items]
    value = dict(zip(keys, values, strict=True)) if closer == "}" else values
    return Node(start, position + 1, value, items)


def newline_of(text: str) -> str:
    first = _NEWLINE.search(text)
    return first[0] if first else "\n"


def _line_before(text: str, position: int) -> str:
    return text[max(text.rfind(end, 0, position) for end in "\r\n") + 1 : position]


def _indent_at(text: str, position: int) -> str:
    line = _line_before(text, position)
    return line[: len(line) - len(line.lstrip(" \t"))]


def append(text: str, container: Node, key: str | None, value: Any) -> str:
    """Add a last item, laid out as its neighbours are."""
    last = container.items[-1] if container.items else None
    items_end = container.start + 1
    if last:
        items_end = last.comma + 1 if last.comma else last.node.end
    offset = items_end + len(text[items_end : container.end - 1].rstrip(_BLANK))
    # The spaces that end a comment's line stay with the comment.
    if rest := re.match(r"[ \t]+(?=[\r\n])", text[offset : container.end]):
        offset += rest.end()
    newline, outer = newline_of(text), _indent_at(text, container.start)
    first_indent = re.search(r'(?:\r|\n)([ \t]+)"', text)
    step = first_indent[1] if first_indent else "  "
    name = "" if key is None else json.dumps(key, ensure_ascii=False) + ": "
    if last and not _NEWLINE.search(text, container.start, container.end):
        added = " " + name + json.dumps(value, ensure_ascii=False)
    else:
        has_own_line = last and not _line_before(text, last.start).strip(" \t,")
        lead = newline + (_indent_at(text, last.start) if last and has_own_line else outer + step)
        added = lead + name + json.dumps(value, ensure_ascii=False, indent=step).replace("\n", lead)
    if last is None:
        closing = "" if _NEWLINE.search(text, offset, container.end) else newline + outer
        return text[:offset] + added + closing + text[offset:]
    if last.comma:
        return text[:offset] + added + "," + text[offset:]
    return text[:items_end] + "," + text[items_end:offset] + added + text[offset:]


def remove(text: str, container: Node, item: Element) -> str:
    """Take an item out, with one comma and the space before it. Comments around it stay."""
    start, end = item.start, item.node.end
    space = text[len(text[:start].rstrip(_BLANK)) : start]
    before_comma = text[end : item.comma] if item.comma else ""
    rest = before_comma + text[item.comma + 1 if item.comma else end :]
    if not (line_end := _NEWLINE.search(space)):
        start -= len(space)
    elif re.match(r"[ \t]*[\r\n]", rest) or not _follows_a_comment(text, container, item):
        start -= len(space) - line_end.start()
    earlier = [each.comma for each in container.items if each.comma and each.start < item.start]
    if item.comma is None and earlier:
        return text[: earlier[-1]] + text[earlier[-1] + 1 : start] + rest
    return text[:start] + rest


def _follows_a_comment(text: str, container: Node, item: Element) -> bool:
    """Say whether the line break before an item is what ends a `//` comment."""
    commas = [each.comma for each in container.items if each.comma and each.start < item.start]
    comments = re.findall(_COMMENT, text[max([container.start, *commas]) : item.start])
    return bool(comments) and comments[-1].startswith("//")


def replace(text: str, node: Node, value: Any) -> str:
    return text[: node.start] + json.dumps(value, ensure_ascii=False) + text[node.end :]
