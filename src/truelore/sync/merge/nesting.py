"""What each line of a file belongs to, such as its heading, list item, table or code block."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

# Depths. A heading's is its level, and a list item's is BLOCK and the number of lists around it.
BLOCK, ROW, INSIDE = 7, 1_000, 1_001
CODE, OPEN_FENCE = b"```", b"```open"

_FENCE = re.compile(rb"`{3,}|~{3,}")
_CELL = re.compile(rb"-+")
_TO_ASCII = bytes(range(128)) + b"x" * 128  # Markdown's syntax is ASCII, and offsets stay bytes.


class Line(bytes):
    """A line that knows its place. It compares and hashes as its bytes."""

    depth = INSIDE
    parent: "Line | None" = None
    shape = b""  # What a code block or a table must stay for its lines to mean the same.


Nester = Callable[[Sequence[bytes]], Sequence[bytes]]


def depth(line: bytes) -> int:
    """INSIDE means that the line starts nothing, or that its format is not known."""
    return line.depth if isinstance(line, Line) else INSIDE


def parent(line: bytes) -> Line | None:
    return line.parent if isinstance(line, Line) else None


def shape(line: bytes) -> bytes:
    return line.shape if isinstance(line, Line) else b""


def ancestors(line: bytes) -> Iterator[Line]:
    while above := parent(line):
        yield above
        line = above


def first_words(lines: Sequence[bytes]) -> bytes:
    """Return the first line that is not blank."""
    return next(filter(bytes.strip, lines), b"")


def of_markdown(source: Sequence[bytes]) -> list[Line]:
    return _of_document(source, ".md")


def of_rst(source: Sequence[bytes]) -> list[Line]:
    return _of_document(source, ".rst")


def _of_document(source: Sequence[bytes], suffix: str) -> list[Line]:
    """The title that opens a document is nobody's parent, so adding one moves nothing."""
    from truelore.documents.parsers import parser_for

    lines = list(map(Line, source))
    starts = list(accumulate(map(len, lines), initial=0))
    data = b"".join(lines)
    outline = parser_for(suffix).parse(suffix, data.translate(_TO_ASCII).decode(), 0)
    levels = {heading.start: heading.level for heading in outline.headings}
    stack: list[Line] = []
    header, done = None, 0
    for block in outline.blocks:
        at, end = bisect_right(starts, block.start) - 1, bisect_right(starts, block.end - 1)
        first, rest = lines[at], lines[max(at + 1, done) : end]
        if block.kind == "row" and suffix == ".md":
            first.depth, first.parent = ROW, header
        elif at >= done:
            first.depth = BLOCK + block.depth
            if block.kind == "heading" and not block.depth:
                first.depth = levels[block.start]
            elif block.kind != "item" and block.depth:
                first.depth += 1
            while stack and stack[-1].depth >= first.depth:
                stack.pop()
            first.parent = stack[-1] if stack else None
            if block.kind == "item" or (first.depth < BLOCK and (done or first.depth > 1)):
                stack.append(first)
        if block.kind == "header" and suffix == ".md":
            header, rest = first, lines[at + 1 : at + 2]
            first.shape = b"|" * len(_CELL.findall(b"".join(rest)))
        elif block.kind == "code" and suffix == ".md":
            first.shape = CODE if _is_closed(data[block.start : block.end]) else OPEN_FENCE
        for line in rest:
            holds_lines = first.shape or block.kind in ("item", "code")
            line.parent = first if holds_lines else first.parent
        done = max(done, end)
    return lines


def _is_closed(code: bytes) -> bool:
    fence = _FENCE.match(code)
    return not fence or code.partition(b"\n")[2].endswith(fence[0])


def of_yaml(source: Sequence[bytes]) -> list[Line]:
    lines, keys = list(map(Line, source)), list[Line]()
    for line in lines:
        if words := line.lstrip():
            indent = len(line) - len(words)
            line.depth = BLOCK + indent + (1 if words.startswith(b"- ") else 0)
        if words and not words.startswith(b"#"):
            while keys and keys[-1].depth >= line.depth:
                keys.pop()
            line.parent = keys[-1] if keys else None
            if words.rstrip().endswith(b":"):
                keys.append(line)
    return lines


def of_json(source: Sequence[bytes]) -> list[Line]:
    """A closing bracket belongs to the line that opened it."""
    lines, opened = list(map(Line, source)), list[Line]()
    for line in lines:
        line.parent = opened[-1] if opened else None
        if opened and line.lstrip().startswith((b"]", b"}")):
            opened.pop()
        if line.rstrip().endswith((b"[", b"{")):
            opened.append(line)
    return lines


def of_toml(source: Sequence[bytes]) -> list[Line]:
    """A table starts at the comments above its header."""
    lines = list(map(Line, source))
    starts_table = False
    for line in reversed(lines):
        starts_table = line.startswith(b"[") or (starts_table and line.startswith(b"#"))
        if starts_table:
            line.depth = 1
    return lines
