"""A side-by-side diff of two versions of a file."""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from truelore.core.encoding import decode_loosely

_CONTEXT = 2
_MAX_WORDS = 400  # Matching words takes quadratic time.
_MIN_SIMILARITY = 0.5
_WORD = re.compile(r"\w+|\s+|.")


class NumberedLine(NamedTuple):
    number: int
    text: str


class DiffRow(NamedTuple):
    old: NumberedLine | None
    new: NumberedLine | None
    is_changed: bool


def hunks(
    before: bytes | None, after: bytes | None, redact: Callable[[str], str]
) -> Iterator[list[DiffRow]]:
    """Yield each run of changed lines, with context. `redact` must keep line numbers."""
    texts = [decode_loosely(data or b"") for data in (before, after)]
    shown = [_lines(redact(text)) for text in texts]
    old, new = ([NumberedLine(*each) for each in enumerate(lines, 1)] for lines in shown)
    # Compare before redaction: replacing one secret with another is still a change.
    matcher = SequenceMatcher(None, _lines(texts[0]), _lines(texts[1]))
    for group in matcher.get_grouped_opcodes(_CONTEXT):
        yield [
            DiffRow(*pair, tag != "equal")
            for tag, old_start, old_end, new_start, new_end in group
            for pair in zip_longest(old[old_start:old_end], new[new_start:new_end])
        ]


def _lines(text: str) -> list[str]:
    return [line.rstrip("\r") for line in text.removesuffix("\n").split("\n")] if text else []


def word_diff(text: str, other: str) -> list[tuple[str, bool]]:
    """Split a line into pieces, flagging those that differ from `other` if the two are similar."""
    ours, theirs = _WORD.findall(text), _WORD.findall(other)
    if max(len(ours), len(theirs)) > _MAX_WORDS:
        return [(text, False)]
    matcher = SequenceMatcher(None, ours, theirs, autojunk=False)
    found = [("".join(ours[a:b]), tag != "equal") for tag, a, b, _, _ in matcher.get_opcodes()]
    shared = sum(len(piece.strip()) for piece, differs in found if not differs)
    if shared < _MIN_SIMILARITY * min(len(text), len(other)):
        return [(text, False)]
    return [(piece, differs) for piece, differs in found if piece]
