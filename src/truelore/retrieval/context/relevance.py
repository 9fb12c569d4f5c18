"""Which passages matter to a prompt, if any do.

Ranking always has a winner. To be shown, a passage must also contain enough of the prompt's rare
terms: more than chance would give it, and a fair share of all that the prompt has.
"""

import re
from collections.abc import Callable, Mapping
from math import log

from truelore.retrieval.context import query_terms, shortlist
from truelore.retrieval.stores import FetchedPassage, SearchSnapshot
from truelore.search.store import Key
from truelore.search.tokenize import Query, indexable

_SENTENCE_END = re.compile(r"[.?!]\s|\n")
_MAX_PASSAGES = 3
_EDGE_CHARACTERS = 700  # Of a long prompt, the start and the end say what is wanted.
_HEADING_BONUS, _ADJACENT_BONUS = 0.3, 0.6
_THRESHOLD = 0.55
_SENTENCE_DISCOUNT = 0.7  # Of several sentences, one may well match by chance.
_MIN_SHARE_OF_BEST = 0.7


def best(
    snapshot: SearchSnapshot, prompt: str, is_eligible: Callable[[str], bool]
) -> list[tuple[Key, FetchedPassage]]:
    if len(prompt) > 2 * _EDGE_CHARACTERS:
        prompt = f"{prompt[:_EDGE_CHARACTERS]}\n{prompt[-_EDGE_CHARACTERS:]}"
    sentences = _SENTENCE_END.split(prompt.replace("。", "\n"))
    parts = [query_terms.of_text(sentence) for sentence in sentences if sentence.strip()]
    whole = Query([t for p in parts for t in p.terms], [n for p in parts for n in p.neighbours])
    if not whole.terms:
        return []
    frequencies = snapshot.store.frequencies(list(set(whole.terms)), snapshot.view, by_passage=True)
    total, counts = frequencies
    if not any(counts.values()):
        return []
    weights = {term: query_terms.weight(term, counts[term], total) for term in whole.terms}
    queries = [(whole, 1.0), *((part, _SENTENCE_DISCOUNT) for part in parts if len(part.terms) > 1)]
    scored = []
    for key, served in shortlist.candidates(snapshot, whole, frequencies, is_eligible):
        entry, passage, _ = served
        file_stem = entry.path.rpartition("/")[2].rpartition(".")[0]
        head = _stemmed(f"{passage.context} {entry.description} {file_stem}", whole)
        text = head + _stemmed(f"{passage.prose} {passage.code}", whole)
        score = max(factor * _score(query, weights, head, text) for query, factor in queries)
        scored.append(((key, served), score))
    top = max((score for _, score in scored), default=0)
    if top < _THRESHOLD + 0.01 * log(total):
        return []
    return [found for found, score in scored if score >= _MIN_SHARE_OF_BEST * top][:_MAX_PASSAGES]


def _stemmed(text: str, query: Query) -> str:
    if all(map(str.isascii, query.terms)):  # One curly quote would load the rules for all scripts.
        text = text.encode("ascii", "replace").decode()
    return query_terms.stems(indexable(text))


def _score(query: Query, weights: Mapping[str, float], head: str, text: str) -> float:
    """Return the weight of the matching terms, set against that of all: a long query needs more."""
    terms = set(query.terms)
    matched = sum(weights[term] for term in query_terms.found_in(terms, text))
    matched += _HEADING_BONUS * sum(weights[term] for term in query_terms.found_in(terms, head))
    for pair in query_terms.found_in(query.neighbours, text):
        matched += _ADJACENT_BONUS * min(weights.get(word, 0) for word in pair.split())
    length = max(text.count(" "), 20) / 100
    return float(matched / (sum(weights[term] for term in terms) + 1) ** 0.7 / length**0.05)
