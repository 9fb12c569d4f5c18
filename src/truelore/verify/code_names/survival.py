"""Ways in which a key or a value still works after the code stopped spelling it."""

import re

from truelore.core.patterns import lazy
from truelore.verify.code import usages
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import is_fixture, is_searchable, is_test
from truelore.verify.code.tree import per_tree
from truelore.verify.code_names.lines import has_line, is_own_source
from truelore.verify.evidence import Removal
from truelore.verify.history.history import History
from truelore.verify.model.spelling import spellings

_MANY_TESTS = 10
_MAX_FILES = 40
_RECORDING = (".jsonl", ".ndjson")
_LOWERS = lazy(rb"(?i)lower_?(?:case|invariant)?\(|casefold|\.downcase")
_FUNCTION_BYTES = 2000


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


@per_tree
def _recordings(checkout: Checkout) -> list[str]:
    paths = (path for path in checkout.versions if path.endswith(_RECORDING))
    return [path for path in paths if is_test(path) or is_fixture(path)]


def _is_in_recorded_output(checkout: Checkout, key: str) -> bool:
    """Say whether a program's output, as the tests keep it, still has the key.

    Code that stops reading a field does not take it out of what another program sends.
    """
    quoted = f'"{key}":'.encode()
    return any(quoted in checkout.read(path) for path in _recordings(checkout)[:_MAX_FILES])


def _is_matched_in_any_case(checkout: Checkout, word: str) -> bool:
    """Say whether the code lowers a text, and then compares it with the word in lower case."""
    if (form := word.lower()) == word:
        return False
    paths = filter(is_own_source, checkout.files_with(form)[:_MAX_FILES])
    return any(
        _LOWERS.search(data, max(0, match.start() - _FUNCTION_BYTES), match.end())
        for data in map(checkout.read, paths)
        for match in re.finditer(rf"[\"']{re.escape(form)}[\"'].*".encode(), data)
    )


def arrives_as_data(checkout: Checkout, word: str) -> bool:
    return _is_matched_in_any_case(checkout, word) or _is_in_recorded_output(checkout, word)


def is_still_accepted(checkout: Checkout, word: str, kind: str) -> bool:
    """Say whether a string may still mean something, though the code no longer spells it so.

    A header's name has no letter case, a registry may hold the value, and a value that many tests
    still give is passed on.
    """
    if kind != "symbol" and "-" in word and usages.live_use(checkout, word.title()):
        return True
    if kind not in ("option", "config"):
        return False
    if arrives_as_data(checkout, word):
        return True
    quoted = f'"{word}"'.encode()
    if any(quoted in checkout.read(path) for path in _large_data_files(checkout)):
        return True
    paths = checkout.files_with(word)[:_MAX_FILES]
    return sum(has_line(checkout, path, word, "{0}") for path in paths) >= _MANY_TESTS
