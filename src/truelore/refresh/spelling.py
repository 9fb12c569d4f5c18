"""Whether words are spelled as in some language, judged by which letter follows which.

`spelling.bin`, written by `training/fit_spelling.py`, holds the cost of each pair of letters in
each language. Text in a language is cheaper under its table than under its own letter counts,
and so is text in a related one. Shuffled, random or enciphered letters are dearer under all.
"""

import os
import unicodedata
import zlib
from collections import Counter
from functools import cache
from itertools import pairwise
from math import log
from operator import mul

SCRIPTS = ("LATIN", "CYRILLIC", "GREEK")
SYMBOLS = 33  # A space, and letters by their code modulo 32.
STEPS_PER_NAT = 16
PATH = os.path.join(os.path.dirname(__file__), "spelling.bin")

_PLAINER = dict(zip("łøßđðıæœþəɛɔħŋіїєјљњћђџґ", "losddiaoteeohnииейлнчдчг", strict=True))


class _Symbols(dict[int, int | None]):
    def __missing__(self, code: int) -> int | None:
        letter = unicodedata.normalize("NFKD", chr(code))[0]
        letter = _PLAINER.get(letter, letter)
        self[code] = ord(letter) % 32 + 1 if letter.isalpha() else 0
        return self[code]


_SYMBOLS = _Symbols()


@cache
def script_of(letter: str) -> str:
    return unicodedata.name(letter, "?").partition(" ")[0]


def pairs_in(words: list[str]) -> list[int]:
    symbols = f" {' '.join(words)} ".lower().translate(_SYMBOLS).encode()
    return [first * SYMBOLS + second for first, second in pairwise(symbols)]


@cache
def _tables(script: str) -> list[bytes]:
    with open(PATH, "rb") as file:
        data = zlib.decompress(file.read())
    size = 1 + SYMBOLS**2  # Each table starts with the number of its script.
    tables = (data[start : start + size] for start in range(0, len(data), size))
    return [table[1:] for table in tables if SCRIPTS[table[0]] == script]


def fit(words: list[str], script: str, enough: float) -> float:
    """Return the nats a letter that the best language saves, or one that saves `enough`."""
    pairs = pairs_in(words)
    counts, total = Counter(pairs), len(pairs)
    letters = Counter(pair % SYMBOLS for pair in pairs).values()
    # The second term makes up for how even a small sample understates the entropy.
    own = log(total) - sum(n * log(n) for n in letters) / total + len(letters) / (2 * total)
    best = -99.0
    for table in _tables(script):
        cost = sum(map(mul, map(table.__getitem__, counts), counts.values()))
        best = max(best, own - cost / STEPS_PER_NAT / total)
        if best >= enough:
            break
    return best
