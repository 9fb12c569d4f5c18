"""Markdown as HTML that can do nothing: raw HTML is text, and no image is fetched."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import pyromark

from truelore.web.ui.html import Html, Value, closing, join, opening, tag

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_WIKILINKS
)
_ELEMENTS = {
    "Paragraph": "p",
    "BlockQuote": "blockquote",
    "HtmlBlock": "div.raw",
    "Item": "li",
    "TableHead": "tr",
    "TableRow": "tr",
    "Emphasis": "em",
    "Strong": "strong",
    "Strikethrough": "s",
}
_INLINE = frozenset({"em", "strong", "s"})
_OUTSIDE = re.compile(r"(?:https?://|mailto:)[^\x00-\x20]+", re.IGNORECASE)
_MAX_DEPTH = 100


class Mark(NamedTuple):
    """Words to set off, or a link. Offsets count characters."""

    text: str
    start: int
    link_start: int | None  # Where the reader meets the link that it is the target of.
    before: Html
    after: Html


def render(
    text: str,
    start: int = 0,
    marks: Sequence[Mark] = (),
    resolve: Callable[[str], str | None] = lambda target: None,
    top_level: int = 2,
    keep_lines: bool = False,
) -> Html:
    """Render `text[start:]`. `resolve` gives the address for a link within the project."""
    return _Renderer(text, start, marks, resolve, top_level, keep_lines).render()


def _byte_offsets(body: str, offsets: set[int]) -> dict[int, int]:
    found, previous, total = {}, 0, 0
    for offset in sorted(offsets):
        total += len(body[previous:offset].encode())
        found[offset], previous = total, offset
    return found


class _Renderer:
    def __init__(
        self,
        text: str,
        start: int,
        marks: Sequence[Mark],
        resolve: Callable[[str], str | None],
        top_level: int,
        keep_lines: bool,
    ) -> None:
        self.body = text[start:].encode(errors="replace").decode()
        self.source = self.body.encode()
        self.first_line = text.count("\n", 0, start) + 1
        self.line_ends = [match.end() for match in re.finditer(b"\n", self.source)]
        self.resolve, self.top_level, self.keep_lines = resolve, top_level, keep_lines
        self.marks = sorted((m for m in marks if m.start >= start), key=lambda mark: mark.start)
        links = {m.link_start - start: m for m in self.marks if m.link_start is not None}
        at = _byte_offsets(self.body, {*(m.start - start for m in self.marks), *links})
        self.starts = [at[mark.start - start] for mark in self.marks]
        self.links = {at[offset]: mark for offset, mark in links.items()}
        self.used: set[Mark] = set()
        self.open: list[tuple[str, str]] = []  # Each open element's name, and what closes it.
        self.levels: list[int] = []  # Those of the headings above.

    def render(self) -> Html:
        parts: list[str] = []
        events: Any = pyromark.events_with_range(self.body, options=_OPTIONS, merge_text=True)
        for event, span in events:
            name, value = _split(event)
            if name == "Start":
                kind, detail = _split(value)
                is_too_deep = len(self.open) > _MAX_DEPTH
                before, after = ("", "") if is_too_deep else self._element(kind, detail, span)
                parts.append(before)
                self.open.append((kind, after))
            elif name == "End":
                parts.append(self.open.pop()[1])
            else:
                parts.append(self._leaf(name, value, span))
        return Html("".join(parts))

    def _element(self, kind: str, detail: Any, span: dict[str, int]) -> tuple[str, str]:
        line = self.first_line + bisect_right(self.line_ends, span["start"])
        if kind in ("Link", "Image"):
            before, after = self._link(kind, detail)
            if mark := self.links.get(span["start"]):
                self.used.add(mark)
                return mark.before + before, after + mark.after
            return before, after
        if kind == "Heading":
            # Levels are renumbered so that none is skipped, as a screen reader's outline needs.
            level = int(detail["level"][1])
            self.levels = [*(each for each in self.levels if each < level), level]
            return _pair(f"h{min(self.top_level + len(self.levels) - 1, 6)}", data_line=line)
        if kind == "List":
            return _pair("ul") if detail is None else _pair("ol", start=detail)
        if kind == "CodeBlock":
            return opening("pre", data_line=line) + "<code>", "</code></pre>"
        if kind == "Table":
            frame = opening("div.scrolls", tabindex=0, role="group", aria_label="Table")
            return frame + opening("table.grid"), "</table></div>"
        if kind == "TableCell":
            is_empty = not self.source[span["start"] : span["end"]].strip()
            return _pair("th" if self.open[-1][0] == "TableHead" and not is_empty else "td")
        if kind == "FootnoteDefinition":
            return opening("div.footnote", data_line=line) + tag("sup", detail), "</div>"
        element = _ELEMENTS.get(kind, "span")
        return _pair(element, data_line=None if element in _INLINE else line)

    def _link(self, kind: str, detail: dict[str, Any]) -> tuple[str, str]:
        target = "mailto:" * (detail["link_type"] == "Email") + detail["dest_url"]
        if kind == "Image":
            return opening("span.image", title=target) + "Image: ", "</span>"
        if _OUTSIDE.fullmatch(target):
            return _pair("a", href=target, title=target, rel="noopener noreferrer", target="_blank")
        if address := self.resolve(target):
            return _pair("a", href=address)
        return _pair("span.unlinked", title=target)

    def _leaf(self, name: str, value: Any, span: dict[str, int]) -> str:
        if name == "SoftBreak":
            is_indented = len(self.open) == 1 and self.source.startswith(b"  ", span["end"])
            return join(tag("br"), is_indented and tag("span.indent")) if self.keep_lines else "\n"
        if name in ("HardBreak", "Rule"):
            return tag("hr" if name == "Rule" else "br")
        if name == "TaskListMarker":
            return "☑ " if value else "☐ "
        if name == "FootnoteReference":
            return tag("sup", value)
        wrapper = {"Code": "code", "InlineHtml": "span.raw"}.get(name)
        content = join(self._marked(value, span["start"], span["end"]))
        return tag(wrapper, content) if wrapper else content

    def _marked(self, text: str, start: int, end: int) -> Iterator[str]:
        """Escapes and indents set text apart from its source, so go by the count of repeats."""
        position = 0
        for index in range(bisect_left(self.starts, start), bisect_left(self.starts, end)):
            mark, offset = self.marks[index], self.starts[index]
            if mark in self.used or offset < start or not mark.text:
                continue
            found = text.find(mark.text, position)
            for _ in range(self.source.count(mark.text.encode(), start, offset)):
                found = found if found < 0 else text.find(mark.text, found + len(mark.text))
            if found >= 0:
                yield from (text[position:found], mark.before, mark.text, mark.after)
                position, start = found + len(mark.text), offset + len(mark.text.encode())
        yield text[position:]


def _split(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


def _pair(selector: str, **attributes: Value) -> tuple[str, str]:
    return opening(selector, **attributes), closing(selector)
