"""Which passages matter to a prompt, if any do.

Ranking always has a winner. To be shown, a passage must also hold enough of the prompt's telling
words: more than chance would give it, and a fair share of all that the prompt has.
"""

import re
from collections.abc import Callable, Mapping
from math import log

from truelore.retrieval.context import query_terms, shortlist
from truelore.retrieval.stores import Served, Shelf
from truelore.search.store import Key
from truelore.search.tokenize import Query, indexable

_SENTENCE_END = re.compile(r"[.?!]\s|\n")
_SHOWN = 3
_EDGE_CHARACTERS = 700  # Of a long prompt, the start and the end say what is wanted.
_HEADING, _SIDE_BY_SIDE = 0.3, 0.6  # What a cue earns on top, by where it stands.
_THRESHOLD = 0.55
_ONE_SENTENCE = 0.7  # Of several sentences, one may well fit by chance.
_NEAR_THE_BEST = 0.7


def best(shelf: Shelf, prompt: str, is_for: Callable[[str], bool]) -> list[tuple[Key, Served]]:
    if len(prompt) > 2 * _EDGE_CHARACTERS:
        prompt = f"{prompt[:_EDGE_CHARACTERS]}\n{prompt[-_EDGE_CHARACTERS:]}"
    sentences = [each for each in _SENTENCE_END.split(prompt.replace("。", "\n")) if each.strip()]
    parts = [query_terms.of_text(each) for each in sentences]
    whole = Query([t for p in parts for t in p.terms], [n for p in parts for n in p.neighbours])
    if not whole.terms:
        return []
    frequencies = shelf.store.frequencies(list(set(whole.terms)), shelf.view, by_passage=True)
    total, counts = frequencies
    if not any(counts.values()):
        return []
    weights = {cue: query_terms.weight(cue, counts[cue], total) for cue in whole.terms}
    readings = [(whole, 1.0), *((part, _ONE_SENTENCE) for part in parts if len(part.terms) > 1)]
    scored = []
    for key, served in shortlist.of(shelf, whole, frequencies, is_for):
        entry, passage, _ = served
        name = entry.path.rpartition("/")[2].rpartition(".")[0]
        head = _stemmed(f"{passage.context} {entry.description} {name}", whole)
        text = head + _stemmed(f"{passage.prose} {passage.code}", whole)
        fit = max(share * _fit(query, weights, head, text) for query, share in readings)
        scored.append(((key, served), fit))
    top = max((fit for _, fit in scored), default=0)
    if top < _THRESHOLD + 0.01 * log(total):
        return []
    return [found for found, fit in scored if fit >= _NEAR_THE_BEST * top][:_SHOWN]


def _stemmed(text: str, query: Query) -> str:
    if all(map(str.isascii, query.terms)):  # One curly quote would load the rules for all scripts.
        text = text.encode("ascii", "replace").decode()
    return query_terms.stems(indexable(text))


def _fit(query: Query, weights: Mapping[str, float], head: str, text: str) -> float:
    """Return the weight of the cues held, set against that of all: a long prompt needs more."""
    distinct = set(query.terms)
    evidence = sum(weights[cue] for cue in query_terms.held(distinct, text))
    evidence += _HEADING * sum(weights[cue] for cue in query_terms.held(distinct, head))
    for pair in query_terms.held(query.neighbours, text):
        evidence += _SIDE_BY_SIDE * min(weights.get(word, 0) for word in pair.split())
    length = max(text.count(" "), 20) / 100
    return float(evidence / (sum(weights[cue] for cue in distinct) + 1) ** 0.7 / length**0.05)
