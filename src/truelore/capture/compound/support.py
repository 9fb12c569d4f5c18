"""Tell whether the evidence bears out what a judge wrote in its own words."""

import re
from collections.abc import Iterable
from itertools import pairwise

from truelore.judge.embeddings import Embeddings
from truelore.judge.local.patterns import multilingual, postmortem
from truelore.text import sentences, words

# Shares of a statement's words that the evidence must have.
CLOSE, LOOSE = 0.5, 0.4
_IN_EACH_CLAUSE = 0.3
# So many of a cause's own words must be the author's: the diff shows what changed, and never why.
_ANCHORED = 4
_PARAPHRASE = 0.78  # With fewer, this cosine to the author's closest sentences will do.
_COMPARED = 8
_CLAUSE_WORDS = 3
_CLAUSE_END = re.compile(r"[;:] |, (?:and|so|which|but) | (?:because|since|due to|caused by) ")
_HUMP = re.compile(r"(?<=[a-z\d])(?=[A-Z])")
_NAME = re.compile(r"`([^`]+)`|\b(\w*(?:[a-z][A-Z]|[^\W_]_[^\W_])\w*)|(?<=[a-z,] )([A-Z][a-z]+)")
_DIFF_NUMBERS = re.compile(r"(?m)^(?:index .*|@@ [-+\d, ]+@@|(?:\w+ )+mode \d+)")
_NEGATION = re.compile(r"\b(?:not|never|no|always)\b|n't", re.IGNORECASE)


def terms(text: str) -> set[str]:
    """Return the stems of a text. `cacheKey` gives those of "cache key" too."""
    return {*words.content(text), *words.content(_HUMP.sub(" ", text))}


def share(text: str, known: set[str]) -> float:
    wanted = set(words.content(_HUMP.sub(" ", text)))
    return len(wanted & known) / len(wanted) if wanted else 0.0


def _digits(numbers: Iterable[str]) -> set[str]:
    return {run for number in numbers for run in re.findall(r"\d+", number)}


def _stated_digits(text: str) -> set[str]:
    """A word without a unit, as in "three commands", counts what the evidence only lists."""
    return _digits(each for each in words.numbers(text) if not each.isdigit() or each in text)


def is_reversed(text: str, others: Iterable[str]) -> bool:
    """Say whether `text` is one of the other sentences, but for a negation."""
    bare = set(words.content(_NEGATION.sub("", text)))
    alike = [each for each in others if set(words.content(_NEGATION.sub("", each))) == bare]
    return bool(alike) and all(words.negations(each) != words.negations(text) for each in alike)


class Support:
    def __init__(self, accounts: Iterable[str], code: str) -> None:
        """`accounts` are what people wrote. `code` is the diff, and the names of its files."""
        self._account = "\n\n".join(accounts)
        whole = f"{self._account}\n{_DIFF_NUMBERS.sub('', code)}"
        self._terms, self._digits = terms(whole), _digits(words.numbers(whole))
        self._tokens = set(re.findall(r"[^\W_]+", whole.casefold()))
        self._sentences = [each.text for each in sentences.of_text(self._account)]
        asserted = " ".join(self._account.split())
        for doubted in filter(postmortem.is_doubted, self._sentences):
            asserted = asserted.replace(doubted, "")
        self._asserted = terms(asserted)

    def share(self, text: str) -> float:
        return (
            1.0
            if not words.content(text) or self._is_translated(text)
            else share(text, self._terms)
        )

    def kept(self, text: str, minimum: float = CLOSE) -> str:
        """Return `text` without the sentences that go beyond the evidence."""
        parts = [each.text for each in sentences.of_text(text)] or [text]
        supported = [part for part in parts if self.holds(part, minimum)]
        return text if supported == parts else " ".join(supported)

    def holds(self, text: str, minimum: float = CLOSE) -> bool:
        if _stated_digits(text) - self._digits or self._unknown_names(text):
            return False
        clauses = [c for c in _CLAUSE_END.split(text) if len(words.content(c)) >= _CLAUSE_WORDS]
        return (
            self.share(text) >= minimum
            and all(self.share(clause) >= _IN_EACH_CLAUSE for clause in clauses)
            and not is_reversed(text, self._sentences)
        )

    def explains(self, cause: str, symptoms: str, title: str, embeddings: Embeddings) -> bool:
        """Say whether someone asserts what `cause` says beyond the trouble that it explains.

        An invented cause borrows the words of the subject, so those count for nothing.
        """
        if self._is_translated(cause):
            return True
        own = set(words.content(_HUMP.sub(" ", cause))) - (terms(symptoms) & self._terms)
        own = own - (terms(title) & self._terms) or own
        asserted = len(own & self._asserted)
        if asserted >= _ANCHORED or 0 < asserted == len(own):
            return True
        if asserted < 2:
            return False
        told = [each for each in self._sentences if not postmortem.is_doubted(each)]
        told = sorted(
            [*told, *map(" ".join, pairwise(told))], key=lambda s: -share(cause, terms(s))
        )
        if cosines := embeddings.cosines(cause, told[:_COMPARED]):
            return max(cosines) >= _PARAPHRASE
        return 2 * asserted >= len(own)

    def _is_translated(self, text: str) -> bool:
        """Words cannot be compared across languages. Names and numbers still can."""
        ours, theirs = map(multilingual.detect_language, (text, self._account[:5000]))
        return ours != theirs

    def _unknown_names(self, text: str) -> set[str]:
        names = (code or name or proper for code, name, proper in _NAME.findall(text))
        return set(re.findall(r"[^\W_]+", " ".join(names).casefold())) - self._tokens
