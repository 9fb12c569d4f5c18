"""Read a question: the terms that an answer must have, and the kind of thing that it asks for."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from truelore.answers import expectations
from truelore.judge import words
from truelore.search.terms import MAX_TERMS

# As if this many unrelated passages stood beside the corpus. In three short documents, a word's
# absence then says little more than its presence in one.
_PRIOR_PASSAGES = 100
_SHORTEST_ROOT = 5
_TOKEN = re.compile(r"[^\W_]+(?:(?:[._/:]|(?<=\d)-|-(?=\d))[^\W_]+)*")
_KATAKANA = r"[\u30a1-\u30fa\u30fc]+"
_UNSPACED = r"[\u0e00-\u0eff\u3005\u3040-\u309f\u3400-\u9fff\uac00-\ud7af]+"
_RUNS = re.compile(f"({_KATAKANA})|({_UNSPACED})")
# They carry the question, and an answer need not repeat them.
_FRAME = frozenset(
    words.content(
        """
        how why whom may might must shall should am not no don doesn isn aren didn won cannot
        please tell explain describe know want need needed like way kind sort thing get got take
        took make made use used using go goes put give happen happens mean means called possible
        able allowed okay ok really exactly roughly usually currently actually still ever else
        someone anyone something anything one own each every all per up out here now many much
        """
    )
)
_UNSPACED_FRAME = re.compile(
    r"[\u3040-\u309f]+|教え|何[時日分秒年月回人個件歳曜]*間?|誰|方法|必要|場合|使[用]?"
    r"|请问|请|为什么|為什麼|什么时候|什么|什麼|怎么样|怎么|怎麼|怎样|如何|多少|多久|多长时间|多长|多大"
    r"|哪[里儿个些一种裡]?|是否|是不是|能不能|有没有|可以|需要|应该|我们|我們|[几幾][个点天次号]?"
    r"|[谁是的了吗嗎呢在有和与被我要]"
)


class Rarity(Protocol):
    """How common words are in what the reader may see."""

    @property
    def passages(self) -> int: ...

    def holding(self, phrase: str) -> int:
        """Return how many passages hold a phrase, written as `search.terms.parse` gives it."""


class Term(NamedTuple):
    word: str
    needles: tuple[str, ...]  # Any of these, in a text's `stems`, is the term.
    weight: float
    is_name: bool = False
    is_known: bool = True  # Some passage has it.

    def is_in(self, stems: str) -> bool:
        return any(needle in stems for needle in self.needles)


class Question(NamedTuple):
    text: str
    terms: list[Term]
    expects: str  # A kind from `expectations`, or nothing.


def stems(text: str) -> str:
    """Return a text in the form in which terms are looked for."""
    spaced = f" {' '.join(words.content(text))} "
    return spaced if text.isascii() else f"{spaced}{words.normal(text).replace(' ', '')}|"


def read(text: str, rarity: Rarity) -> Question:
    kind, rest = expectations.of_question(text)
    found: dict[tuple[str, ...], Term] = {}
    for term in _terms(rest, rarity):
        found.setdefault(term.needles, term)
        if len(found) == MAX_TERMS:
            break
    return Question(text, list(found.values()), kind)


def _weight(count: int, rarity: Rarity) -> float:
    return math.log((rarity.passages + _PRIOR_PASSAGES) / (count + 1))


def _terms(text: str, rarity: Rarity) -> Iterator[Term]:
    named = words.names(text)
    for place, piece in enumerate(_RUNS.split(words.normal(text))):
        if piece and place % 3 == 2:
            for run in filter(None, _UNSPACED_FRAME.split(piece)):
                yield from _unspaced(run, rarity)
        elif piece and place % 3 == 1:
            count = rarity.holding(" ".join(piece))
            yield Term(piece, (piece.rstrip("ー"),), _weight(count, rarity), False, count > 0)
        for word in _TOKEN.findall(piece) if place % 3 == 0 else ():
            parts = words.content(word)
            if parts and not _FRAME.issuperset(parts):
                count = rarity.holding(" ".join(re.findall(r"[^\W_]+", word)))
                is_name = word in named or not word.isalpha()
                yield Term(word, _needles(parts), _weight(count, rarity), is_name, count > 0)


def _needles(parts: tuple[str, ...]) -> tuple[str, ...]:
    stem = " ".join(parts)
    if len(stem) < _SHORTEST_ROOT or not stem.isalpha():
        return (f" {stem} ",)
    # "deploy" is in "deployment", and "approval" in "approve".
    return (f" {stem}", *(f" {stem[:end]} " for end in range(_SHORTEST_ROOT, len(stem))))


def _unspaced(run: str, rarity: Rarity) -> Iterator[Term]:
    """Words are not marked, so each known pair of characters is a term, and so is what is left."""
    counts = {n: rarity.holding(f"{run[n]} {run[n + 1]}") for n in range(len(run) - 1)}
    known = {n for n, count in counts.items() if count}
    for n in sorted(known):
        share = 1 - ((n - 1 in known) + (n + 1 in known)) / 4
        yield Term(run[n : n + 2], (run[n : n + 2],), share * _weight(counts[n], rarity))
    for n, character in enumerate(run):
        if known.isdisjoint((n - 1, n)):
            count = rarity.holding(character) if len(run) == 1 else 0
            yield Term(character, (character,), _weight(count, rarity) / 2, False, count > 0)
