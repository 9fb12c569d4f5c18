"""reStructuredText's inline markup: literals, roles, links and emphasis."""

import re
from bisect import bisect_right
from itertools import accumulate

from truelore.documents import sphinx
from truelore.documents.outline import CodeSpan, Link
from truelore.documents.rst.lines import Line

_ROLE = r"[A-Za-z][\w+.-]{0,40}+(?::[\w+.-]{1,40}+){0,3}"
_MARKUP = re.compile(
    rf"""(?sx)\\(?P<escaped>.)
    | (?<![A-Za-z0-9`*])(?:
        ``(?P<literal>(?=\S)(?:[^`]|`(?!`)|`(?=``))++)``
      | (?::(?P<role>{_ROLE}):)?`(?P<content>(?=\S)[^`]++)(?<=\S)`
        (?:(?P<link>__?)|:(?P<suffix>{_ROLE}):)?
      | (?P<stars>\*\*?)(?P<stressed>(?=\S)[^*]++)(?<=\S)(?P=stars)
      | (?P<url>https?://[^\s<>`]*[^\s<>`.,;:!?)\]'"])
    )(?![A-Za-z0-9])
    | (?<=[A-Za-z0-9\]])__?(?![\w*])(?P<reference>)"""
)


def read(lines: list[Line], reader: sphinx.Reader) -> str:
    """Record the code spans and links of these lines, and return the text that a reader sees."""
    text = "\n".join(line.text for line in lines)
    starts = list(accumulate((len(line.text) + 1 for line in lines), initial=0))
    outline = reader.outline

    def at(offset: int) -> int:
        index = bisect_right(starts, offset) - 1
        return lines[index].at + offset - starts[index]

    def bounds(start: int, end: int) -> tuple[int, int]:
        return at(start), at(end - 1) + 1

    def seen(found: re.Match[str]) -> str:
        used = bounds(*found.span())
        if literal := found["literal"]:
            place = bounds(found.start("literal"), found.start("literal") + len(literal.rstrip()))
            outline.code_spans.append(CodeSpan(literal.replace("\n", " ").strip(), *place, False))
            return literal
        if url := found["url"]:
            outline.links.append(Link("link", url, *used, *used))
            return url
        if not (content := found["content"]):
            return found["stressed"] or (found["escaped"] or "").strip()
        first = found.start("content")
        if not found["link"]:
            role = found["role"] or found["suffix"] or ""
            return reader.role(role, content, lambda offset: at(first + offset), used)
        title, start, end = sphinx.split_title(content)
        target = "".join(content[start:end].split())
        if start and target and not target.endswith("_"):  # That would name another link.
            outline.links.append(Link("link", target, *bounds(first + start, first + end), *used))
        return title or content[start:end]

    return _MARKUP.sub(seen, text)
