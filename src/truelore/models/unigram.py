"""The inference model's tokenizer: the likeliest cut of each word into known pieces.

As with `core.wordpiece`, a test holds it to the output of the `tokenizers` package.
"""

import json
import re
import unicodedata
from functools import lru_cache

_UNKNOWN, _UNKNOWN_PENALTY = 3, 10.0
_DROPPED = re.compile("[\x01-\x08\x0b\x0e-\x1f\x7f\x8f\x9f]")
_GAP = re.compile("[\t\n\x0c\r \u1680\u200b\u200c\u200e\u200f\u2028\u2029\u2581\ufeff\ufffd]+")


class Unigram:
    def __init__(self, path: str) -> None:
        with open(path, "rb") as file:
            listed = json.load(file)["model"]["vocab"]
        self._known = {piece: (number, score) for number, (piece, score) in enumerate(listed)}
        self._longest = max(map(len, self._known))
        self._unknown = _UNKNOWN, min(score for _, score in listed) - _UNKNOWN_PENALTY
        self._pieces = lru_cache(maxsize=65_536)(self._split)

    def encode(self, text: str) -> list[int]:
        words = _GAP.split(_DROPPED.sub("", unicodedata.normalize("NFKC", text)))
        return [number for word in words if word for number in self._pieces(f"\u2581{word}")]

    def _split(self, word: str) -> tuple[int, ...]:
        # For each length: the best score of the word up to there, its last piece's start and id.
        best = [(0.0, 0, 0), *[(float("-inf"), 0, 0)] * len(word)]
        for start in range(len(word)):
            for end in range(start + 1, min(len(word), start + self._longest) + 1):
                piece = self._known.get(
                    word[start:end], self._unknown if end == start + 1 else None
                )
                if piece and (score := best[start][0] + piece[1]) > best[end][0]:
                    best[end] = score, start, piece[0]
        found: list[int] = []
        end = len(word)
        while end:
            _, end, number = best[end]
            if number != _UNKNOWN or found[-1:] != [_UNKNOWN]:
                found.append(number)
        return tuple(found[::-1])
