"""Which passages matter to a prompt, if any do.

Ranking always has a winner. To be shown, a passage must also hold enough of the prompt's telling
words: more than chance would give it, and a fair share of all that the prompt has.
"""

import re
from collections.abc import Callable, Mapping
from math import log

from truelore.answers import cues
from truelore.answers.library import Served, Shelf
from truelore.search import ranking
from truelore.search.store import Key
from truelore.search.terms import Query, indexable

_SHOWN = 3
_CANDIDATES = 6
_EDGE_CHARACTERS = 700  # Of a long prompt, the start and the end say what is wanted.
_MAX_SEARCHED = 24
_HEADING, _SIDE_BY_SIDE = 0.3, 0.6  # What a cue earns on top, by where it stands.
_THRESHOLD = 0.55
_ONE_SENTENCE = 0.7  # Of several sentences, one may well fit by chance.
_NEAR_THE_BEST = 0.7


def best(shelf: Shelf, prompt: str, is_for: Callable[[str], bool]) -> list[tuple[Key, Served]]:
    if len(prompt) > 2 * _EDGE_CHARACTERS:
        prompt = f"{prompt[:_EDGE_CHARACTERS]}\n{prompt[-_EDGE_CHARACTERS:]}"
    sentences = [each for each in re.split(r"[.?!]\s|[\n。？！]", prompt) if each.strip()]
    parts = [cues.of_text(each) for each in sentences]
    whole = Query([t for p in parts for t in p.terms], [n for p in parts for n in p.neighbours])
    if not whole.terms:
        return []
    total, counts = shelf.store.frequencies(list(set(whole.terms)), shelf.view, by_passage=True)
    if not any(counts.values()):
        return []
    weights = {cue: cues.weight(cue, counts[cue], total) for cue in whole.terms}
    readings = [(whole, 1.0), *((part, _ONE_SENTENCE) for part in parts if len(part.terms) > 1)]
    scored = []
    for key, served in _candidates(
        shelf, whole, {c: w for c, w in weights.items() if counts[c]}, is_for
    ):
        entry, passage, _ = served
        name = entry.path.rpartition("/")[2].rpartition(".")[0]
        head = cues.stems(indexable(f"{passage.context} {entry.description} {name}"))
        text = head + cues.stems(indexable(f"{passage.prose} {passage.code}"))
        fit = max(share * _fit(query, weights, head, text) for query, share in readings)
        scored.append(((key, served), fit))
    top = max((fit for _, fit in scored), default=0)
    if top < _THRESHOLD + 0.01 * log(total):
        return []
    return [found for found, fit in scored if fit >= _NEAR_THE_BEST * top][:_SHOWN]


def _candidates(
    shelf: Shelf, query: Query, known: Mapping[str, float], is_for: Callable[[str], bool]
) -> list[tuple[Key, Served]]:
    searched = set(sorted(known, key=lambda cue: -known[cue])[:_MAX_SEARCHED])
    pairs = [pair for pair in query.neighbours if searched.issuperset(pair.split())]
    query = Query([cue for cue in query.terms if cue in searched][: 2 * _MAX_SEARCHED], pairs[:12])
    found = []
    for key, _ in ranking.rank(shelf.store, query, None, shelf.view, _SHOWN)[: 10 * _CANDIDATES]:
        if (served := shelf.fetch(key)) and is_for(served.entry.path):
            found.append((key, served))
            if len(found) == _CANDIDATES:
                break
    return found


def _fit(query: Query, weights: Mapping[str, float], head: str, text: str) -> float:
    """Return the weight of the cues held, set against that of all: a long prompt needs more."""
    distinct = set(query.terms)
    evidence = sum(weights[cue] for cue in cues.held(distinct, text))
    evidence += _HEADING * sum(weights[cue] for cue in cues.held(distinct, head))
    for pair in cues.held(query.neighbours, text):
        evidence += _SIDE_BY_SIDE * min(weights.get(word, 0) for word in pair.split())
    length = max(text.count(" "), 20) / 100
    return float(evidence / (sum(weights[cue] for cue in distinct) + 1) ** 0.7 / length**0.05)
