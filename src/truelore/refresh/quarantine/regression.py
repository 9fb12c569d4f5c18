"""Damage that shows only beside a document's last good version."""

import re
from collections import Counter
from itertools import pairwise

from truelore.refresh.quarantine import garbled_text
from truelore.refresh.quarantine.garbled_text import WORD, Damage

_SAMPLE = 20_000
_STRICTER = 0.1  # The last version shows how well this document's words can fit a language.
_TRIMMINGS = re.compile(r"\A---\n(?s:.*?)\n---\n|^#{1,6} .{0,150}$", re.MULTILINE)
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
    if _has_the_same_shape(now, before):
        return "its letters were replaced, word for word"
    known, kept = set(before), set(now)
    fresh = [word for word in now if word not in known]
    lost = sum(word not in kept for word in before)
    if len(fresh) * 4 > len(now) and lost * 5 > len(before):
        is_nonsense = garbled_text.garbled(text, _STRICTER)
        if is_nonsense and not garbled_text.garbled(previous, _STRICTER):
            return "its words were replaced by ones of no language"
    pairs = set(pairwise(now))
    if len(pairs & set(pairwise(before))) * 2 > len(pairs) and len(now) > 3:
        return None  # An edit.
    if _is_rearranged(text, previous):
        return "its letters or words were shuffled"
    if len(_LOREM & set(now)) >= 4 and not _LOREM & known:
        return "it was replaced by filler"
    if _is_word_salad(text) and not _is_word_salad(previous):
        return "its words no longer make sentences"
    return None


def _has_the_same_shape(now: list[str], before: list[str]) -> bool:
    """No rewrite, in any language, changes most words and keeps the length of every one."""
    lengths = list(map(len, now))
    if len(now) < 6 or lengths != list(map(len, before)) or len(set(lengths)) < 3:
        return False
    return sum(map(str.__ne__, now, before)) * 2 > len(now)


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


def _is_word_salad(text: str) -> bool:
    after_article = re.findall(r"\bthe (?=([a-z]+)\b)", text)
    slips = sum(word in _LITTLE_WORDS for word in after_article)
    if slips >= 3 and slips * 8 > len(after_article):
        return True
    # Sentences need little words, and words drawn from a dictionary have next to none.
    running = " ".join(
        line for line in garbled_text.prose(text).splitlines() if line.count(" ") > 7
    )
    drawn = WORD.findall(running.lower())
    little = sum(word in _LITTLE_WORDS or len(word) < 3 for word in drawn)
    is_unbroken = running.isascii() and running.count(",") * 20 < len(drawn)
    return is_unbroken and len(running) * 2 > len(text) and little * 40 < len(drawn) >= 20
