"""How likely a sentence is to be durable knowledge that stands alone.

A model of wording alone sees every sentence. The English ones that it does not dismiss are
embedded, and two more models weigh their meaning and their role in an argument too. One is for
jotted notes, where a line that reads like a rule is one. The other is for the minutes of a long
discussion, where most such lines are steps on the way.
"""

import re
from collections.abc import Sequence

import numpy as np

from truelore.documents.document import Document
from truelore.judge.embeddings import Matrix, Meaning
from truelore.judge.local import features, weights
from truelore.judge.local.rules import SPOKEN, Reading

PLAUSIBLE = 0.06  # Below this, wording alone dismisses a sentence.
_BAR_FOR_NOTES, _BAR_FOR_MINUTES = 0.45, 0.62
_BY_SIGNS = frozenset(("decision", "rule", "labelled"))
_SETTLES = _BY_SIGNS | {"intent", "settled", "practice", "principle", "quality"}
_MEETING = re.compile(r"meeting|minutes|agenda|attend|participants|\bpresent\b|議事|出席", re.I)


def talkativeness(note: Document, sentence_count: int) -> float:
    """Return 0 for a jotted note, 1 for long minutes, and a half for other long text."""
    labels = " ".join([note.path, *(heading.text for heading in note.outline.headings[:5])])
    if _MEETING.search(labels):
        return float(np.interp(sentence_count, (12, 32), (0.1, 1)))
    return float(np.interp(sentence_count, (30, 80), (0, 0.5)))


def bar(talkativeness: float) -> float:
    return _BAR_FOR_NOTES + talkativeness * (_BAR_FOR_MINUTES - _BAR_FOR_NOTES)


def settles(signs: frozenset[str]) -> bool:
    """In minutes, only what is put as settled counts, and one speaker's view does not."""
    return "decision" in signs or (SPOKEN not in signs and not _SETTLES.isdisjoint(signs))


def with_roles(wording: Matrix, vectors: Matrix) -> Matrix:
    roles = weights.probabilities("role", np.hstack([wording, vectors]))
    # At full weight the embedding would teach the models topics, which do not carry over.
    return np.hstack([wording, vectors / 2, roles])


def by_wording(texts: Sequence[str], signs: Sequence[frozenset[str]]) -> list[float]:
    scores = weights.probabilities("wording", features.wording(texts, signs))
    return [float(score) for score in scores[:, 1]]


def by_signs(signs: frozenset[str]) -> float:
    """For languages that no model was fitted on."""
    return 0.55 * bool(_BY_SIGNS & signs) + 0.1 * ("reason" in signs)


def scores(
    texts: Sequence[str], readings: Sequence[Reading], talkativeness: float, meaning: Meaning
) -> list[float]:
    signs = [reading.signs for reading in readings]
    found = by_wording(texts, signs)
    english = [index for index, reading in enumerate(readings) if reading.language == "en"]
    chosen = [texts[index] for index in english]
    rows, manner = features.wording(chosen, [signs[index] for index in english]), " by wording"
    if (vectors := meaning.of(chosen)) is not None:
        rows, manner = with_roles(rows, vectors), ""
    notes = weights.probabilities("wording" if manner else "notes", rows)[:, 1]
    minutes = weights.probabilities(f"minutes{manner}", rows)[:, 1]
    for index, score in zip(english, notes + talkativeness * (minutes - notes), strict=True):
        found[index] = float(score)
    for index, reading in enumerate(readings):
        if reading.language == "other":
            found[index] = by_signs(reading.signs)
        elif reading.signs & {"reason", "labelled"} and talkativeness <= 0.5:
            # In a jotted note, a rule or decision that is labelled so, or has a reason, is meant.
            found[index] = max(found[index], by_signs(reading.signs) - 0.05)
    return found
