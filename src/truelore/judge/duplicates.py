"""Tell whether two statements are duplicates. A different number, name or negation says no."""

import math
import re
from itertools import pairwise

import numpy as np

from truelore.judge.local import weights
from truelore.text import words

LIKELY = 0.6  # From this probability on, a merge is suggested.
NEAR = 0.6  # Below this cosine, no pair reaches LIKELY.

_REASON = re.compile(
    r"[,;:(—–-]? ?\b(?:because|since(?! \d)|so that|otherwise|due to|in order to"
    r"|to (?:avoid|prevent|ensure)|reason:)|, (?:so|as) |[.。] ?(?:the reason|理由|なぜなら)",
    re.IGNORECASE,
)
_LEADING_REASON = re.compile(r"^.{3,}?(?:ため|ので|から)、")
# `words.content` leaves these out, yet each can change a rule's meaning.
_KEY_STOPWORDS = re.compile(
    r"\b(?:or|if|from|can|could|some|any|was|were|he|she|they|you)\b|のみ|だけ|まで|から"
)


def agree(first: str, second: str) -> bool:
    """Say whether the numbers, names and negations of two statements allow a merge."""
    return (
        words.numbers(first) == words.numbers(second)
        and words.negations(first) == words.negations(second)
        and not is_opposed(first, second)
        and _has_names_of(first, second)
        and _has_names_of(second, first)
        and not (_starts_with_new_name(first, second) and _starts_with_new_name(second, first))
    )


def is_opposed(first: str, second: str) -> bool:
    """Say whether their limits point in different directions, as "over" and "under" do."""
    ours, theirs = words.bounds(first), words.bounds(second)
    return bool(ours - theirs and theirs - ours)


def _starts_with_new_name(text: str, other: str) -> bool:
    """A first word has a capital anyway, so one that the other lacks may be a name."""
    opening = words.content(text.partition(" ")[0]) if text[:1].isupper() else ()
    return bool(opening) and opening[0] not in words.content(other)


def _has_names_of(text: str, other: str) -> bool:
    normal = words.normal(text)
    return all(
        re.search(rf"(?<![a-z0-9_]){re.escape(words.normal(name))}(?![a-z0-9_+#])", normal)
        for name in words.names(other)
    )


def is_same(first: str, second: str) -> bool:
    """Say whether one can replace the other without review."""
    if words.normal(first) == words.normal(second):
        return True
    ours, theirs = words.content(first), words.content(second)
    if not ours or set(ours) != set(theirs) or not agree(first, second):
        return False
    stopwords = [sorted(_KEY_STOPWORDS.findall(words.normal(text))) for text in (first, second)]
    return stopwords[0] == stopwords[1] and _is_rotation(ours, theirs)


def _is_rotation(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    """A clause may move to the other end, but "A over B" is not "B over A"."""
    lost = set(pairwise(ours)) - set(pairwise(theirs))
    return len(lost) <= (1 if len(ours) > 4 else 0)


def claim_of(text: str) -> str:
    """Return the statement without the reason that it gives."""
    reason = _REASON.search(text, 1)
    return text[: reason.start()] if reason else _LEADING_REASON.sub("", text)


def refines(new: str, old: str) -> bool:
    """Say whether `new` says all that `old` does, and adds a reason or a remark."""
    claim = claim_of(new)
    if claim != new and claim_of(old) == old and is_same(claim, old):
        return True
    return bool(re.match(r"[,;:.、。]| [(—–-]", addition(new, old)))


def addition(new: str, old: str) -> str:
    """Return what `new` goes on to say after all of `old`. Without a comma, it may narrow it."""
    longer, shorter = words.normal(new), words.normal(old)
    goes_on = longer.startswith(shorter) and len(words.content(old)) > 2
    return longer[len(shorter) :] if goes_on and agree(claim_of(new), claim_of(old)) else ""


def features(first: str, second: str, cosine: float) -> list[float]:
    ours, theirs = set(words.content(first)), set(words.content(second))
    covered = sorted((words.coverage(first, second), words.coverage(second, first)))
    alone = sorted(min(len(part), 5) / 2 for part in (ours - theirs, theirs - ours))
    sizes = sorted((len(first) + 1, len(second) + 1))
    return [cosine * 5, *covered, *alone, math.log1p(len(ours | theirs)), sizes[0] / sizes[1]]


def likelihood(first: str, second: str, cosine: float) -> float:
    """Return the probability that two English statements are duplicates."""
    if cosine < NEAR or not agree(first, second):
        return 0.0
    row = np.array([features(first, second, cosine)], np.float32)
    return float(weights.probabilities("sameness", row)[0, 1])


def shared_words(first: str, second: str) -> float:
    """Return the share of the longer text's content words that the shorter has too."""
    return min(words.coverage(first, second), words.coverage(second, first))


def overlap(first: str, second: str) -> float:
    """Stand in for `likelihood` where there is no embedding: the share of words in common."""
    shared = shared_words(first, second)
    return shared if shared >= 0.7 and agree(first, second) else 0.0
