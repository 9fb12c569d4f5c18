"""Damage that shows only beside a document's last good version."""

import re
from collections import Counter
from itertools import pairwise

from truelore.refresh import corruption
from truelore.refresh.corruption import WORD, Damage

_SAMPLE = 20_000
_STRICTER = 0.15  # The last version shows how well this document's words can fit a language.
_TRIMMINGS = re.compile(r"\A---\n(?s:.*?)\n---\n|^#{1,6} .*", re.MULTILINE)
_LITTLE_WORDS = frozenset(
    "the a an of to in and or is are was be for with on by that it as at from this you".split()
)
_LOREM = frozenset("lorem ipsum dolor amet consectetur adipiscing elit eiusmod".split())


def find(text: str, previous: str) -> Damage | None:
    if text == previous:
        return None
    why = _cut(text, previous) or _replaced(text[:_SAMPLE], previous[:_SAMPLE])
    return (0, why) if why else None


def _letters(text: str) -> int:
    return sum(map(len, WORD.findall(_TRIMMINGS.sub("", text[:_SAMPLE]))))


def _cut(text: str, previous: str) -> str | None:
    now = _letters(text)
    if now < 150:
        before = _letters(previous)
        if (not now and before >= 15) or (before >= 200 and now * 10 <= before):
            return "it was cut to a stub"
    kept = text.rstrip()
    if len(kept) * 2 < len(previous) and previous.startswith(kept):
        edge = previous[len(kept) - 1 : len(kept) + 2]
        if re.match(r"\w(?:\w| \w)", edge):
            return "it breaks off in the middle of a sentence"
    return None


def _replaced(text: str, previous: str) -> str | None:
    now, before = (WORD.findall(each.lower()) for each in (text, previous))
    pairs = set(pairwise(now))
    if len(pairs & set(pairwise(before))) * 3 > len(pairs) > 0 and len(now) > 3:
        return None  # An edit.
    known = set(before)
    if _is_rearranged(text, previous):
        return "its letters or words were shuffled"
    fresh = [word for word in now if word not in known]
    is_nonsense = len(fresh) * 2 > len(now) and corruption.garbled(" ".join(fresh), _STRICTER)
    if is_nonsense and not corruption.garbled(previous, _STRICTER):
        return "its words were replaced by ones of no language"
    if len(_LOREM & set(now)) >= 4 and not _LOREM & known:
        return "it was replaced by filler"
    if len(now) >= 20 and _is_english_prose(before) and _is_word_salad(text, now):
        return "its words no longer make sentences"
    return None


def _is_rearranged(text: str, previous: str) -> bool:
    """Say whether the same pieces stand in another order. Whole lines may: that is sorting."""
    lines = set(previous.lower().splitlines())
    moved = sum(len(line) for line in text.lower().splitlines() if line in lines)
    if moved * 2 > len(text):
        return False
    for piece in (r"\w+", r"\w"):  # Letters too, as some scripts put no spaces between words.
        now, before = (re.findall(piece, each.lower()) for each in (text, previous))
        shared = (Counter(now) & Counter(before)).total()
        if len(now) >= 12 and shared >= 0.97 * max(len(now), len(before)):
            runs, old = (set(zip(each, each[1:], each[2:], strict=False)) for each in (now, before))
            is_table = (
                piece != r"\w" and text.count("|") * 8 > len(now) and previous.count("\n") > 2
            )
            return len(runs & old) < 0.25 * len(runs) and not (is_table and _has_rows(text))
    return False


def _has_rows(text: str) -> bool:
    return bool(re.search(r"(?m)^\|?[ :]*---", text))


def _is_english_prose(words: list[str]) -> bool:
    return sum(word in _LITTLE_WORDS for word in words) >= 0.15 * len(words) > 0


def _is_word_salad(text: str, words: list[str]) -> bool:
    after_article = [second for first, second in pairwise(words) if first == "the"]
    slips = sum(word in _LITTLE_WORDS for word in after_article)
    if slips >= 3 and slips * 8 > len(after_article):
        return True
    # Every language has short words that recur. Words drawn from a list have none.
    running = " ".join(line for line in corruption.prose(text).splitlines() if line.count(" ") > 7)
    drawn = WORD.findall(running.lower())
    short = sum(word in _LITTLE_WORDS or len(word) < 3 for word in drawn)
    is_unbroken = running.isascii() and running.count(",") * 20 < len(drawn)
    return is_unbroken and len(drawn) >= max(30, len(words) / 2) and short * 40 < len(drawn)
