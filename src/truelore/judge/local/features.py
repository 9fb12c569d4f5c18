"""A sentence's feature vector. `weights.npz` was fitted on these, so a change needs a new fit."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from truelore.judge.embeddings import Matrix
from truelore.text import words

BUCKETS = 8192
CATEGORIES = ("business-rules", "design-principles", "quality-criteria", "technical-decisions")
_SIGNAL_WEIGHT = 0.3
# A sentence that names its subject can stand alone; one that says "the method" or "it" seldom can.
_COUNTED = {
    "code": re.compile(r"`[^`]+`"),
    "definite": re.compile(r"\b[Tt]he [a-z]"),
    "opens definite": re.compile(r"^The [a-z]"),
    "pronoun": re.compile(r"\b(?:it|its|they|them|their|this|that|these|those)\b"),
    "person": re.compile(r"\b(?:I|[Yy]ou|[Hh]e|[Ss]he|my)\b|@\w"),
    "ticket": re.compile(r"#\d|https?://"),
    "continues": re.compile(r"\b(?:also|still|same|similar\w*|again|too|either|original\w*)\b"),
    "sentence": re.compile(r"^[A-Z`].*\.$"),
}


def _terms(text: str) -> set[str]:
    prose = re.sub(r"\d+", "0", words.plain(re.sub(r"`[^`]*`", "code", text)).lower())
    if words.is_unspaced(prose):
        prose = prose.rstrip("。") + "$"
        return {prose[at : at + size] for size in (1, 2, 3) for at in range(len(prose))}
    tokens = re.findall(r"\w+(?:'\w+)?|[?!:;(\"]", prose)
    pairs = map(" ".join, pairwise(["^", *tokens, "$"]))
    return {*tokens, *pairs, *(f"-{token[-3:]}" for token in tokens if len(token) > 4)}


def _shape(text: str) -> Iterator[str]:
    yield f"size {min(len(words.content(text)).bit_length(), 5)}"
    for name, pattern in _COUNTED.items():
        yield from (f"{name} {n}" for n in range(min(len(pattern.findall(text)), 3)))


def _bucket(term: str) -> int:
    return zlib.crc32(term.encode(errors="replace")) % BUCKETS


def column(signal: str) -> int:
    return _bucket(f"#{signal}")


def wording(texts: Sequence[str], signals: Sequence[Iterable[str]]) -> Matrix:
    """Return a row for each text: its hashed words, its shape, and the rules' signals."""
    rows = np.zeros((len(texts), BUCKETS), np.float32)
    for row, text, found in zip(rows, texts, signals, strict=True):
        buckets = list({_bucket(term) for term in _terms(text)})
        row[buckets] = len(buckets) ** -0.5
        row[[column(signal) for signal in (*found, *_shape(text))]] += _SIGNAL_WEIGHT
    return rows
