"""Read a question: the terms that an answer must have, and the kind of thing that it asks for."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import NamedTuple, Protocol

from truelore.judge.local.patterns import multilingual
from truelore.retrieval.ask import answer_types, synonyms
from truelore.search.tokenize import MAX_TERMS
from truelore.text import words
from truelore.text.scripts import HAN, HANGUL, HIRAGANA, ITERATION_MARK, THAI_LAO

# As if this many unrelated passages stood beside the corpus. In three short documents, a word's
# absence then says little more than its presence in one.
_PRIOR_PASSAGES = 100
_MANY_PASSAGES = 10_000
_LIGHT = 0.4
_LONGEST_PHRASE = 12
_COMMON = math.log(10)  # A name in one passage of ten is the corpus's own, and goes without saying.
_TOKEN = re.compile(r"[^\W_]+(?:(?:[._/:]|(?<=\d)-|-(?=\d))[^\W_]+)*")
_CATEGORY = re.compile(
    r"\b(?:what|which) (?:\w+ ){0,2}?(?!(?:is|are|was|were|do|does|did)\b)(\w+) "
    r"(?:is|are|was|were|do|does|did|has|have|can|should|must|will)\b"
)
_KATAKANA = r"[\u30a1-\u30fa\u30fc]+"
_UNSPACED = f"[{THAI_LAO}{ITERATION_MARK}{HIRAGANA}{HAN}{HANGUL}]+"
_RUNS = re.compile(f"({_KATAKANA})|({_UNSPACED})")
_UNSPACED_FRAME = re.compile(
    f"[{HIRAGANA}]+|教(?=え)|何|誰|方法|必要|場合|使用|使(?=[いうっ])|行(?=[いうっわ])|呼(?=[ばぶ])"
    r"|请问|什么|什麼|怎么样|怎么|怎麼|怎样|如何|多少|多大|哪一?[里儿个些种位裡]?|是否|是不是|能不能"
    r"|有没有|可以|需要|应该|我们|我們|[几幾]个?|[谁是的了吗嗎呢在和与被我由做]"
)


class Rarity(Protocol):
    """How common words are in what the reader may see."""

    @property
    def passages(self) -> int: ...

    def holding(self, phrase: str) -> int:
        """Return how many passages hold a phrase, written as `search.terms.parse` gives it."""


class Term(NamedTuple):
    word: str
    needles: tuple[str, ...]
    weight: float
    is_known: bool  # Some passage has it.
    is_name: bool = False  # Then no answer can do without it.

    def is_in(self, stems: str) -> bool:
        return any(map(stems.__contains__, self.needles))


class Question(NamedTuple):
    text: str
    terms: list[Term]
    expects: str  # A kind from `expectations`, or nothing.
    category: str  # As "format" in "what format is it in?", for which the answer may give a name.
    trust: float  # In the search's scores, which rest on statistics that a few passages lack.


def read(text: str, rarity: Rarity) -> Question:
    text = " ".join(text.encode(errors="replace").decode().split())
    kind, rest = answer_types.of_question(text)
    found = {term.needles: term for term in islice(_terms(rest, rarity), MAX_TERMS)}
    terms = [_with_versions(term, found.values()) for term in found.values()]
    category = None if kind else _CATEGORY.search(text.lower())
    trust = min(1, math.log(rarity.passages + 1, _MANY_PASSAGES))
    return Question(text, terms, kind, category[1] if category else "", trust)


def _with_versions(term: Term, others: Iterable[Term]) -> Term:
    """ "Go 1.23" gives the version of Go, without that word."""
    if term.word != "version":
        return term
    named = (f"{each.needles[0]}{v}{n}" for each in others for v in ("", "v") for n in range(10))
    return term._replace(needles=(*term.needles, *named))


def _terms(text: str, rarity: Rarity) -> Iterator[Term]:
    # Capitals mark no names in a title, nor in German.
    is_marked = re.search(r"\b[a-z]", text) and multilingual.of(text) == "en"
    named = words.names(text) if is_marked or words.is_unspaced(text) else ()
    for place, piece in enumerate(_RUNS.split(words.normal(text))):
        if place % 3 == 0:
            for word in _TOKEN.findall(piece):
                is_name = word in named or not word.isalpha()
                if words.content(word) and (is_name or not synonyms.is_frame(word)):
                    term = _term(word, " ".join(re.findall(r"[^\W_]+", word)), rarity)
                    yield _respelt(term._replace(is_name=is_name and term.weight > _COMMON), rarity)
        elif piece and place % 3 == 1:
            yield _term(piece, " ".join(piece), rarity)
        elif piece:
            for run in filter(None, _UNSPACED_FRAME.split(piece)):
                yield from _unspaced(run, rarity)


def _term(word: str, phrase: str, rarity: Rarity) -> Term:
    count = rarity.holding(" ".join(phrase.split()[:_LONGEST_PHRASE]))
    weight = math.log((rarity.passages + _PRIOR_PASSAGES) / (count + 1))
    weight *= _LIGHT if word.isascii() and synonyms.is_light(word) else 1
    return Term(word, synonyms.needles(word), weight, count > 0)


def _respelt(term: Term, rarity: Rarity) -> Term:
    """Take an unknown word for a known one that has two letters swapped, or one fewer."""
    word = term.word
    if term.is_known or term.is_name or not 5 < len(word) < 20:
        return term
    inner = range(1, len(word) - 1)
    swapped = (word[:n] + word[n + 1] + word[n] + word[n + 2 :] for n in inner)
    undoubled = (word[:n] + word[n + 1 :] for n in inner if word[n] == word[n + 1])
    known = next((each for each in (*swapped, *undoubled) if rarity.holding(each)), None)
    return _term(known, known, rarity) if known else term


def _unspaced(run: str, rarity: Rarity) -> Iterator[Term]:
    """Words are not marked, so each known pair of characters is a term, and so is what is left."""
    pairs = [_term(run[n : n + 2], " ".join(run[n : n + 2]), rarity) for n in range(len(run) - 1)]
    known = {n for n, pair in enumerate(pairs) if pair.is_known or len(pair.needles) > 1}
    for n in sorted(known):
        share = 1 - ((n - 1 in known) + (n + 1 in known)) / 4
        yield pairs[n]._replace(weight=pairs[n].weight * share)
    for is_left, places in groupby(range(len(run)), lambda n: known.isdisjoint((n - 1, n))):
        if is_left:
            left = "".join(run[n] for n in places)
            weight = sum(_term(each, each, rarity).weight for each in left) / 2
            yield _term(left, " ".join(left), rarity)._replace(weight=weight)
