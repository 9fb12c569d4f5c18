"""Weigh how much of a question each quote speaks to, and rank the quotes."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from truelore.judge.local.patterns import multilingual
from truelore.retrieval.ask import answer_types, spans, synonyms
from truelore.retrieval.ask.question import Question
from truelore.retrieval.ask.spans import Quote
from truelore.retrieval.ask.synonyms import stems
from truelore.retrieval.hits import Hit
from truelore.text import words

if TYPE_CHECKING:
    from truelore.judge.embeddings import Meaning

# Just under two thirds: a question of three terms goes unanswered if its rarest is missing.
_ENOUGH = 0.66
_WORTH_CITING, _RELATED = 0.4, 0.3
# What a term counts for if the quote lacks it, and its passage repeats it or its document has it.
_TOPIC, _MENTIONED = 0.6, 0.3
# In ranking, support and the search's score count 1 each. These decide between near equals.
_OWN_WORDS, _WORD_ORDER, _FOCUS, _OPENING, _POINTER = 0.3, 0.3, 0.2, 0.05, -0.3
_RAMBLING, _LONG = -0.1, 150  # In a quote of more stemmed characters, words meet by chance.
_READ, _EMBEDDED = 10, 4  # How many passages are cut into quotes, and how many quotes embedded.
# A cosine above the usual one adds to the support, and one below it takes away.
_USUAL_COSINE, _COSINE = 0.55, 0.5


class Candidate(NamedTuple):
    hit: Hit
    quote: Quote
    whole: list[Quote]  # With what it needs in order to be understood.
    support: float  # The share of the question, by weight, that it or its surroundings speak to.
    fit: float  # Its support, and whatever else in its wording makes it a good answer.
    score: float  # Its document's in the search, as a share of the best, as far as that is trusted.
    fault: str  # Why it is no answer, whatever its support.

    @property
    def merit(self) -> float:
        return self.fit + self.score

    @property
    def is_answer(self) -> bool:
        return self.support >= _ENOUGH and not self.fault

    @property
    def is_worth_citing(self) -> bool:
        return self.support >= _WORTH_CITING


def candidates(
    question: Question, hits: Sequence[Hit], meaning: "Meaning | None" = None
) -> list[Candidate]:
    """Return the quotes that are related to the question, the best first."""
    found = sorted(_Weighing(question, hits).candidates(), key=lambda each: -each.merit)
    if meaning and multilingual.of(question.text) == "en":  # The model reads nothing else.
        found[:_EMBEDDED] = _by_meaning(question, found[:_EMBEDDED], meaning)
    return found


def _by_meaning(question: Question, best: list[Candidate], meaning: "Meaning") -> list[Candidate]:
    texts = [f"{each.hit.context}\n{' '.join(q.text for q in each.whole)}" for each in best]
    if not best or (vectors := meaning.of([question.text, *texts])) is None:
        return best
    gains = (_COSINE * (float(cosine) - _USUAL_COSINE) for cosine in vectors[1:] @ vectors[0])
    weighed = [
        each._replace(support=each.support + gain, fit=each.fit + gain)
        for each, gain in zip(best, gains, strict=True)
    ]
    return sorted(weighed, key=lambda each: -each.merit)


class _Weighing:
    def __init__(self, question: Question, hits: Sequence[Hit]) -> None:
        self._question, self._terms, self._hits = question, question.terms, hits
        self._total = sum(term.weight for term in self._terms)
        asked = synonyms.roots(stems(question.text))
        self._asked, self._pairs = frozenset(asked), [f" {a} {b} " for a, b in pairwise(asked)]

    def candidates(self) -> Iterator[Candidate]:
        documents: dict[tuple[str, str], list[Hit]] = {}
        for hit in self._hits if self._total else ():
            documents.setdefault((hit.source, hit.path), []).append(hit)
        promising = []
        for hits in documents.values():
            score = self._question.trust * hits[0].score / (self._hits[0].score or 1)
            for hit in hits:
                share = self._share(self._found(_above(hit) + stems(hit.text)))
                promising += [(score + share, score, hit, hits)] * (share >= _RELATED)
        for _, score, hit, hits in sorted(promising, key=lambda each: -each[0])[:_READ]:
            yield from self._of_passage(hit, hits, score)

    def _found(self, text: str) -> list[bool]:
        return [term.is_in(text) for term in self._terms]

    def _share(self, credits: Sequence[float]) -> float:
        return sum(t.weight * c for t, c in zip(self._terms, credits, strict=True)) / self._total

    def _focus(self, text: str) -> float:
        """Return how much of a text is about the question and nothing else."""
        roots = synonyms.roots(text)
        return sum(root in self._asked for root in roots) / (len(roots) or 1)

    def _of_passage(self, hit: Hit, document: Sequence[Hit], score: float) -> Iterator[Candidate]:
        above, body = _above(hit), stems(hit.text)
        mentioned = self._found("".join(stems(each.text) for each in document))
        around = [
            max(term.is_in(above), _TOPIC * (body.count(term.needles[0]) > 1), _MENTIONED * is_near)
            for term, is_near in zip(self._terms, mentioned, strict=True)
        ]
        unnamed = [t.word for t, c in zip(self._terms, around, strict=True) if t.is_name and not c]
        found, heading = _quotes_of(hit, document), self._focus(stems(hit.heading))
        for place, quote in enumerate(found):
            own, lead = stems(quote.source), stems(quote.lead)
            if place and not any(self._found(own + lead)) and self._share(around) < _ENOUGH:
                continue
            before, after = spans.completion(found, place)
            told = lead + "".join(stems(each.source) for each in before) + own
            if (support := self._support(quote, told, around)) < _RELATED:
                continue
            whole = [*before, quote, *after]
            fault = f"it does not name {unnamed[0]}" if unnamed else self._fault(whole, told, above)
            in_order = sum(pair in told or pair in above for pair in self._pairs)
            fit = (
                support * (0.5 if fault else 1)
                + _OWN_WORDS * self._share(self._found(own))
                + _WORD_ORDER * in_order / (len(self._pairs) or 1)
                + _FOCUS * (self._focus(stems(quote.subject)) + heading)
                + _OPENING * (place == 0)
                + _POINTER * quote.is_pointer
                + _RAMBLING * min(max(len(own) / _LONG - 1, 0), 2)
            )
            yield Candidate(hit, quote, whole, support, fit, score, fault)

    def _support(self, quote: Quote, told: str, around: Sequence[float]) -> float:
        # Words meet by chance in a listing or a log.
        worth = _TOPIC if quote.kind == "code" and "\n" in quote.source else 1
        credits = [max(worth * t.is_in(told), c) for t, c in zip(self._terms, around, strict=True)]
        missing = [term for term, credit in zip(self._terms, credits, strict=True) if credit < 1]
        if [(term.word, term.is_name) for term in missing] == [(self._question.category, False)]:
            # "Errors are JSON" says which format they have, without that word.
            asked = self._question.text.casefold()
            if any(len(name) > 1 and name not in asked for name in words.names(quote.source)):
                return 1
        return self._share(credits)

    def _fault(self, whole: Sequence[Quote], told: str, above: str) -> str:
        if rival := synonyms.other_case(self._asked, told, above):
            return f"it is about {rival}"
        kind = self._question.expects
        if not answer_types.is_met(kind, " ".join(words.plain(each.source) for each in whole)):
            return f"it gives no {kind}"
        return ""


def _above(hit: Hit) -> str:
    return stems(f"{re.sub('[/_.]', ' ', hit.path)} {hit.context}")


def _quotes_of(hit: Hit, document: Sequence[Hit]) -> list[Quote]:
    """A table that began in an earlier passage gets its header from there, if that is at hand."""
    found = spans.of_passage(hit.text)
    if not any(each.kind == "row" and not each.lead for each in found):
        return found
    earlier = [each for each in document if each.context == hit.context and each.line < hit.line]
    headers = [
        quote.lead
        for each in sorted(earlier, key=lambda each: each.line)
        for quote in spans.of_passage(each.text)
        if quote.kind == "row" and quote.lead
    ]
    header = headers[-1] if headers else ""
    return [q._replace(lead=header) if q.kind == "row" and not q.lead else q for q in found]
