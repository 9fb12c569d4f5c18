"""Make text from a note or a commit safe to put in another Markdown file."""

import re

_RELATIVE_LINK = re.compile(r"`[^`]*`|!?\[([^\[\]]{0,300})\]\((?!https?://)[^()]{0,500}\)")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # As pasted from a terminal.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inline(text: str) -> str:
    """Return one line with no HTML comments, control characters or relative links."""
    text = _RELATIVE_LINK.sub(lambda match: match[0] if match[1] is None else match[1], text)
    text = _COLOUR.sub("", text)
    return " ".join(_UNSAFE.sub(" ", text).split()).replace("<!--", "&lt;!--")


def paragraph(text: str) -> str:
    """Return text that cannot start a heading, a fence, a rule or an HTML block."""
    return re.sub(r"^(?=#|```|~~~|<|[-=*_]{3})", r"\\", inline(text))


def without_imports(text: str) -> str:
    """In CLAUDE.md, `@path` outside backticks pulls that file into every conversation."""
    return re.sub(r"`[^`]*`|(?<!\w)(@[^\s`]+)", lambda m: f"`{m[1]}`" if m[1] else m[0], text)
