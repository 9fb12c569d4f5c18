"""Text that a tool put into a note or a conversation, which must never be learned from it."""

import re
from collections.abc import Iterator

CONTEXT_TAG = "truelore-context"

# Patterns are compiled only when a text may hold one: a hook has no time to spare.
_OPENING = (
    rf"<({CONTEXT_TAG}|system-reminder|hook_prompt|hook_context|INSTRUCTIONS|environment_context)"
    rf"\b[^<>\n]*>|<!-- *([\w-]+):start *-->|\[{CONTEXT_TAG}\](?!`)"
)
# A hit of `truelore search`, pasted with its indented lines.
_HIT = (
    r"(?m)^[> ]*\S+:\d+(?:-\d+ of \d+)? \[(?:references resolve|broken|changed|unresolved|elsewhere"
    r"|unchecked)\].*(?:\n>? {2}.*)*"
)


def framed(text: str) -> str:
    """Mark what truelore tells an agent. Gemini escapes angle brackets, so these are square."""
    inside = text.replace(f"{CONTEXT_TAG}]", f"{CONTEXT_TAG} ]")  # No document ends the frame.
    return f"[{CONTEXT_TAG}]\n{inside}\n[/{CONTEXT_TAG}]"


def spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each injected part starts and ends. One never closed runs to the end."""
    position, may_open = 0, "<" in text or CONTEXT_TAG in text
    while may_open and (opening := re.compile(_OPENING).search(text, position)):
        closing = f"</{opening[1]}>" if opening[1] else f"<!-- *{opening[2]}:end *-->"
        closing = closing if opening.lastindex else rf"\[/{CONTEXT_TAG}\]"
        found = re.compile(closing).search(text, opening.end())
        position = found.end() if found else len(text)
        yield opening.start(), position
    if " [" in text:
        yield from (hit.span() for hit in re.finditer(_HIT, text))


def blanked(text: str) -> str:
    """Return `text` with spaces for its injected parts, so that all else keeps its place."""
    pieces, position = [], 0
    for start, end in sorted(spans(text)):
        start = max(start, position)
        pieces += [text[position:start], re.sub(r"[^\r\n]", " ", text[start:end])]
        position = max(position, end)
    return "".join(pieces) + text[position:]
