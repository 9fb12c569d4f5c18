"""Find what a new statement repeats or refines, among the statements already known."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from truelore.judge import duplicates
from truelore.judge.embeddings import Embeddings
from truelore.judge.local.patterns import multilingual
from truelore.text import words


class Relation(Enum):
    SAME = auto()  # It adds nothing.
    REFINES = auto()
    LIKELY = auto()  # A person should look.
    DIFFERS = auto()  # Much the same words, with another number, name or negation.


class Known(NamedTuple):
    text: str
    place: str  # Where it is, for the report.
    is_replaceable: bool = False  # It is in the knowledge base, or on its way there.
    is_by_hand: bool = False
    category: str = ""
    key: str = ""


class DuplicateIndex:
    _CLOSEST = 8

    def __init__(self, known: Iterable[Known], embeddings: Embeddings) -> None:
        self._embeddings = embeddings
        self._known: list[Known] = []
        self._by_word: dict[str, list[int]] = defaultdict(list)
        for each in known:
            self.add(each)

    def add(self, known: Known) -> None:
        for word in set(words.content(known.text)):
            self._by_word[word].append(len(self._known))
        self._known.append(known)

    def _closest(self, text: str) -> list[Known]:
        """Return those that share the most words, rare ones counting most."""
        shared: dict[int, float] = defaultdict(float)
        for word in set(words.content(text)):
            postings = self._by_word.get(word, [])[-200:]
            for index in postings:
                shared[index] += len(postings) ** -0.5
        best = sorted(shared, key=lambda index: (-shared[index], index))[: self._CLOSEST]
        return [self._known[index] for index in best]

    def relate(self, text: str) -> tuple[Relation, Known] | None:
        """Return the strongest relation that `text` has to a known statement, if any."""
        near = self._closest(text)
        for known in near:
            if duplicates.is_same(text, known.text) or duplicates.refines(known.text, text):
                return Relation.SAME, known
        for known in near:
            if known.is_replaceable and duplicates.refines(text, known.text):
                return Relation.REFINES, known
        for known in near:
            if duplicates.addition(text, known.text).startswith(" "):
                return Relation.LIKELY, known
        near = [known for known in near if words.coverage(text, known.text) >= 0.25]
        scores = self._likelihoods(text, [known.text for known in near])
        if near and max(scores) >= duplicates.LIKELY:
            return Relation.LIKELY, near[scores.index(max(scores))]
        for known in near:
            if duplicates.shared_words(text, known.text) >= 0.7:
                return Relation.DIFFERS, known
        return None

    def _likelihoods(self, text: str, others: Sequence[str]) -> list[float]:
        cosines = (
            self._embeddings.cosines(text, others)
            if multilingual.detect_language(text) == "en"
            else None
        )
        if cosines is None:
            return [duplicates.overlap(text, other) for other in others]
        return [duplicates.likelihood(text, *pair) for pair in zip(others, cosines, strict=True)]
