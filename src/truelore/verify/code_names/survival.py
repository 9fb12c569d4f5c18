"""Ways in which a key or a value still works after the code stopped spelling it."""

from truelore.verify.code import usages
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import is_searchable
from truelore.verify.code.tree import per_tree
from truelore.verify.code_names.lines import has_line
from truelore.verify.evidence import Removal
from truelore.verify.history.history import History
from truelore.verify.model.spelling import spellings

_MANY_TESTS = 10
_MAX_FILES = 40


def may_be_derived(history: History, key: str, removal: Removal) -> bool:
    """Say whether a key may remain as a field, from whose name a serializer derives it.

    It does not if the file that lost it now spells it in another way.
    """
    checkout, place, forms = history.checkout, removal.proof.place, spellings(key)[1:5]
    if any(has_line(checkout, place, form, "[\"']{0}[\"',]") for form in forms):
        return False
    changed = filter(usages.is_product, history.changed(removal.step)[:200])
    return any(
        any(usages.lines_using(path, checkout.read(path), form))
        for path in (place, *changed)
        for form in forms
    )


@per_tree
def _large_data_files(checkout: Checkout) -> list[str]:
    """Return the product's JSON files that are too large for the index of words."""
    paths = (p for p in checkout.versions if p.endswith(".json") and usages.is_product(p))
    return [p for p in paths if not is_searchable(p, checkout.read(p))]


def is_still_accepted(checkout: Checkout, word: str, kind: str) -> bool:
    """Say whether a string may still mean something, though the code no longer spells it so.

    A header's name has no letter case, a registry may hold the value, and a value that many tests
    still give is passed on.
    """
    if kind != "symbol" and "-" in word and usages.live_use(checkout, word.title()):
        return True
    if kind not in ("option", "config"):
        return False
    quoted = f'"{word}"'.encode()
    if any(quoted in checkout.read(path) for path in _large_data_files(checkout)):
        return True
    paths = checkout.files_with(word)[:_MAX_FILES]
    return sum(has_line(checkout, path, word, "{0}") for path in paths) >= _MANY_TESTS
