"""The terms of a prompt that may point to a passage, and the weight of each."""

import re
from collections.abc import Iterable
from math import log

from truelore.search import tokenize
from truelore.text import stopwords, writing_systems
from truelore.text.stemming import stem

# To `re`, a vowel sign is no letter.
_WORD_WITH_VOWEL_SIGNS = r"(?:[^\W_]|[\u0900-\u109f\u1780-\u17ff])+"
_PRIOR_PASSAGES = 10  # Added to a project's, or its one subject would seem a common word.
_CHORE_WEIGHT = 0.3
# In a script without spaces, terms overlap, and many straddle two words.
_IDEOGRAPH_WEIGHT, _KANA_WEIGHT, _NGRAM_WEIGHT, _UNKNOWN_WEIGHT = 0.6, 0.2, 0.45, 0.5
_NGRAM_LENGTH = 4


def of_text(text: str) -> tokenize.Query:
    if "'" in (text := text.replace("’", "'")):
        text = re.sub(r"'(?:m|d|ll|re|ve)\b", "", text)
    query = tokenize.parse(f"{text} ok")  # With no other word, it would fall back on stop words.
    terms = [term for term in query.terms if not (_is_filler(term) or _is_ngram(term))]
    if any(map(_is_ngram, query.terms)):  # Two letters of Thai say next to nothing.
        letters = f"[{writing_systems.THAI_LAO}{writing_systems.BURMESE}{writing_systems.KHMER}]+"
        for run in re.findall(letters, tokenize.indexable(text).replace(" ", "")):
            starts = range(0, max(1, len(run) - _NGRAM_LENGTH + 1), 2)
            terms += [" ".join(run[start : start + _NGRAM_LENGTH]) for start in starts]
    return query._replace(terms=terms)


def _is_filler(word: str) -> bool:
    return word in stopwords.PROMPT or (len(word) == 1 and word.isascii() and word.isalpha())


def _is_ngram(term: str) -> bool:
    return writing_systems.is_southeast_asian(term[0])


def weight(term: str, count: int, total: int) -> float:
    """Return about 1 for a term that one passage has, and next to 0 for one that all have.

    A term that none has weighs against every passage, the more so the more passages there are.
    """
    size = total + _PRIOR_PASSAGES + 1
    rarity = log(size / (count + 0.5)) / log(size / 1.5) if count else 0.8 + 0.07 * log(total)
    if term[0] < writing_systems.FIRST_UNSPACED:
        forms = (term.removesuffix(ending) for ending in ("s", "es", "d", "ed"))
        return rarity if stopwords.CHORES.isdisjoint(forms) else rarity * _CHORE_WEIGHT
    if _is_ngram(term):
        rarity *= _NGRAM_WEIGHT
    else:
        rarity *= _KANA_WEIGHT if any(map(writing_systems.is_hiragana, term)) else _IDEOGRAPH_WEIGHT
    return rarity if count else rarity * _UNKNOWN_WEIGHT


def stems(text: str) -> str:
    """Return a text or a term in the form in which one is looked for in the other."""
    word = _WORD_WITH_VOWEL_SIGNS if max(text, default="") >= "\u0900" else r"[^\W_]+"
    return f" {' '.join(map(stem, re.findall(word, text.lower())))} "


def found_in(terms: Iterable[str], stemmed: str) -> set[str]:
    return {term for term in terms if stems(term) in stemmed}
