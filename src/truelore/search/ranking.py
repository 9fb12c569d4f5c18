"""Rank passages by keywords and meaning, each weighed for the passage and for its document."""

from truelore.search.store import Key, Readable, Similarity, View
from truelore.search.tokenize import Query

_SHORTLIST = 60
# Keyword scores are scaled to the best match; cosines are taken as they are.
_MEANING_WEIGHT = 1.5
# With no word in common, a passage must be this close in meaning to count as a hit.
_RELATED = 0.25
# Each further passage of one document is worth less, so that other documents get a place.
_REPEAT = 0.6


def rank(
    store: Readable, query: Query, vector: bytes | None, view: View, limit: int
) -> list[tuple[Key, float]]:
    """Return at least the best `limit` passages, if there are as many, with scores up to 1."""
    depth = max(_SHORTLIST, limit)
    documents = store.match_documents(query, view, depth)
    similar = store.nearest(vector, view, depth, documents) if vector else {}
    passages = store.match_passages(query, {*documents, *similar})
    best_document = max(documents.values(), default=1.0)
    best_passage = max(passages.values(), default=1.0)

    candidates = dict.fromkeys(passages)
    matched = {number for number, _ in passages}
    candidates |= {(n, 0): None for n in documents if n not in matched}  # By name or front matter.
    for number, similarity in similar.items():
        candidates |= {
            (number, n): None for n, c in enumerate(similarity.passages) if c >= _RELATED
        }
    typical = _typical(similar, list(documents)[:5])

    scored = []
    for key in candidates:
        number, place = key
        score = (
            documents.get(number, 0.0) / best_document + passages.get(key, 0.0) / best_passage
        ) / 2
        if similar:
            known = similar.get(number)
            meaning = (known.document + known.passages[place]) / 2 if known else typical * score
            score = (score + _MEANING_WEIGHT * max(meaning, 0.0)) / (1 + _MEANING_WEIGHT)
        scored.append((key, score))
    return _diversified(scored)


def _typical(similar: dict[int, Similarity], best_by_keywords: list[int]) -> float:
    """Return the cosine to assume for a good match whose vectors are still to come."""
    return max([0.4, *(max(similar[n].passages) for n in best_by_keywords if n in similar)])


def _diversified(scored: list[tuple[Key, float]]) -> list[tuple[Key, float]]:
    seen: dict[int, int] = {}
    discounted = []
    for key, score in sorted(scored, key=lambda item: (-item[1], item[0])):
        earlier = seen[key[0]] = seen.get(key[0], -1) + 1
        discounted.append((key, score * (_REPEAT * 0.95 ** (earlier - 1) if earlier else 1.0)))
    return sorted(discounted, key=lambda item: -item[1])
