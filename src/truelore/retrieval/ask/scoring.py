"""Score how much of a question each quote covers, and rank the quotes. No model is needed."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from truelore.retrieval.ask import answer_types, spans, synonyms
from truelore.retrieval.ask.question import Question, QuestionTerm
from truelore.retrieval.ask.spans import Quote
from truelore.retrieval.ask.synonyms import stems
from truelore.retrieval.hits import Hit
from truelore.text import words

# Just under two thirds: a question of three terms goes unanswered if its rarest is missing.
_MIN_SUPPORT = 0.66
_MIN_TO_CITE, _RELATED = 0.4, 0.3
# The credit for a term that the quote lacks: if its passage repeats it, and if its document has it.
_TOPIC, _MENTIONED = 0.6, 0.3
# In ranking, support and the search's score have a weight of 1 each. These break near ties.
_OWN_WORDS, _WORD_ORDER, _FOCUS, _OPENING, _ONLY_REFERS = 0.3, 0.3, 0.2, 0.05, -0.3
_LENGTH_PENALTY, _LONG = -0.1, 150  # In a longer stemmed quote, words co-occur by chance.
_MAX_PASSAGES = 10


class ScoredQuote(NamedTuple):
    hit: Hit
    quote: Quote
    whole: list[Quote]  # The quote, with the neighbours that it needs to make sense.
    support: float  # The share of the question, by weight, that it or its context covers.
    fit: float  # The reader's probability, or else its support and what else its wording adds.
    score: float  # Its document's search score, relative to the best, times the trust.
    is_answer: bool

    @property
    def rank_score(self) -> float:
        return self.fit + self.score

    @property
    def is_worth_citing(self) -> bool:
        return self.support >= _MIN_TO_CITE


def candidates(question: Question, hits: Sequence[Hit]) -> list[ScoredQuote]:
    """Return the quotes that are related to the question, the best first."""
    return sorted(_Scorer(question, hits).candidates(), key=lambda each: -each.rank_score)


class _Scorer:
    def __init__(self, question: Question, hits: Sequence[Hit]) -> None:
        self._question, self._terms, self._hits = question, question.terms, hits
        self._share = question.share
        asked = synonyms.stem_list(stems(question.text))
        self._asked, self._pairs = frozenset(asked), [f" {a} {b} " for a, b in pairwise(asked)]

    def candidates(self) -> Iterator[ScoredQuote]:
        documents: dict[tuple[str, str], list[Hit]] = {}
        for hit in self._hits:
            documents.setdefault((hit.source, hit.path), []).append(hit)
        promising = []
        for hits in documents.values():
            score = self._question.trust * hits[0].score / (self._hits[0].score or 1)
            for hit in hits:
                share = self._question.coverage(heading_stems(hit) + stems(hit.text))
                if share >= _RELATED:
                    promising.append((score + share, score, hit, hits))
        for _, score, hit, hits in sorted(promising, key=lambda each: -each[0])[:_MAX_PASSAGES]:
            yield from self._of_passage(hit, hits, score)

    def _found(self, text: str) -> list[float]:
        """Return each term's credit: 1 if the stemmed text has it, and otherwise 0."""
        return [float(term.is_in(text)) for term in self._terms]

    def _focus(self, text: str) -> float:
        """Return how much of a text is about the question and nothing else."""
        found = synonyms.stem_list(text)
        return sum(stem in self._asked for stem in found) / (len(found) or 1)

    def _of_passage(self, hit: Hit, document: Sequence[Hit], score: float) -> Iterator[ScoredQuote]:
        above, body = heading_stems(hit), stems(hit.text)
        everything = "".join(stems(each.text) for each in document)
        context = [_context_credit(term, above, body, everything) for term in self._terms]
        lacks_name = any(t.is_name and not c for t, c in zip(self._terms, context, strict=True))
        found, heading = spans.of_hit(hit, document), self._focus(stems(hit.heading))
        for index, quote in enumerate(found):
            own, lead = stems(quote.source), stems(quote.lead)
            if index and not any(self._found(own + lead)) and self._share(context) < _MIN_SUPPORT:
                continue
            before, after = spans.neighbours(found, index)
            stated = lead + "".join(stems(each.source) for each in before) + own
            if (support := self._support(quote, stated, context)) < _RELATED:
                continue
            whole = [*before, quote, *after]
            is_ruled_out = lacks_name or self._is_mismatch(whole, stated, above)
            in_order = sum(pair in stated or pair in above for pair in self._pairs)
            fit = (
                support * (0.5 if is_ruled_out else 1)
                + _OWN_WORDS * self._question.coverage(own)
                + _WORD_ORDER * in_order / (len(self._pairs) or 1)
                + _FOCUS * (self._focus(stems(quote.subject)) + heading)
                + (_OPENING if index == 0 else 0)
                + (_ONLY_REFERS if quote.only_refers else 0)
                + _LENGTH_PENALTY * min(max(len(own) / _LONG - 1, 0), 2)
            )
            is_answer = support >= _MIN_SUPPORT and not is_ruled_out
            yield ScoredQuote(hit, quote, whole, support, fit, score, is_answer)

    def _support(self, quote: Quote, stated: str, context: Sequence[float]) -> float:
        # Words co-occur by chance in a listing or a log.
        worth = _TOPIC if quote.kind == "code" and "\n" in quote.source else 1
        credits = [max(worth * own, c) for own, c in zip(self._found(stated), context, strict=True)]
        missing = [term for term, credit in zip(self._terms, credits, strict=True) if credit < 1]
        if [(term.word, term.is_name) for term in missing] == [(self._question.category, False)]:
            # "Errors are JSON" says which format they have, without that word.
            asked = self._question.text.casefold()
            if any(len(name) > 1 and name not in asked for name in words.names(quote.source)):
                return 1
        return self._share(credits)

    def _is_mismatch(self, whole: Sequence[Quote], stated: str, above: str) -> bool:
        if synonyms.is_about_other_case(self._asked, stated, above):
            return True
        text = " ".join(words.plain(each.source) for each in whole)
        return not answer_types.is_met(self._question.expects, text)


def _context_credit(term: QuestionTerm, headings: str, passage: str, document: str) -> float:
    if term.is_in(headings):
        return 1
    if passage.count(term.needles[0]) > 1:
        return _TOPIC
    return _MENTIONED if term.is_in(document) else 0


def heading_stems(hit: Hit) -> str:
    return stems(f"{re.sub('[/_.]', ' ', hit.path)} {hit.context}")
