"""Score how likely a sentence is to be lasting knowledge that makes sense on its own.

A model of wording alone sees every sentence. The English ones that pass it are embedded, and two
more models also use their meaning and their role in an argument. One is for short notes, where a
line that reads like a rule is one. The other is for the minutes of a long meeting, where most such
lines are only steps in the discussion.
"""

import re
from collections.abc import Sequence

import numpy as np

from truelore.documents.document import Document
from truelore.judge.embeddings import Embeddings, Matrix
from truelore.judge.local import features, weights
from truelore.judge.local.rules import SPOKEN, Analysis

PLAUSIBLE = 0.06  # A sentence whose wording scores less is not embedded.
_NOTES_THRESHOLD, _MINUTES_THRESHOLD = 0.45, 0.62
_STRONG_SIGNALS = frozenset(("decision", "rule", "labelled"))
_SETTLED = _STRONG_SIGNALS | {"intent", "settled", "practice", "principle", "quality"}
_MEETING = re.compile(r"meeting|minutes|agenda|attend|participants|\bpresent\b|議事|出席", re.I)


def minutes_weight(note: Document, sentence_count: int) -> float:
    """Return 0 for a short note, 1 for long minutes, and 0.5 for other long text."""
    labels = " ".join([note.path, *(heading.text for heading in note.outline.headings[:5])])
    if _MEETING.search(labels):
        return float(np.interp(sentence_count, (12, 32), (0.1, 1)))
    return float(np.interp(sentence_count, (30, 80), (0, 0.5)))


def threshold(minutes_weight: float) -> float:
    return _NOTES_THRESHOLD + minutes_weight * (_MINUTES_THRESHOLD - _NOTES_THRESHOLD)


def is_settled(signals: frozenset[str]) -> bool:
    """In minutes, only what is stated as settled counts, and one speaker's view does not."""
    return "decision" in signals or (SPOKEN not in signals and not _SETTLED.isdisjoint(signals))


def with_roles(wording: Matrix, vectors: Matrix) -> Matrix:
    roles = weights.probabilities("role", np.hstack([wording, vectors]))
    # At full weight the embedding would teach the models topics, which do not generalize.
    return np.hstack([wording, vectors / 2, roles])


def by_wording(texts: Sequence[str], signals: Sequence[frozenset[str]]) -> list[float]:
    scores = weights.probabilities("wording", features.wording(texts, signals))
    return [float(score) for score in scores[:, 1]]


def by_signals(signals: frozenset[str]) -> float:
    """For languages that no model was fitted on."""
    score = 0.55 if _STRONG_SIGNALS & signals else 0.0
    return score + 0.1 if "reason" in signals else score


def scores(
    texts: Sequence[str],
    analyses: Sequence[Analysis],
    minutes_weight: float,
    embeddings: Embeddings,
) -> list[float]:
    signals = [analysis.signals for analysis in analyses]
    found = by_wording(texts, signals)
    english = [index for index, analysis in enumerate(analyses) if analysis.language == "en"]
    english_texts = [texts[index] for index in english]
    rows = features.wording(english_texts, [signals[index] for index in english])
    models = ("wording", "minutes by wording")
    if (vectors := embeddings.embed(english_texts)) is not None:
        rows, models = with_roles(rows, vectors), ("notes", "minutes")
    notes, minutes = (weights.probabilities(model, rows)[:, 1] for model in models)
    for index, score in zip(english, notes + minutes_weight * (minutes - notes), strict=True):
        found[index] = float(score)
    for index, analysis in enumerate(analyses):
        if analysis.language == "other":
            found[index] = by_signals(analysis.signals)
        elif analysis.signals & {"reason", "labelled"} and minutes_weight <= 0.5:
            # In a short note, a rule or decision with a label or a reason is taken at its word.
            found[index] = max(found[index], by_signals(analysis.signals) - 0.05)
    return found
