"""Read the hits with the reader's models, and give each excerpt the chance that it answers."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from importlib import resources
from typing import TYPE_CHECKING, NamedTuple

from truelore.retrieval.ask import answer_types, excerpts, scoring, spans, synonyms
from truelore.retrieval.ask.question import Question
from truelore.retrieval.ask.scoring import ScoredQuote
from truelore.retrieval.ask.spans import Quote
from truelore.retrieval.ask.synonyms import stems
from truelore.retrieval.hits import Hit
from truelore.system.parallel import cores
from truelore.text import words

if TYPE_CHECKING:
    from truelore.models.reader import Reader

_RANKED, _READ, _MAX_EXCERPTS = 10, 2, 12  # Passages, passages, and excerpts of each.
_RELATED = -8.0  # The relevance below which a passage is not even on the topic.
_COPY = 0.6  # The overlap from which a passage is another's copy or variant, and not its rival.
_SURE_SPAN = 5.0  # Below it, the fact is often beside the excerpt, so that is quoted too.
_THREADS = 4


class Candidate(NamedTuple):
    hit: Hit
    whole: list[Quote]  # What would be quoted.
    quote: Quote  # Where in the excerpt the answer most likely is.
    support: float  # How much of the question's wording it has.
    features: dict[str, float]


class Reading(NamedTuple):
    related: list[Hit]  # The most relevant first.
    candidates: list[Candidate]


@cache
def fitted() -> dict[str, float]:
    """Return each feature's weight, with `bias` and the `threshold` of an answer's probability."""
    text = resources.files(__package__).joinpath("weights.json").read_text(encoding="utf-8")
    return dict(json.loads(text))


def probability(features: Mapping[str, float], weights: Mapping[str, float]) -> float:
    logit = weights["bias"] + sum(weights[name] * value for name, value in features.items())
    return 1 / (1 + math.exp(-logit))


def scored(reading: Reading) -> list[ScoredQuote]:
    """Return the candidates, the likeliest first."""
    found, weights = [], fitted()
    for hit, whole, quote, support, features in reading.candidates:
        chance = probability(features, weights)
        is_answer = chance >= weights["threshold"]
        found.append(ScoredQuote(hit, quote, whole, support, chance, 0, is_answer))
    return sorted(found, key=lambda each: -each.fit)


def read(question: Question, hits: Sequence[Hit], reader: "Reader") -> Reading:
    """The cross-encoder ranks the passages. The best are then read excerpt by excerpt."""
    passages = [_Passage(hit, spans.of_hit(hit, hits)) for hit in hits[:_RANKED]]
    passages = [each for each in passages if each.quotes]
    with ThreadPoolExecutor(min(cores(), _THREADS)) as pool:
        texts = [_model_text(each.hit, each.quotes) for each in passages]
        scores = pool.map(partial(reader.relevance, question.text), texts)
        ranked = [
            each._replace(relevance=score)
            for each, score in zip(passages, scores, strict=True)
            if score >= _RELATED
        ]
        ranked.sort(key=lambda each: -each.relevance)
        found = pool.map(
            lambda each: list(_candidates(question, each, ranked, hits[0], reader)), ranked[:_READ]
        )
        return Reading([each.hit for each in ranked], [one for each in found for one in each])


class _Passage(NamedTuple):
    hit: Hit
    quotes: list[Quote]
    relevance: float = 0


def _plain(quote: Quote) -> str:
    return quote.text.strip("`\n") if quote.kind == "code" else quote.text.replace("`", "")


def _model_text(hit: Hit, quotes: Sequence[Quote]) -> str:
    return f"{hit.context}. {' '.join(map(_plain, quotes))}"


def _lead(passage: _Passage, ranked: Sequence[_Passage]) -> float:
    """Where no passage answers, several are about as relevant. Where one does, it stands out."""
    rivals = (each for each in ranked if words.overlap(each.hit.text, passage.hit.text) < _COPY)
    rival = next((each.relevance for each in rivals if each is not passage), _RELATED)
    return passage.relevance - rival


def _candidates(
    question: Question, passage: _Passage, ranked: Sequence[_Passage], first: Hit, reader: "Reader"
) -> Iterator[Candidate]:
    hit, quotes = passage.hit, passage.quotes
    span_scores = reader.spans(question.text, (f"{hit.context}.", *map(_plain, quotes)))
    span = dict(zip(quotes, span_scores[1:], strict=True))
    above = scoring.heading_stems(hit)
    asked = frozenset(synonyms.stem_list(stems(question.text)))
    everything = above + stems(hit.text)
    shared = {
        "lead": min(_lead(passage, ranked), 5),
        "search": hit.score / (first.score or 1),
        "lacks_name": any(t.is_name and not t.is_in(everything) for t in question.terms),
        "unknown_words": question.trust * question.share([not t.is_known for t in question.terms]),
        "asks_why": question.expects == "reason",
    }

    def coverage(some: Sequence[Quote]) -> float:
        return question.coverage(above + stems(" ".join(map(_plain, some))))

    def is_related(other: excerpts.Excerpt) -> bool:
        text = " ".join(each.text for each in other.whole)
        return "`" in text or question.coverage(stems(text)) > 0

    found = excerpts.of_passage(quotes)
    for excerpt in sorted(found, key=lambda each: -coverage(each.whole))[:_MAX_EXCERPTS]:
        quote = max(excerpt.whole, key=lambda each: (span[each], coverage([each])))
        before, after = spans.neighbours(quotes, quotes.index(quote))
        core = " ".join(map(_plain, (*before, quote, *after)))
        is_other_case = synonyms.is_about_other_case(asked, stems(core), above)
        if is_other_case or not answer_types.is_met(question.expects, core):
            continue
        text = _model_text(hit, excerpt.whole)
        features = {
            "relevance": reader.relevance(question.text, text),
            "similarity": reader.similarity(question.text, text),
            "span": span[quote],
            "has_code": any(each.kind == "code" for each in excerpt.whole),
        }
        is_sure = span[quote] >= _SURE_SPAN
        whole = excerpt.whole if is_sure else excerpts.widened(excerpt, found, is_related)
        yield Candidate(hit, whole, quote, coverage(excerpt.whole), features | shared)
