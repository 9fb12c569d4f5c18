"""Find what replaced a name inside a file, by comparing the lines around it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from truelore.verify.history import History

_CONTEXT_LINES = 4


class Rename(NamedTuple):
    name: str
    certain: bool


def substitution(
    history: History, place: str, step: int, old: str, shape: str, is_real: Callable[[str], bool]
) -> Rename | None:
    """Return the name, matching the pattern `shape`, that took the place of `old` at `step`.

    It is certain when the lines that follow are unchanged and no other new name fits as well.
    """
    from truelore.verify import moves

    before = history.tree(step - 1).text(place)
    after = history.tree(step).text(place)
    if not after and (move := moves.destination(history, place, step)):
        after = history.tree(step).text(move.path)
    whole = re.compile(rf"(?<![\w-]){re.escape(old)}(?![\w-])")
    old_lines, new_lines = ([s for line in text.splitlines() if (s := line.strip())] for text in (before, after))
    old_names = set(re.findall(shape, before))
    scores: dict[str, float] = {}
    for index, line in [entry for entry in enumerate(old_lines) if whole.search(entry[1])][:20]:
        head, tail = whole.split(line, maxsplit=1)
        for position, candidate in enumerate(new_lines):
            found = re.match(shape, candidate[len(head) :]) if candidate.startswith(head) else None
            if found and found[0] not in old_names and candidate == head + found[0] + whole.sub(lambda _: found[0], tail):
                context = [whole.sub(lambda _: found[0], each) for each in old_lines[index + 1 :][:_CONTEXT_LINES]]
                kept = [a == b for a, b in zip(context, new_lines[position + 1 :], strict=False)]
                score = sum(kept) / len(context) if context else 1.0
                score = max(score, 0.75 if kept[:2] == [True, True] else 0) if kept[:1] != [False] else min(score, 0.5)
                scores[found[0]] = max(score, scores.get(found[0], 0))
    ranked = sorted((name for name in scores if is_real(name)), key=lambda name: -scores[name])
    if not ranked or (len(ranked) > 1 and scores[ranked[0]] == scores[ranked[1]]):
        return None
    best = ranked[0]
    if scores[best] < 0.75 and not _resembles(old, best):
        return None
    return Rename(best, scores[best] >= 0.75 and (len(ranked) == 1 or scores[ranked[1]] < 0.75))


def _resembles(old: str, new: str) -> bool:
    from difflib import SequenceMatcher

    return SequenceMatcher(None, old.lower(), new.lower()).ratio() >= 0.6
