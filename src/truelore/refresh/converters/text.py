"""Plain text, line for line, with nothing left that Markdown would misread."""

import re

from truelore.refresh.converters.charsets import text_of

_RULE = re.compile(r"([-=~_*^+#])(?: ?\1)+|[-=]")
_LIST_MARKS = re.compile(r"(?:(?:[-*+>]|\d{1,9}[.)])[ \t]+|>)*+")
# A heading, a fence, raw HTML or a link's definition.
_OPENS_BLOCK = re.compile(r"#{1,6}(?:\s|$)|```|~~~|<[A-Za-z/!?]|\[[^\]]*+\]:|[-=]+$")


def convert(data: bytes, media: str) -> str:
    lines = [line.strip() for line in text_of(data, media).split("\n")]
    written = ["" if _RULE.fullmatch(line) else literal(line) for line in lines]
    for number, line in enumerate(lines[1:], 1):
        title = written[number - 1]
        stands_alone = title and (number == 1 or not written[number - 2])
        if stands_alone and not written[number] and len(line) > 2 >= abs(len(line) - len(title)):
            written[number] = line if line[0] == "=" else "-" * len(line)  # A title, underlined.
    return "\n".join(written)


def literal(line: str) -> str:
    """Return a line of text that starts no Markdown block but a list item or a quotation."""
    marks = _LIST_MARKS.match(line)
    assert marks
    start, rest = re.sub(r"[ \t]+", " ", marks[0]), line[marks.end() :].lstrip()
    return f"{start}\\{rest}" if _OPENS_BLOCK.match(rest) else start + rest
