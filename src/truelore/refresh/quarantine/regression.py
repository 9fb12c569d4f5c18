"""Find corruption that shows only when a document is compared with its last good version."""

import re
from collections import Counter
from itertools import pairwise

from truelore.documents import frontmatter
from truelore.refresh.quarantine import garbled_text
from truelore.refresh.quarantine.garbled_text import WORD, Damage
from truelore.text import stopwords

_SAMPLE = 20_000
# The spelling test can be this much stricter, since the last good version must pass it too.
_EXTRA_MARGIN = 0.1
_HEADING = re.compile(r"^#{1,6} .{0,150}$", re.MULTILINE)
_LOREM = frozenset("lorem ipsum dolor amet consectetur adipiscing elit eiusmod".split())


def find(text: str, previous: str) -> Damage | None:
    if text == previous:
        return None
    why = _truncated(text, previous) or _replaced(text[:_SAMPLE], previous[:_SAMPLE])
    return (0, why) if why else None


def _letters(text: str) -> int:
    """Count the letters near the start, outside front matter and headings."""
    block = frontmatter.locate(text[:_SAMPLE])
    body = text[block.body_start if block else 0 : _SAMPLE]
    return sum(map(len, WORD.findall(_HEADING.sub("", body))))


def _truncated(text: str, previous: str) -> str | None:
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
    if _is_substitution(now, before):
        return "its letters were replaced, word for word"
    known, kept = set(before), set(now)
    added = [word for word in now if word not in known]
    lost = sum(word not in kept for word in before)
    if len(added) * 4 > len(now) and lost * 5 > len(before):
        is_nonsense = garbled_text.misspelled(text, _EXTRA_MARGIN)
        if is_nonsense and not garbled_text.misspelled(previous, _EXTRA_MARGIN):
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


def _is_substitution(now: list[str], before: list[str]) -> bool:
    """No rewrite, in any language, changes most words and keeps the length of every one."""
    lengths = list(map(len, now))
    if len(now) < 6 or lengths != list(map(len, before)) or len(set(lengths)) < 3:
        return False
    return sum(new != old for new, old in zip(now, before, strict=True)) * 2 > len(now)


def _is_rearranged(text: str, previous: str) -> bool:
    """Say whether the same words or letters were reordered. Sorting whole lines is allowed."""
    lines = set(previous.lower().splitlines())
    moved = sum(len(line) for line in text.lower().splitlines() if line in lines)
    if moved * 2 > len(text):
        return False
    for piece in (r"\w+", r"\w"):  # Letters too, as some scripts put no spaces between words.
        now, before = (re.findall(piece, each.lower()) for each in (text, previous))
        shared = (Counter(now) & Counter(before)).total()
        if len(now) >= 12 and shared >= 0.97 * max(len(now), len(before)):
            runs, old = (set(zip(each, each[1:], each[2:], strict=False)) for each in (now, before))
            has_cells = text.count("|") * 8 > len(now) and previous.count("\n") > 2
            is_table = piece != r"\w" and has_cells and re.search(r"(?m)^\|?[ :]*---", text)
            return len(runs & old) < 0.25 * len(runs) and not is_table
    return False


def _is_word_salad(text: str) -> bool:
    after_article = re.findall(r"\bthe (?=([a-z]+)\b)", text)
    misplaced = sum(word in stopwords.COMMON for word in after_article)
    if misplaced >= 3 and misplaced * 8 > len(after_article):
        return True
    # Sentences need stop words, and random words from a dictionary include almost none.
    lines = garbled_text.prose(text).splitlines()
    prose = " ".join(line for line in lines if line.count(" ") > 7)
    words = WORD.findall(prose.lower())
    if len(words) < 20 or len(prose) * 2 <= len(text):
        return False
    stop_words = sum(word in stopwords.COMMON or len(word) < 3 for word in words)
    is_list = prose.count(",") * 20 >= len(words)
    return prose.isascii() and not is_list and stop_words * 40 < len(words)
