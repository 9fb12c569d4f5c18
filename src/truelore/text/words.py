"""The words of a statement, as far as they matter for comparing it with another."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

from truelore.text import stopwords
from truelore.text.stemming import stem
from truelore.text.writing_systems import HIRAGANA, UNSPACED

NUMBER_WORDS = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty
    """.split()
_AMOUNTS = re.compile(
    r"\b(?:thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand|[mb]illion|half|twice"
    r"|once|double|triple|first|second|third|fourth|fifth|hourly|daily|nightly|weekly|monthly"
    r"|quarterly|yearly|annually|(?:mon|tues|wednes|thurs|fri|satur|sun)day)(?=s?\b)"
    r"|[〇一二三四五六七八九十百千万億半]|[月火水木金土日]曜|毎[時日週月年]"
)
_NUMBER = re.compile(
    r"([$€£¥<>≤≥]|(?<!\w)-)? ?(\d+(?:[.:,]\d+)*)(?:[ -]?(?:business |working |calendar )?"
    r"(%|[kmgt]i?b\b|ms\b|[kms]\b|[ap]m\b|sec|min|hour|day|week|month|year|[秒分時日週月年円]))?"
)
_NEGATION = re.compile(
    r"\b(?:not|no|never|none|nor|neither|nobody|nothing|without|cannot|avoid\w*|forbid\w*"
    r"|ban(?:ned|s)?|prohibit\w*|disallow\w*|disabl\w+|nicht|kein\w*|nie|niemals|pas|jamais|nunca"
    r"|não)\b|n['’]t\b|ない|ません|禁止|不可|不要|せず|不得|不能|不允许|않|금지"
)
_BOUNDS = {
    "above": r"\b(?:over|above|(?<!no )more than|at least|exceed\w*|minimum(?: of)?) \W?\d|以上"
    r"|を超え",
    "below": r"\b(?:under|below|(?:less|fewer|no more) than|at most|up to|maximum(?: of)?) \W?\d"
    r"|以下|未満",
    "before": r"\b(?:before|prior to)\b|前に",
    "after": r"\bafter\b|後に",
}
# Japanese says "must" with a double negative.
OBLIGATION = re.compile("なければ(?:なら|いけ)ない|なければなりません|ないといけない")


def plain(text: str) -> str:
    """Return the text without emphasis, backticks or the targets of links."""
    if "](" in text:
        text = re.sub(r"!?\[([^\[\]]{0,300})\]\([^()\s]{0,500}\)", r"\1", text)
    text = re.sub(r"(?<!\w)_|_(?!\w)", "", text) if "_" in text else text
    return text.replace("`", "").replace("*", "").replace("’", "'")


def normal(text: str) -> str:
    """Return a form that is the same whatever the wrapping, emphasis, case and full stop."""
    text = unicodedata.normalize("NFKC", plain(text)).casefold()
    return " ".join(text.split()).strip(" .。!-")


def is_unspaced(text: str) -> bool:
    return not text.isascii() and bool(re.search(f"[{UNSPACED}]{{2}}", text))


@lru_cache(maxsize=16_384)
def content(text: str) -> tuple[str, ...]:
    """Return the stems that carry meaning, in order; in unspaced scripts, pairs of characters."""
    if text.isascii() and text.isalnum():  # One word, as is often asked for.
        return () if (word := text.lower()) in stopwords.STATEMENT else (stem(word),)
    found: list[str] = []
    for run, word in re.findall(rf"([{UNSPACED}]+)|([^\W_{UNSPACED}]+)", normal(text)):
        for part in re.findall(f"[^{HIRAGANA}]+", run):  # Hiragana is mostly grammar.
            found += ["".join(pair) for pair in pairwise(part)] or [part]
        if word and word not in stopwords.STATEMENT:
            found.append(stem(word))
    return tuple(found)


def coverage(part: str, whole: str) -> float:
    """Return the share of `part`'s content that `whole` has too."""
    wanted = set(content(part))
    return len(wanted.intersection(content(whole))) / len(wanted) if wanted else 0.0


def overlap(first: str, second: str) -> float:
    """Return the share of the shorter text's content that the longer has too."""
    return max(coverage(first, second), coverage(second, first))


@lru_cache(maxsize=16_384)
def numbers(text: str) -> frozenset[str]:
    """Return each quantity with its sign and unit, whether in digits or words."""
    text = re.sub(
        rf"\b(?:{'|'.join(NUMBER_WORDS)})\b",
        lambda word: str(NUMBER_WORDS.index(word[0])),
        re.sub(r"(?<=\d),(?=\d{3})", "", normal(text)),
    )
    return frozenset([*map("".join, _NUMBER.findall(text)), *_AMOUNTS.findall(text)])


@lru_cache(maxsize=16_384)
def names(text: str) -> frozenset[str]:
    """Return, in lower case, what is written as code or as a proper name."""
    found = re.findall(r"`([^`]+)`|([ァ-ヶー]{3,})", text)
    spelt = {code or katakana for code, katakana in found}
    text = plain(text)
    for word in re.finditer(r"[A-Za-z][A-Za-z0-9]*(?:[_./][A-Za-z0-9]+)*[+#]*", text):
        is_first = not text[: word.start()].strip(" \"'(") or text.endswith(". ", 0, word.start())
        letters = word[0][1:] if is_first else word[0]  # A sentence's capital makes no name.
        is_name = not letters.islower() or not word[0].isalpha() or is_unspaced(text)
        if is_name and word[0] not in ("I", "A"):
            spelt.add(word[0])
    return frozenset(name.casefold() for name in spelt)


@lru_cache(maxsize=16_384)
def bounds(text: str) -> frozenset[str]:
    """Return the ways in which a statement is bounded: "over $5" is not "under $5"."""
    return frozenset(name for name, pattern in _BOUNDS.items() if re.search(pattern, normal(text)))


def negations(text: str) -> int:
    return len(_NEGATION.findall(OBLIGATION.sub("", normal(text))))
