"""Find the settings that a sentence describes in words, without giving their names."""

import re
from itertools import pairwise

from truelore.verify.code.checkout import Checkout
from truelore.verify.code.tree import per_tree
from truelore.verify.model import settings, spelling
from truelore.verify.model.settings import Setting
from truelore.verify.syntax.literals import UNITS

_MAX_NAMES = 6
# Parts of a constant's name that a sentence says in other words, or not at all.
_GENERIC = frozenset(
    "default max maximum min minimum limit size length len count num interval duration time per k".split()
).union(UNITS)


def _stem(word: str) -> str:
    return (
        re.sub(r"(?:ies|ing|ed|es|[sye])$", "", word) if len(word) > 4 else word.removesuffix("s")
    )


@per_tree
def _constants(checkout: Checkout) -> dict[str, list[tuple[str, set[str]]]]:
    """Return the constants, each with the telling words of its name, by the longest of those."""
    found: dict[str, list[tuple[str, set[str]]]] = {}
    for name in checkout.words.constants():
        if words := {_stem(piece) for piece in spelling.pieces(name) if piece not in _GENERIC}:
            found.setdefault(max(sorted(words), key=len), []).append((name, words))
    return found


def matching(checkout: Checkout, sentence: str, headings: str, is_common: bool) -> list[Setting]:
    """A common value, such as `true`, needs two adjacent words that spell the whole name."""
    words = re.findall(r"[a-z]+", sentence.lower().replace("times out", "timeout"))
    pairs = [pair for pair in pairwise(words) if min(map(len, pair)) > 2 and "default" not in pair]
    joined = (glue.join(pair) for pair in pairs for glue in ("_", ""))
    names = [
        "_".join(pair)
        for pair, name in zip([p for p in pairs for _ in "12"], joined, strict=True)
        if checkout.words.has(name)
    ]
    if not is_common:
        said = set(map(_stem, words))
        known = said.union(map(_stem, re.findall(r"[a-z]+", headings.rpartition("\n")[2].lower())))
        fitting = [
            (len(needed), name)
            for word in known
            for name, needed in _constants(checkout).get(word, ())
            if needed <= known and needed & said and name.count("_")
        ]
        names += [name for _, name in sorted(fitting, reverse=True)]
    found = (settings.named(checkout, name) for name in list(dict.fromkeys(names))[:_MAX_NAMES])
    return [setting for each in found for setting in each]


@per_tree
def ports(checkout: Checkout) -> list[Setting]:
    names = [name for name in checkout.words.constants() if name.endswith("_port")]
    return [
        s for name in ["port", *names[: _MAX_NAMES * 3]] for s in settings.named(checkout, name)
    ]
