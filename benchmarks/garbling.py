"""Ways in which a document is damaged, and ways in which it is merely edited."""

import base64
import codecs
import random
import re
import string
from collections.abc import Callable

Change = Callable[[str, random.Random], str]

_NOUNS = """
    anchor basket candle desert engine forest garden hammer island jacket kettle ladder marble
    needle orange pencil quartz river saddle tunnel umbrella valley window yellow zebra purple
    """.split()


def _shuffled(pieces: list[str], chance: random.Random) -> list[str]:
    return chance.sample(pieces, len(pieces))


def _each_word(change: Change, pattern: str = r"[^\W\d_]+") -> Change:
    return lambda text, chance: re.sub(pattern, lambda word: change(word[0], chance), text)


def _letters(text: str, chance: random.Random) -> str:
    return "".join(_shuffled(list(text), chance))


def _drawn_from(alphabet: str) -> Change:
    return lambda text, chance: "".join(chance.choices(alphabet, k=len(text)))


def _second_half(text: str, chance: random.Random) -> str:
    return text[: len(text) // 2] + _each_word(_letters)(text[len(text) // 2 :], chance)


def _substituted(text: str, chance: random.Random) -> str:
    key = _letters(string.ascii_lowercase, chance)
    return text.lower().translate(str.maketrans(string.ascii_lowercase, key))


def _accented(text: str) -> str:
    return text.replace("'", "’").replace("e ", "é ")


DAMAGE: dict[str, Change] = {
    "emptied": lambda text, chance: chance.choice(["", "\n", " \n\n"]),
    "binary noise": lambda text, chance: chance.randbytes(len(text)).decode("latin-1"),
    "replacement characters": lambda text, chance: re.sub("[aeо的の]", "\ufffd", text),
    "UTF-8 read as Latin-1": lambda text, chance: _accented(text).encode().decode("latin-1"),
    "UTF-8 read as UTF-16": lambda text, chance: text.encode().decode("utf-16-le", "ignore"),
    "base64": lambda text, chance: base64.encodebytes(text.encode()).decode(),
    "hexadecimal": lambda text, chance: text.encode().hex(),
    "repeated filler": lambda text, chance: "lorem ipsum dolor " * (len(text) // 18 + 10),
    "letters masked": _each_word(lambda word, chance: "x" * len(word)),
    "ROT13": lambda text, chance: codecs.encode(text, "rot13"),
    "letters substituted": _substituted,
    "all characters shuffled": _letters,
    "letters shuffled in each word": _each_word(_letters),
    "letters shuffled in long words": _each_word(_letters, r"[^\W\d_]{4,}"),
    "letters shuffled in the second half": _second_half,
    "random letters": _each_word(_drawn_from(string.ascii_lowercase)),
    "random characters": _drawn_from(string.printable[:95]),
    "random Chinese characters": _drawn_from("".join(map(chr, range(0x4E00, 0x9FA5)))),
    "reversed": lambda text, chance: text[::-1],
    "words shuffled": lambda text, chance: " ".join(_shuffled(text.split(), chance)),
    "random real words": lambda text, chance: " ".join(chance.choices(_NOUNS, k=len(text) // 6)),
    "cut to its first line": lambda text, chance: text.strip().partition("\n")[0][:60],
    "cut at a tenth": lambda text, chance: text[: len(text) // 10],
}


def _paragraphs(change: Callable[[list[str], random.Random], list[str]]) -> Change:
    return lambda text, chance: "\n\n".join(change(text.split("\n\n"), chance))


EDITS: dict[str, Change] = {
    "a sentence added": lambda text, chance: f"{text}\n\nRefunds now take 7 days.\n",
    "figures changed": _each_word(lambda figure, chance: str(int(figure) + 1), r"\b[0-9]{1,3}\b"),
    "a third of the paragraphs removed": _paragraphs(
        lambda all_, chance: [each for n, each in enumerate(all_) if n % 3 != 2]
    ),
    "paragraphs reordered": _paragraphs(_shuffled),
    "lines sorted": lambda text, chance: "\n".join(sorted(text.splitlines())),
    "in capitals": lambda text, chance: text.upper(),
}
