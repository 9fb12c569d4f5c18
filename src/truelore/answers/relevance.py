"""Which passages matter to a prompt, if any do."""

from collections import Counter
from collections.abc import Callable

from truelore.answers.library import Served, Shelf
from truelore.search import ranking, terms

_SHOWN = 3


def best(shelf: Shelf, prompt: str, is_for: Callable[[str], bool]) -> list[Served]:
    store, query = shelf.store, terms.parse(prompt[:4000])
    ranked = ranking.rank(store, query, None, shelf.view, _SHOWN)[:10] if query.terms else []
    documents = {number for (number, _), _ in ranked}
    singles = (terms.Query([term], []) for term in query.terms)
    held = Counter(key for single in singles for key in store.match_passages(single, documents))
    found = [shelf.fetch(key) for key, _ in ranked if held[key] >= max(2, len(query.terms) / 2)]
    return [each for each in found if each and is_for(each.entry.path)][:_SHOWN]
