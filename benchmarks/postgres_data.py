"""A seeded corpus of any size. Words follow Zipf's law, and vectors form nested clusters."""

from functools import cache
from itertools import accumulate, count, product

import numpy as np

from truelore.models.embedding import DIMENSIONS
from truelore.releases.store import DocumentContent, DocumentVersion
from truelore.search.store import DocumentEntry, Passage

# A class holds whole topics, so what is nearest to a question is often hidden from the asker.
CLASSES = {"public": 0.6, "staff": 0.3, "finance": 0.09, "board": 0.01}
_PASSAGES = 9.3  # To a document, as in the AWS documentation, on average.
_WORDS, _VOCABULARY, _TOPICS, _SUBJECTS = 90, 200_000, 300, 20
_STOP_WORDS = "the of and to a in for you is that with or on can an your be as are by".split()
_SYLLABLES = [a + b for a in "bdfgkmnprstvz" for b in "aiou"]
_SPELLINGS = map("".join, product(_SYLLABLES, repeat=4))
_SPELT = np.array(_STOP_WORDS + [next(_SPELLINGS) for _ in range(_VOCABULARY)], object)
_RANKS = np.arange(1, len(_SPELT) + 1)
_ZIPF = np.cumsum(1 / _RANKS / (1 + _RANKS / 5000))  # As in real text, the tail falls off faster.
# As with a real model, some directions vary far more than others.
_SPECTRUM = np.arange(8, DIMENSIONS + 8) ** -0.5
_ROTATION = np.linalg.qr(np.random.default_rng(0).normal(size=(DIMENSIONS, DIMENSIONS)))[0]


def _directions(random: np.random.Generator, size: int) -> np.ndarray:
    rows = random.normal(size=(size, DIMENSIONS)) * _SPECTRUM
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _quantized(rows: np.ndarray) -> list[bytes]:
    rows = rows @ _ROTATION
    rows = np.round(rows * 127 / np.abs(rows).max(axis=1, keepdims=True)).astype(np.int8)
    return [row.tobytes() for row in rows]


@cache
def _centre(*place: int) -> np.ndarray:
    return _directions(np.random.default_rng([len(place), *place]), 1)[0]


def _words(random: np.random.Generator, topic: int, size: int) -> np.ndarray:
    ranks = np.searchsorted(_ZIPF, random.random(size) * _ZIPF[-1])
    is_jargon = random.random(size) < 0.15
    jargon = 500 + topic * 50 + np.searchsorted(_ZIPF, random.random(size) * _ZIPF[49])
    return _SPELT[np.where(is_jargon, jargon, ranks)]


def _size(number: int) -> int:
    random = np.random.default_rng([8, number])
    return max(1, round(random.lognormal(np.log(_PASSAGES) - 0.4, 0.9)))


def numbers(passages: int) -> range:
    """Return the documents that it takes to have this many."""
    totals = accumulate(map(_size, count()))
    return range(next(n for n, total in enumerate(totals, 1) if total >= passages))


def _plan(number: int) -> tuple[np.random.Generator, int, list[str], np.ndarray]:
    random = np.random.default_rng([9, number])
    topic, subject = int(random.integers(_TOPICS)), int(random.integers(_SUBJECTS))
    size = _size(number)
    texts = [" ".join(row) for row in _words(random, topic, size * _WORDS).reshape(size, -1)]
    # Cosines: 0.55 within a document, 0.4 within a subject, 0.3 within a topic, and 0.1 elsewhere.
    shared = 0.32 * _centre() + 0.45 * _centre(topic) + 0.32 * _centre(topic, subject)
    rows = shared + 0.39 * _directions(random, 1) + 0.67 * _directions(random, size)
    return random, topic, texts, rows


def content(
    name: str, access: str, title: str, texts: list[str], vectors: list[bytes]
) -> DocumentContent:
    path = f"{access}/{name}"
    version = DocumentVersion(
        0, access, name, path, access, "", "", "", 1.0, 1.0, "", bytes(256), ""
    )
    passages = [
        Passage(f"{name}:{n}", 2 * n + 1, 2 * n + 1, title, text, title, text, "")
        for n, text in enumerate(texts)
    ]
    entry = DocumentEntry(access, path, "", access, title)
    return DocumentContent(version, "\n\n".join(texts), entry, passages, vectors)


def document(number: int) -> DocumentContent:
    random, topic, texts, rows = _plan(number)
    access = list(CLASSES)[
        np.searchsorted(np.cumsum(list(CLASSES.values())), (topic + 0.5) / _TOPICS)
    ]
    title = " ".join(_words(random, topic, 5))
    return content(f"{number}.md", access, title, texts, _quantized(rows))


def question(number: int) -> tuple[str, bytes]:
    """Return 4 to 12 running words of a passage, and a vector at a cosine of 0.65 to it."""
    random, _, texts, rows = _plan(number)
    start = random.integers(_WORDS - 12)
    words = texts[0].split()[start : start + random.integers(4, 13)]
    return " ".join(words), _quantized(0.65 * rows[:1] + 0.76 * _directions(random, 1))[0]
