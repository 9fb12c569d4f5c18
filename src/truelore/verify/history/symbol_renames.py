"""Find what replaced a name inside a file, by comparing the lines around it."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher
from typing import NamedTuple

from truelore.verify.history import file_renames
from truelore.verify.history.history import History

_CONTEXT_LINES = 4
_MAX_OCCURRENCES = 20
_CERTAIN = 0.75


class NewName(NamedTuple):
    name: str
    certain: bool


def substitution(
    history: History, place: str, step: int, old: str, shape: str, is_real: Callable[[str], bool]
) -> NewName | None:
    """Return the name, matching the pattern `shape`, that took the place of `old` at `step`.

    It is certain when the lines around it are unchanged and no other new name fits as well.
    """
    before, after = history.tree(step - 1).text(place), history.tree(step).text(place)
    if not after and (move := file_renames.destination(history, place, step)):
        after = history.tree(step).text(move.path)
    scores = _candidates(before, after, old, shape)
    ranked = sorted(filter(is_real, scores), key=lambda name: -scores[name])
    if not ranked or (len(ranked) > 1 and scores[ranked[0]] == scores[ranked[1]]):
        return None
    convincing = [name for name in ranked if scores[name] >= _CERTAIN]
    if not convincing and SequenceMatcher(None, old.lower(), ranked[0].lower()).ratio() < 0.6:
        return None
    return NewName(ranked[0], certain=len(convincing) == 1)


def _candidates(before: str, after: str, old: str, shape: str) -> dict[str, float]:
    """Score each new name that is where `old` was in an otherwise identical line."""
    whole = re.compile(rf"(?<![\w-]){re.escape(old)}(?![\w-])")
    old_lines, new_lines = _lines(before), _lines(after)
    old_names, name_pattern = set(re.findall(shape, before)), re.compile(shape)
    scores: dict[str, float] = {}
    for index in [n for n, line in enumerate(old_lines) if whole.search(line)][:_MAX_OCCURRENCES]:
        pieces = [whole.split(line) for line in old_lines[index : index + 1 + _CONTEXT_LINES]]
        head = pieces[0][0]
        for position, line in enumerate(new_lines):
            found = name_pattern.match(line, len(head)) if line.startswith(head) else None
            if found and found[0] not in old_names and line == found[0].join(pieces[0]):
                expected = [found[0].join(parts) for parts in pieces[1:]]
                score = _agreement(expected, new_lines[position + 1 : position + len(pieces)])
                scores[found[0]] = max(score, scores.get(found[0], 0.0))
    return scores


def _lines(text: str) -> list[str]:
    return [stripped for line in text.splitlines() if (stripped := line.strip())]


def _agreement(expected: list[str], actual: list[str]) -> float:
    """Score the lines that follow a name. The nearest count most: they are its body."""
    if not expected:
        return 1.0
    same = [want == got for want, got in zip(expected, actual, strict=False)]
    share = same.count(True) / len(expected)
    if same[:2] == [True, True]:
        return max(share, _CERTAIN)
    return share if same[:1] == [True] else min(share, 0.5)
