"""Comments by which an author tells truelore to leave lines alone."""

import re

from truelore.core.patterns import lazy
from truelore.documents.document import Document

_DIRECTIVE = lazy(r"truelore:?[ -]+(ignore(?:-next-line|-file|-start|-end)?)\b", re.IGNORECASE)
_CODE_COMMENT = lazy(r"(?:#|//) *(truelore.*)")


def silenced_lines(document: Document) -> set[int]:
    if "truelore" not in document.text.lower():
        return set()
    last = len(document.line_starts)
    comments = list(document.outline.comments)
    code_blocks = {}
    for block in document.outline.blocks:
        if block.kind == "code":
            code_blocks[document.line_of(block.start)] = document.line_of(block.end)
            matches = _CODE_COMMENT.finditer(document.text, block.start, block.end)
            comments += [(match.start(), match[1]) for match in matches]
    lines: set[int] = set()
    opened = 0
    for offset, comment in sorted(comments):
        directive = _DIRECTIVE.match(comment)
        if not directive:
            continue
        action, line = directive[1].lower(), document.line_of(offset)
        if action == "ignore-file":
            return set(range(1, last + 1))
        if action == "ignore-start":
            opened = opened or line
        elif action == "ignore-end":
            lines.update(range(opened or line, line + 1))
            opened = 0
        else:
            lines.add(line)
            if action == "ignore-next-line" or _stands_alone(document, line):
                following = (n for n in range(line + 1, last + 1) if document.lines(n, n).strip())
                first = next(following, last)
                lines.update(range(first, code_blocks.get(first, first) + 1))
    return lines.union(range(opened, last + 1) if opened else ())


def _stands_alone(document: Document, line: int) -> bool:
    text = document.lines(line, line).strip()
    return text.startswith(("#", "//", ".. ")) or (
        text.startswith(("<!--", "{/*")) and text.endswith(("-->", "*/}"))
    )
