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
    A name that is unlike the old one must have taken its place in most of its lines.
    """
    before, after = history.tree(step - 1).text(place), history.tree(step).text(place)
    if not after and (move := file_renames.destination(history, place, step)):
        after = history.tree(step).text(move.path)
    scores, shares = _candidates(before, after, old, shape)
    likely = [name for name in scores if shares[name] >= 0.5 or _is_like(old, name)]
    ranked = sorted(filter(is_real, likely), key=lambda name: -scores[name])
    if not ranked or (len(ranked) > 1 and scores[ranked[0]] == scores[ranked[1]]):
        return None
    convincing = [name for name in ranked if scores[name] >= _CERTAIN]
    if not convincing and not _is_like(old, ranked[0]):
        return None
    return NewName(ranked[0], certain=len(convincing) == 1)


def _is_like(old: str, new: str) -> bool:
    return SequenceMatcher(None, old.lower(), new.lower()).ratio() >= 0.6


def _candidates(
    before: str, after: str, old: str, shape: str
) -> tuple[dict[str, float], dict[str, float]]:
    """Score each new name that is where `old` was in an otherwise identical line.

    Also return the share of the old name's lines that each one took.
    """
    whole = re.compile(rf"(?<![\w-]){re.escape(old)}(?![\w-])")
    old_lines, new_lines = _lines(before), _lines(after)
    old_names, name_pattern = set(re.findall(shape, before)), re.compile(shape)
    scores: dict[str, float] = {}
    taken: dict[str, set[int]] = {}
    uses = [n for n, line in enumerate(old_lines) if whole.search(line)][:_MAX_OCCURRENCES]
    for index in uses:
        pieces = [whole.split(line) for line in old_lines[index : index + 1 + _CONTEXT_LINES]]
        head = pieces[0][0]
        for position, line in enumerate(new_lines):
            found = name_pattern.match(line, len(head)) if line.startswith(head) else None
            if found and found[0] not in old_names and line == found[0].join(pieces[0]):
                expected = [found[0].join(parts) for parts in pieces[1:]]
                score = _agreement(expected, new_lines[position + 1 : position + len(pieces)])
                scores[found[0]] = max(score, scores.get(found[0], 0.0))
                taken.setdefault(found[0], set()).add(index)
    return scores, {name: len(lines) / len(uses) for name, lines in taken.items()}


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
