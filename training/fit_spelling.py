"""Count pairs of letters in many languages, and save the tables that screening uses."""

import argparse
import gettext
import re
import zlib
from collections import Counter, defaultdict
from math import log
from pathlib import Path
from pydoc_data.topics import topics

from truelore.refresh.quarantine import letter_bigrams

MIN_WORDS = 400
SIZE = letter_bigrams.SYMBOLS


def words_in(text: str) -> set[str]:
    text = re.sub(r"%\(\w+\)\w|\{\w*\}|<[^>]*>", " ", text)
    return set(re.findall(r"[^\W\d_]+", text.lower()))


def vocabularies(folder: Path) -> dict[str, set[str]]:
    english = words_in(" ".join(topics.values()))
    found: dict[str, set[str]] = defaultdict(set)
    for path in sorted(folder.rglob("*.mo")):
        locale = path.parent.parent.name
        with path.open("rb") as file:
            catalog = gettext.GNUTranslations(file)._catalog
        for key, translated in catalog.items():
            source = words_in(key if isinstance(key, str) else key[0])
            english |= source
            if source and not locale.startswith("en"):
                language = locale if "Latn" in locale else locale[:3].strip("_")
                found[language] |= words_in(translated) - source
    return {"en": english, **dict(sorted(found.items()))}


def table(words: list[str]) -> bytes:
    counts = Counter(letter_bigrams.pairs_in(words))
    letters = Counter(pair % SIZE for pair in counts.elements())
    costs = []
    for first in range(SIZE):
        row = [
            counts[first * SIZE + second] + 5 * (letters[second] + 30) / counts.total()
            for second in range(SIZE)
        ]
        costs += [round(-log(count / sum(row)) * letter_bigrams.STEPS_PER_NAT) for count in row]
    return bytes(min(cost, 7 * letter_bigrams.STEPS_PER_NAT) for cost in costs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogs", type=Path, help="Django 5.2's wheel, unpacked")
    tables, names = [], []
    for name, vocabulary in vocabularies(parser.parse_args().catalogs).items():
        scripts = {word: letter_bigrams.script_of(word[0]) for word in sorted(vocabulary)}
        for script, count in Counter(scripts.values()).most_common(1):
            if script in letter_bigrams.SCRIPTS and count >= MIN_WORDS:
                words = [word for word in scripts if scripts[word] == script]
                tables.append(bytes([letter_bigrams.SCRIPTS.index(script)]) + table(words))
                names.append(name)
    Path(letter_bigrams.PATH).write_bytes(zlib.compress(b"".join(tables), 9))
    print(f"{len(names)} languages: {' '.join(names)}")


if __name__ == "__main__":
    main()
