"""The words of a prompt that may point to a passage, and how telling each is."""

import re
from collections.abc import Iterable
from math import log

from truelore.search import tokenize
from truelore.text import scripts, stopwords
from truelore.text.stemming import stem

_MARKED_WORD = r"(?:[^\W_]|[\u0900-\u109f\u1780-\u17ff])+"  # To `re`, a vowel sign is no letter.
_PRIOR_PASSAGES = 10  # Stand beside the project's, or its one subject would seem a common word.
_CHORE = 0.3
# In a script without spaces, cues overlap, and many straddle two words.
_IDEOGRAPHS, _KANA, _LETTERS, _STRADDLING = 0.6, 0.2, 0.45, 0.5
_LETTERS_TO_A_CUE = 4


def of_text(text: str) -> tokenize.Query:
    if "'" in (text := text.replace("’", "'")):
        text = re.sub(r"'(?:m|d|ll|re|ve)\b", "", text)
    query = tokenize.parse(f"{text} ok")  # With no other word, it would fall back on stop words.
    cues = [term for term in query.terms if not (_is_filler(term) or _is_letters(term))]
    if any(map(_is_letters, query.terms)):  # Two letters of Thai say next to nothing.
        letters = f"[{scripts.THAI_LAO}{scripts.BURMESE}{scripts.KHMER}]+"
        for run in re.findall(letters, "".join(tokenize.indexable(text).split(" "))):
            starts = range(0, max(1, len(run) - _LETTERS_TO_A_CUE + 1), 2)
            cues += [" ".join(run[start : start + _LETTERS_TO_A_CUE]) for start in starts]
    return query._replace(terms=cues)


def _is_filler(word: str) -> bool:
    return word in stopwords.PROMPT or (len(word) == 1 and word.isascii() and word.isalpha())


def _is_letters(cue: str) -> bool:
    return scripts.is_southeast_asian(cue[0])


def weight(cue: str, count: int, total: int) -> float:
    """Return about 1 for a word that one passage has, and next to 0 for one that all have.

    A word that none has weighs against every passage, the more so the more passages there are.
    """
    size = total + _PRIOR_PASSAGES + 1
    rarity = log(size / (count + 0.5)) / log(size / 1.5) if count else 0.8 + 0.07 * log(total)
    if cue[0] < scripts.FIRST_UNSPACED:
        return rarity * (_CHORE if _is_chore(cue) else 1)
    has_kana = any(map(scripts.is_hiragana, cue))
    share = _LETTERS if _is_letters(cue) else _KANA if has_kana else _IDEOGRAPHS
    return rarity * share * (1 if count else _STRADDLING)


def _is_chore(word: str) -> bool:
    forms = (word.removesuffix(ending) for ending in ("s", "es", "d", "ed"))
    return not stopwords.CHORES.isdisjoint(forms)


def stems(text: str) -> str:
    """Return a text or a cue in the form in which one is looked for in the other."""
    words = re.findall(
        _MARKED_WORD if max(text, default="") >= "\u0900" else r"[^\W_]+", text.lower()
    )
    return f" {' '.join(map(stem, words))} "


def held(cues: Iterable[str], stemmed: str) -> set[str]:
    return {cue for cue in cues if stems(cue) in stemmed}
