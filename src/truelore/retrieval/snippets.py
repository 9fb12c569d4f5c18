"""Shorten hits to the part that matters, and to a budget of tokens."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from truelore.retrieval.search import Hit

_SHORTEST = 60
_ELLIPSIS = "…"


def estimate_tokens(text: str) -> int:
    """Count cautiously: three ASCII characters to a token, and a token for any other."""
    plain = len(text.encode("ascii", "ignore"))
    return -(-plain // 3) + len(text) - plain


def excerpt(text: str, query: str, length: int) -> str:
    """Return at most `length` characters of `text`, from where the query's words are densest."""
    if len(text) <= length:
        return text
    from truelore.search import tokenize

    lowered = text.lower()
    stems = {term.replace(" ", "")[:5] for term in tokenize.parse(query).terms}
    starts = [0, *(match.end() for match in re.finditer(r"\n\s*|[.!?] +|。", text))]
    starts += [
        max(0, place - length // 3) for stem in sorted(stems) if (place := lowered.find(stem)) >= 0
    ]
    start = max(
        starts, key=lambda start: sum(stem in lowered[start : start + length - 2] for stem in stems)
    )
    piece = text[start : start + length - 2]
    is_cut = start + len(piece) < len(text)
    if is_cut and " " in piece[-20:]:
        piece = piece.rpartition(" ")[0]
    return _ELLIPSIS * (start > 0) + piece.strip() + _ELLIPSIS * is_cut


def fit(
    hits: list["Hit"], query: str, budget: int, render: Callable[[list["Hit"]], str]
) -> list["Hit"]:
    """Return the hits, shortened and then thinned out until `render` keeps to `budget` tokens."""
    hits = hits[: budget // 10]
    while hits and estimate_tokens(render(hits)) > budget:
        longest = max(len(hit.text) for hit in hits)
        if longest > _SHORTEST * (3 if len(hits) > 1 else 1):
            length = max(_SHORTEST, longest * 3 // 4)
            hits = [hit._replace(text=excerpt(hit.text, query, length)) for hit in hits]
        else:
            hits = hits[: len(hits) - 1 - len(hits) // 20]
    return hits
