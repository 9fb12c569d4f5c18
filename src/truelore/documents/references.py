"""What site generators read in Markdown's plain text: cross-references to code, and includes."""

import re
from collections.abc import Iterator

from truelore.documents import includes
from truelore.documents.outline import CodeSpan, Outline, Ranges

_DOTTED = r"[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)"
_AUTODOC = re.compile(rf"(?m)^[ \t]*+::: ++({_DOTTED}*+)[ \t\r]*+$")
_CLOSER = re.compile(r"(?m)^[ \t]*+:::++[ \t\r]*+$")
_AUTOREF = re.compile(
    rf"(?<![\w\]\\])\[(?:[^\[\]]{{1,200}}+\]\[({_DOTTED}++)\]|`?({_DOTTED}++)`?\]\[\])"
)
_EXDOC = re.compile(r"`(?:([ctm]):)?([A-Za-z_][\w.]*+[?!]?(?:/\d+)?)(?:#[^`]*)?`")


def add(outline: Outline, text: str, start: int) -> None:
    names, included = list(_of_mkdocstrings(text, start)), list(includes.find(text, start))
    if not names and not included:
        return
    spans = Ranges((span.start, span.end) for span in outline.code_spans)
    code = Ranges((block.start, block.end) for block in outline.blocks if block.kind == "code")
    markup = Ranges((block.start, block.end) for block in outline.blocks if block.kind == "html")
    links = Ranges((link.used_at, link.used_end) for link in outline.links)
    found = {
        span.start: span
        for at, span in names
        if not any(at in ranges for ranges in (spans, code, markup, links))
    }
    outline.code_spans[:] = [span for span in outline.code_spans if span.start not in found]
    outline.code_spans.extend(found.values())
    outline.links.extend(
        link
        for link in included
        if link.used_at not in spans and (link.used_at not in code or includes.works_in_code(link))
    )


def _of_mkdocstrings(text: str, start: int) -> Iterator[tuple[int, CodeSpan]]:
    """Yield each name with the offset of the syntax around it."""
    if "::: " in text:
        has_containers = _CLOSER.search(text, start)
        for found in _AUTODOC.finditer(text, start):
            if "." in found[1] or not has_containers:
                yield found.start(1), CodeSpan(found[1], *found.span(1), False, "obj")
    if "][" in text:
        for found in _AUTOREF.finditer(text, start):
            group = found.lastindex or 0
            yield found.start(), CodeSpan(found[group], *found.span(group), False, "obj")


def of_exdoc(target: str, offset: int) -> list[CodeSpan]:
    """Read a link's target that is written in backticks, at `offset`."""
    if not (found := _EXDOC.fullmatch(target)):
        return []
    role = "obj" if found[1] in ("c", "t") else "func" if "/" in found[2] else "mod"
    return [CodeSpan(found[2], offset + found.start(2), offset + found.end(2), False, role)]
