"""Markdown as a tree of elements with exact offsets, for edits that must keep its syntax whole."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pyromark

from truelore.documents.markdown import OPTIONS, character_offsets

CONTAINERS = frozenset(
    "Root List Item BlockQuote FootnoteDefinition Table TableHead TableRow".split()
)
_LEAF_BLOCKS = frozenset("Paragraph Heading CodeBlock HtmlBlock TableCell Rule".split())
_TEXT = ("Text", "SoftBreak", "HardBreak", "Html")
_VOID_TAGS = ("br", "img", "wbr", "input", "hr")
_HTML = re.compile(
    r"""<!--(?:(?!<!--|-->).)*+-->|<(/?)([A-Za-z][\w.:-]*+)(?:"[^"<]*+"|'[^'<]*+'|[^<>])*+>""", re.S
)
_MAX_DEPTH = 50  # What is nested more deeply counts as text.


@dataclass
class Element:
    """`name` is the parser's, a paired HTML tag's as in `<b>`, Comment, Void or Tag (unpaired)."""

    name: str
    start: int
    end: int
    content: tuple[int, int] | None = None  # What lies between its opening and closing syntax.
    children: list["Element"] = field(default_factory=list)  # Plain text is not among them.


def parse(text: str, start: int) -> Element:
    """Return the tree of `text[start:]`. Every container holds only blocks."""
    body = re.sub(r"\r(?!\n)", "\n", text[start:])
    at, stack, skipped = character_offsets(body, start), [Element("Root", start, len(text))], 0
    events: Any = pyromark.events_with_range(body, options=OPTIONS, merge_text=True)
    for event, span in events:
        name, value = (event, "") if isinstance(event, str) else next(iter(event.items()))
        first, last = at(span["start"]), at(span["end"])
        if name == "Start" and len(stack) > _MAX_DEPTH:
            skipped += 1
        elif name == "Start":
            stack.append(
                Element(value if isinstance(value, str) else next(iter(value)), first, last)
            )
        elif name == "End" and skipped:
            skipped -= 1
        elif name == "End":
            finished = _finished(text, stack.pop())
            stack[-1].children.append(finished)
        elif name != "TaskListMarker":
            stack[-1].children.append(_leaf(text, name, first, last))
    return _finished(text, stack[0])


def _leaf(text: str, name: str, start: int, end: int) -> Element:
    if name == "Code":
        fence = end - start - len(text[start:end].lstrip("`"))
        return Element(name, start, end, (start + fence, end - fence))
    is_escaped = name == "Text" and text[start - 1 : start] == "\\"
    return Element(name, start - 1 if is_escaped else start, end)


def _finished(text: str, element: Element) -> Element:
    children = element.children
    if element.name in CONTAINERS:
        element.children = list(_blocks(text, children))
    elif children:
        element.content = children[0].start, children[-1].end
        if element.name == "HtmlBlock":
            children = [Element("InlineHtml", *element.content)]
        element.children = _paired(text, [each for each in children if each.name not in _TEXT])
    return element


def _blocks(text: str, children: list[Element]) -> Iterator[Element]:
    """The text of a tight list's item has no paragraph around it, so it is given one."""
    inline: list[Element] = []
    for child in (*children, None):
        if child and child.name not in CONTAINERS and child.name not in _LEAF_BLOCKS:
            inline.append(child)
            continue
        if inline:
            yield _finished(
                text, Element("Paragraph", inline[0].start, inline[-1].end, None, inline)
            )
            inline = []
        if child:
            yield child


def _paired(text: str, children: list[Element]) -> list[Element]:
    """Make one element of each opening HTML tag, its closing tag, and what lies between them."""
    found: list[Element] = []
    opened: list[tuple[str, int]] = []  # Each open tag's name, and its place in `found`.
    for child in children:
        if child.name != "InlineHtml":
            found.append(child)
            continue
        for tag in _HTML.finditer(text, child.start, child.end):
            name, (start, end) = (tag[2] or "").lower(), tag.span()
            if not name:
                found.append(Element("Comment", start, end, (start + 4, end - 3)))
            elif name in _VOID_TAGS or tag[0].endswith("/>"):
                found.append(Element("Void", start, end))
            elif tag[1] and name in (names := [each for each, _ in opened]):
                depth = len(names) - 1 - names[::-1].index(name)
                opening, *inner = found[opened[depth][1] :]
                del found[opened[depth][1] :], opened[depth:]
                found.append(Element(f"<{name}>", opening.start, end, (opening.end, start), inner))
            else:
                if not tag[1] and len(opened) < _MAX_DEPTH:
                    opened.append((name, len(found)))
                found.append(Element("Tag", start, end))
    return found
