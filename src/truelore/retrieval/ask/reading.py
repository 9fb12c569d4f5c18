"""Read the hits with the reader's models, and give the best ones the chance that they answer."""

import json
import math
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from importlib import resources
from typing import TYPE_CHECKING, NamedTuple

from truelore.project.config import Config
from truelore.retrieval.ask import alternatives, answer_types, excerpts, scoring, spans, synonyms
from truelore.retrieval.ask.question import Question
from truelore.retrieval.ask.scoring import ScoredQuote
from truelore.retrieval.ask.spans import Quote
from truelore.retrieval.ask.synonyms import stems
from truelore.retrieval.hits import Hit
from truelore.system.parallel import cores
from truelore.text import words
from truelore.verify.filters.document_type import by_path

if TYPE_CHECKING:
    from truelore.models.reader import Reader

_RANKED, _READ, _MAX_EXCERPTS = 16, 2, 12  # Passages, passages, and excerpts of each.
# Each model alone is often wrong, so their scores are added, in units of the cross-encoder's.
_SIMILARITY, _SEARCH, _RECORD = 12.0, 4.0, -3.0
_RELATED = -3.0  # The sum from which a passage is on the topic. From 0, it may be quoted.
_COPY = 0.6  # The overlap from which a passage is another's copy or variant, and not its rival.
_MAX_LEAD = 8.0
_NEARLY_AS_GOOD = 7.0  # An excerpt this far behind the best often has the fact, so it is quoted.
_PLAUSIBLE = 0.2  # The chance from which a second passage is worth the user's time.
_THREADS = 4


class Candidate(NamedTuple):
    hit: Hit
    whole: list[Quote]  # What would be quoted.
    quote: Quote  # Where in that the answer most likely is.
    support: float  # How much of the question's wording it has.
    features: dict[str, float]


class Reading(NamedTuple):
    related: list[Hit]  # The most relevant first.
    candidates: list[Candidate]


class _Passage(NamedTuple):
    hit: Hit
    quotes: list[Quote]
    score: float


class _Option(NamedTuple):
    """An excerpt of a passage, as the models see it."""

    score: float
    relevance: float
    is_met: bool  # It has the number, reason or the like that is asked for.
    quote: Quote
    whole: list[Quote]


@cache
def fitted() -> dict[str, float]:
    """Return each feature's weight, with `bias` and the `threshold` of an answer's probability."""
    text = resources.files(__package__).joinpath("weights.json").read_text(encoding="utf-8")
    return dict(json.loads(text))


def scored(reading: Reading, weights: Mapping[str, float]) -> list[ScoredQuote]:
    """Return the candidates, the likeliest first."""
    found = []
    for hit, whole, quote, support, features in reading.candidates:
        logit = weights["bias"] + sum(weights[name] * value for name, value in features.items())
        chance = 1 / (1 + math.exp(-logit))
        found.append(ScoredQuote(hit, quote, whole, support, chance, 0, chance >= _PLAUSIBLE))
    return sorted(found, key=lambda each: -each.fit)


def to_quote(found: Sequence[ScoredQuote]) -> tuple[list[ScoredQuote], float]:
    """Return the likeliest with any runner-up, and the chance that one of them answers."""
    chosen = [each for each in found if each.is_answer]
    if chosen:
        second = alternatives.runner_up(chosen[0], chosen)
        chosen = [chosen[0], second] if second else chosen[:1]
    return chosen, 1 - math.prod(1 - each.fit for each in chosen)


def read(question: Question, hits: Sequence[Hit], reader: "Reader") -> Reading:
    """Embeddings shortlist the passages, and the cross-encoder ranks them and reads the best."""
    with ThreadPoolExecutor(min(cores(), _THREADS)) as pool:
        passages = filter(None, pool.map(partial(_skimmed, question, hits, reader), hits))
        shortlist = sorted(passages, key=lambda each: -each.score)[:_RANKED]
        texts = [_model_text(each.hit, each.quotes) for each in shortlist]
        scores = pool.map(partial(reader.relevance, question.text), texts)
        ranked = [
            each._replace(score=each.score + relevance)
            for each, relevance in zip(shortlist, scores, strict=True)
            if each.score + relevance >= _RELATED
        ]
        ranked.sort(key=lambda each: -each.score)
        likely = [each for each in ranked if each.score >= 0]
        found = pool.map(partial(_candidate, question, likely, reader), likely[:_READ])
        return Reading([each.hit for each in ranked], list(filter(None, found)))


def is_record(hit: Hit) -> bool:
    """A changelog, a plan or a fixture may have every word, and not say how things are now."""
    return by_path(hit.path, Config()) is not None


def _plain(quotes: Sequence[Quote]) -> str:
    return " ".join(
        each.text.strip("`\n") if each.kind == "code" else each.text.replace("`", "")
        for each in quotes
    )


def _model_text(hit: Hit, quotes: Sequence[Quote]) -> str:
    return f"{hit.context}. {_plain(quotes)}"


def _skimmed(
    question: Question, hits: Sequence[Hit], reader: "Reader", hit: Hit
) -> _Passage | None:
    if not (quotes := spans.of_hit(hit, hits)):
        return None
    prose = [each for each in quotes if each.kind != "code"] or quotes
    score = _SIMILARITY * reader.similarity(question.text, f"{hit.context}\n{_plain(prose)}")
    score += _SEARCH * hit.score / (hits[0].score or 1)
    return _Passage(hit, quotes, score + (_RECORD if is_record(hit) else 0))


def _lead(passage: _Passage, ranked: Sequence[_Passage]) -> float:
    """Where no passage answers, several are about as relevant. Where one does, it stands out."""
    rivals = (each for each in ranked if words.overlap(each.hit.text, passage.hit.text) < _COPY)
    rival = next((each.score for each in rivals if each is not passage), 0)
    return min(passage.score - rival, _MAX_LEAD)


def _candidate(
    question: Question, ranked: Sequence[_Passage], reader: "Reader", passage: _Passage
) -> Candidate | None:
    hit, quotes = passage.hit, passage.quotes
    above = scoring.heading_stems(hit)
    asked = frozenset(synonyms.stem_list(stems(question.text)))

    def coverage(some: Sequence[Quote]) -> float:
        return question.coverage(above + stems(_plain(some)))

    def closeness(quote: Quote) -> float:
        return coverage([quote]) + reader.similarity(question.text, _plain([quote]))

    options = []
    found = excerpts.of_passage(quotes)
    for excerpt in sorted(found, key=lambda each: -coverage(each.whole))[:_MAX_EXCERPTS]:
        quote = max(excerpt.whole, key=closeness)
        before, after = spans.neighbours(quotes, quotes.index(quote))
        core = _plain([*before, quote, *after])
        if not synonyms.is_about_other_case(asked, stems(core), above):
            text = _model_text(hit, excerpt.whole)
            relevance = reader.relevance(question.text, text)
            score = relevance + _SIMILARITY * reader.similarity(question.text, text)
            is_met = answer_types.is_met(question.expects, core)
            options.append(_Option(score, relevance, is_met, quote, excerpt.whole))
    if not (best := max((o for o in options if o.is_met), key=lambda o: o.score, default=None)):
        return None
    near = (each for each in options if each.score >= best.score - _NEARLY_AS_GOOD)
    whole = excerpts.in_order(best.whole, [quote for each in near for quote in each.whole])
    everything, lead = above + stems(hit.text), _lead(passage, ranked)
    features = {
        "excerpt": best.relevance,
        "similarity": reader.similarity(question.text, _plain([best.quote])),
        # Among few passages it is easy to stand out, so the excerpt itself must convince.
        "excerpt_among_few": (1 - question.trust) * best.relevance,
        "lead": question.trust * max(lead, 0),
        "lag": min(lead, 0),
        "missing_words": (1 - question.trust) * (1 - coverage(best.whole)),
        "lacks_name": any(t.is_name and not t.is_in(everything) for t in question.terms),
        "unknown_words": question.share([not t.is_known for t in question.terms]),
        "length": question.trust * math.log(excerpts.size(whole) + 1),
        "trust": question.trust,
    }
    return Candidate(hit, whole, best.quote, coverage(best.whole), features)
