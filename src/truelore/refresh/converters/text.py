"""Convert plain text line for line, escaping whatever Markdown would read as markup."""

import re

from truelore.refresh.converters.base import to_text

_RULE = re.compile(r"([-=~_*^+#])(?: ?\1)+|[-=]")
_LIST_MARKERS = re.compile(r"(?:(?:[-*+>]|\d{1,9}[.)])[ \t]+|>)*+")
# A heading, a fence, raw HTML or a link's definition.
_OPENS_BLOCK = re.compile(r"#{1,6}(?:\s|$)|```|~~~|<[A-Za-z/!?]|\[[^\]]*+\]:|[-=]+$")


def convert(data: bytes, content_type: str) -> str:
    lines = [line.strip() for line in to_text(data, content_type).split("\n")]
    output = ["" if _RULE.fullmatch(line) else escape_line(line) for line in lines]
    for number, line in enumerate(lines[1:], 1):
        title = output[number - 1]
        opens_paragraph = title and (number == 1 or not output[number - 2])
        is_underline = not output[number] and len(line) > 2 and abs(len(line) - len(title)) <= 2
        if opens_paragraph and is_underline:
            output[number] = line if line[0] == "=" else "-" * len(line)
    return "\n".join(output)


def escape_line(line: str) -> str:
    """Escape a line so that it starts no Markdown block other than a list item or a quotation."""
    markers = _LIST_MARKERS.match(line)
    assert markers
    start, rest = re.sub(r"[ \t]+", " ", markers[0]), line[markers.end() :].lstrip()
    return f"{start}\\{rest}" if _OPENS_BLOCK.match(rest) else start + rest
