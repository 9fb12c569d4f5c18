"""Text that a tool put into a note or a conversation, which must never be learned from it."""

import re
from collections.abc import Iterator

CONTEXT_TAG = "truelore-context"  # Whatever truelore tells an agent stands inside this element.

_OPENING = re.compile(
    rf"<({CONTEXT_TAG}|system-reminder|hook_prompt|INSTRUCTIONS|environment_context)\b[^<>\n]*>"
    r"|<!-- *([\w-]+):start *-->"
)
# A hit of `truelore search`, pasted with its indented lines.
_HIT = re.compile(
    r"(?m)^[> ]*\S+:\d+(?:-\d+ of \d+)? \[(?:references resolve|broken|changed|unresolved|elsewhere"
    r"|unchecked)\].*(?:\n>? {2}.*)*"
)


def spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each injected part starts and ends. One never closed runs to the end."""
    position = 0
    while opening := _OPENING.search(text, position):
        closing = f"</{opening[1]}>" if opening[1] else f"<!-- *{opening[2]}:end *-->"
        found = re.compile(closing).search(text, opening.end())
        position = found.end() if found else len(text)
        yield opening.start(), position
    if " [" in text:
        yield from (hit.span() for hit in _HIT.finditer(text))


def blanked(text: str) -> str:
    """Return `text` with spaces for its injected parts, so that all else keeps its place."""
    pieces, position = [], 0
    for start, end in sorted(spans(text)):
        start = max(start, position)
        pieces += [text[position:start], re.sub(r"[^\r\n]", " ", text[start:end])]
        position = max(position, end)
    return "".join(pieces) + text[position:]
