"""The embedding model's tokenizer: uncased BERT WordPiece.

The `tokenizers` package would add 29 MB to every install. A test holds this to its output.
"""

import json
import re
import unicodedata
from functools import lru_cache

_LONGEST_WORD = 100
_HAN = (
    "\u4e00-\u9fff\u3400-\u4dbf\uf900-\ufaff\U00020000-\U0002a6df"
    "\U0002a700-\U0002b81f\U0002b920-\U0002ceaf\U0002f800-\U0002fa1f"
)
_SPECIAL = re.compile(r"(\[(?:PAD|UNK|CLS|SEP|MASK)\])")
_WORD = re.compile(r"[^ !-/:-@\[-`{-~]+|[^ ]")


class _Plain(dict[int, str]):
    """What each character becomes, worked out when it is first met."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        kind = unicodedata.category(character)
        if character in "\t\n\r" or kind[0] == "Z":
            plain = " "
        elif kind in ("Cc", "Cf", "Co", "Cs") or character == "\ufffd":
            plain = ""
        else:
            parts = unicodedata.normalize("NFD", character)
            kept = (part.lower() for part in parts if unicodedata.category(part) != "Mn")
            plain = "".join(f" {c} " if unicodedata.category(c[0])[0] == "P" else c for c in kept)
            plain = f" {plain} " if code > 0x33FF and re.match(f"[{_HAN}]", character) else plain
        self[code] = plain
        return plain


class WordPiece:
    def __init__(self, path: str) -> None:
        with open(path, "rb") as file:
            self._ids: dict[str, int] = json.load(file)["model"]["vocab"]
        self._plain = _Plain()
        self._pieces = lru_cache(maxsize=65_536)(self._split)

    def encode(self, text: str, limit: int) -> list[int]:
        """Return at most `limit` ids, with those that open and close a text."""
        ids = [self._ids["[CLS]"]]
        for place, part in enumerate(_SPECIAL.split(text)):
            if place % 2:
                ids.append(self._ids[part])
                continue
            for word in _WORD.finditer(part.translate(self._plain)):
                if len(ids) >= limit:
                    break
                ids += self._pieces(word[0])
        return [*ids[: limit - 1], self._ids["[SEP]"]]

    def _split(self, word: str) -> tuple[int, ...]:
        """Take the longest known piece, again and again."""
        found, start = [], 0
        while start < len(word) <= _LONGEST_WORD:
            prefix = "##" * bool(start)
            ends = range(len(word), start, -1)
            if not (end := next((e for e in ends if prefix + word[start:e] in self._ids), 0)):
                break
            found.append(self._ids[prefix + word[start:end]])
            start = end
        return tuple(found) if start == len(word) else (self._ids["[UNK]"],)
