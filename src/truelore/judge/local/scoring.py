"""How likely a sentence is to be durable knowledge that stands alone.

A model of wording alone sees every sentence. Those that it does not dismiss are embedded, and a
second model weighs their meaning and their role in an argument too. That one reads only English.
"""

from collections.abc import Sequence

import numpy as np

from truelore.judge import weights
from truelore.judge.local import features
from truelore.judge.local.rules import Reading
from truelore.judge.meaning import Matrix, Meaning

PLAUSIBLE = 0.15  # Below this, wording alone dismisses a sentence.
_SHORT_NOTE, _LONG_NOTE = 25, 60  # Sentences,
_LOW_BAR, _HIGH_BAR = 0.4, 0.8  # and the score that a proposal needs in each.
_BY_SIGNS = {"decision": 0.55, "rule": 0.55, "labelled": 0.55}


def bar(sentence_count: int) -> float:
    """A long discussion gives many more chances to be wrong, so it must clear a higher bar."""
    return float(np.interp(sentence_count, (_SHORT_NOTE, _LONG_NOTE), (_LOW_BAR, _HIGH_BAR)))


def with_roles(wording: Matrix, vectors: Matrix) -> Matrix:
    both = np.hstack([wording, vectors])
    return np.hstack([both, weights.probabilities("role", both)])


def by_wording(texts: Sequence[str], signs: Sequence[frozenset[str]]) -> list[float]:
    scores = weights.probabilities("durable by wording", features.wording(texts, signs))
    return [float(score) for score in scores[:, 1]]


def by_signs(signs: frozenset[str]) -> float:
    """For languages that no model was fitted on."""
    best = max((_BY_SIGNS.get(sign, 0.0) for sign in signs), default=0.0)
    return best + 0.1 * ("reason" in signs)


def scores(texts: Sequence[str], readings: Sequence[Reading], meaning: Meaning) -> list[float]:
    signs = [reading.signs for reading in readings]
    found = by_wording(texts, signs)
    english = [index for index, reading in enumerate(readings) if reading.language == "en"]
    chosen = [texts[index] for index in english]
    if (vectors := meaning.of(chosen)) is not None:
        rows = with_roles(features.wording(chosen, [signs[index] for index in english]), vectors)
        for index, score in zip(english, weights.probabilities("durable", rows)[:, 1], strict=True):
            found[index] = float(score)
    return [
        by_signs(reading.signs) if reading.language == "other" else score
        for reading, score in zip(readings, found, strict=True)
    ]
