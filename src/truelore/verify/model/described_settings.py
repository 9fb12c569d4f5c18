"""Find the settings that a sentence describes in words, without giving their names."""

import re
from itertools import pairwise

from truelore.text.stopwords import STATEMENT
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.tree import per_tree
from truelore.verify.model import settings, spelling
from truelore.verify.model.settings import Setting
from truelore.verify.syntax.literals import UNITS

_MAX_NAMES = 6
# Parts of a constant's name that a sentence says in other words, or not at all.
_GENERIC = frozenset(
    """
    default defaults max maximum min minimum limit size length len count num number interval
    duration time per value set
    """.split()
).union(UNITS)


def words_of(sentence: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"\btim(?:es?|ed|ing) out\b", "timeout", sentence.lower()))


def telling(words: list[str]) -> set[str]:
    return {
        word for word in words if len(word) > 2 and word not in _GENERIC and word not in STATEMENT
    }


@per_tree
def _constants(checkout: Checkout) -> dict[str, list[tuple[str, set[str]]]]:
    """Return the constants, each with the telling words of its name, by the longest of those."""
    found: dict[str, list[tuple[str, set[str]]]] = {}
    for name in checkout.words.constants():
        pieces = [piece for piece in name.split("_") if piece and piece not in _GENERIC]
        if stems := set(map(spelling.stem, pieces)):
            found.setdefault(max(sorted(stems), key=len), []).append((name, stems))
    return found


def matching(
    checkout: Checkout, words: list[str], heading: list[str], is_common: bool
) -> list[Setting]:
    """A common value, such as `true`, needs two adjacent words that spell the whole name."""
    pairs = (pair for pair in pairwise(words) if len(telling([*pair])) == 2)
    has = checkout.words.has
    names = ["_".join(pair) for pair in pairs if has("_".join(pair)) or has("".join(pair))]
    if not is_common:
        said = set(map(spelling.stem, words))
        known = said.union(map(spelling.stem, heading))
        fitting = [
            (len(needed), name)
            for word in known
            for name, needed in _constants(checkout).get(word, ())
            if needed <= known and needed & said
        ]
        names += [name for _, name in sorted(fitting, reverse=True)]
    found = (settings.named(checkout, name) for name in list(dict.fromkeys(names))[:_MAX_NAMES])
    return [setting for each in found for setting in each]


@per_tree
def ports(checkout: Checkout) -> list[Setting]:
    names = [name for name in checkout.words.constants() if name.endswith("_port")]
    found = (settings.named(checkout, name) for name in ["port", *names[: _MAX_NAMES * 3]])
    return [setting for each in found for setting in each]
