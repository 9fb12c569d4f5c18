"""Score whether words are spelled as in some language, by the pairs of letters in them.

`letter_bigrams.bin`, from `training/fit_spelling.py`, holds the negative log probability (cost) of
each pair in each language. Real text costs less under the table of its own or a related language
than under its own letter frequencies. Shuffled, random or enciphered letters cost more under all.
"""

import os
import sys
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
PATH = os.path.join(os.path.dirname(__file__), "letter_bigrams.bin")

_PLAIN_ENGLISH = 2.75  # Nats per letter. English costs about 2.5, and shuffled English 3.4.
_ASCII_LETTERS = bytes(byte if bytes([byte]).isalpha() else 32 for byte in range(256))
_ASCII_SYMBOLS = bytes(byte % 32 + 1 if byte != 32 else 0 for byte in range(256))
_BASE_LETTERS = dict(zip("łøßđðıæœþəɛɔħŋіїєјљњћђџґ", "losddiaoteeohnииейлнчдчг", strict=True))


class _Symbols(dict[int, int | None]):
    def __missing__(self, code: int) -> int | None:
        letter = unicodedata.normalize("NFKD", chr(code))[0]
        letter = _BASE_LETTERS.get(letter, letter)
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


@cache
def _english() -> list[int]:
    """The first table, indexed by two symbols that are read as one 16-bit number."""
    costs = [0] * (SYMBOLS << 8)
    for pair, cost in enumerate(_tables("LATIN")[0]):
        costs[int.from_bytes(divmod(pair, SYMBOLS), sys.byteorder)] = cost
    return costs


def is_plainly_english(text: str) -> bool:
    """A quick test of every other pair. It spares most text `fit`, which is ten times slower."""
    data = text.encode("ascii", "ignore")
    symbols = b" ".join(data.translate(_ASCII_LETTERS).split()).translate(_ASCII_SYMBOLS)
    pairs = memoryview(symbols)[: len(symbols) & ~1].cast("H")
    cost = sum(map(_english().__getitem__, pairs)) / STEPS_PER_NAT
    return len(data) > 0.9 * len(text) and cost < _PLAIN_ENGLISH * len(pairs)


def fit(words: list[str], script: str, enough: float) -> float:
    """Return the nats per letter that the best language saves. Stop once one saves `enough`."""
    pairs = pairs_in(words)
    counts, total = Counter(pairs), len(pairs)
    letters = Counter(pair % SYMBOLS for pair in pairs).values()
    # The last term corrects for a small sample, which understates the entropy.
    entropy = log(total) - sum(n * log(n) for n in letters) / total + len(letters) / (2 * total)
    best = -99.0
    for table in _tables(script):
        cost = sum(map(mul, map(table.__getitem__, counts), counts.values()))
        best = max(best, entropy - cost / STEPS_PER_NAT / total)
        if best >= enough:
            break
    return best
