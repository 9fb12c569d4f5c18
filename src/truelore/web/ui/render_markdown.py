"""Render Markdown as inert HTML: raw HTML is shown as text, and no image is fetched."""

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
_EXTERNAL_URL = re.compile(r"(?:https?://|mailto:)[^\x00-\x20]+", re.IGNORECASE)
_MAX_DEPTH = 100


class Highlight(NamedTuple):
    """Text or a link to wrap in `before` and `after`. Offsets count characters."""

    text: str
    start: int
    link_start: int | None  # If `text` is a link's target, where that link starts.
    before: Html
    after: Html


def render(
    text: str,
    start: int = 0,
    highlights: Sequence[Highlight] = (),
    resolve: Callable[[str], str | None] = lambda target: None,
    top_level: int = 2,
    keep_lines: bool = False,
) -> Html:
    """Render `text[start:]`. `resolve` gives the URL for a link within the project."""
    return _Renderer(text, start, highlights, resolve, top_level, keep_lines).render()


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
        highlights: Sequence[Highlight],
        resolve: Callable[[str], str | None],
        top_level: int,
        keep_lines: bool,
    ) -> None:
        self.body = text[start:].encode(errors="replace").decode()
        self.source = self.body.encode()
        self.first_line = text.count("\n", 0, start) + 1
        self.line_ends = [match.end() for match in re.finditer(b"\n", self.source)]
        self.resolve, self.top_level, self.keep_lines = resolve, top_level, keep_lines
        self.highlights = sorted(
            (m for m in highlights if m.start >= start), key=lambda highlight: highlight.start
        )
        links = {m.link_start - start: m for m in self.highlights if m.link_start is not None}
        at = _byte_offsets(self.body, {*(m.start - start for m in self.highlights), *links})
        self.starts = [at[highlight.start - start] for highlight in self.highlights]
        self.links = {at[offset]: highlight for offset, highlight in links.items()}
        self.used: set[Highlight] = set()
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
            if highlight := self.links.get(span["start"]):
                self.used.add(highlight)
                return highlight.before + before, after + highlight.after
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
        target = detail["dest_url"]
        if detail["link_type"] == "Email":
            target = f"mailto:{target}"
        if kind == "Image":
            return opening("span.image", title=target) + "Image: ", "</span>"
        if _EXTERNAL_URL.fullmatch(target):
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
        content = join(self._highlighted(value, span["start"], span["end"]))
        return tag(wrapper, content) if wrapper else content

    def _highlighted(self, text: str, start: int, end: int) -> Iterator[str]:
        """Find each highlight by its occurrence count, since escapes and indents shift offsets."""
        position = 0
        for index in range(bisect_left(self.starts, start), bisect_left(self.starts, end)):
            highlight, offset = self.highlights[index], self.starts[index]
            if highlight in self.used or offset < start or not highlight.text:
                continue
            found = text.find(highlight.text, position)
            for _ in range(self.source.count(highlight.text.encode(), start, offset)):
                if found >= 0:
                    found = text.find(highlight.text, found + len(highlight.text))
            if found >= 0:
                yield from (text[position:found], highlight.before, highlight.text, highlight.after)
                position, start = found + len(highlight.text), offset + len(highlight.text.encode())
        yield text[position:]


def _split(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


def _pair(selector: str, **attributes: Value) -> tuple[str, str]:
    return opening(selector, **attributes), closing(selector)
