"""The probability that two statements contradict: a linear model over rules and NLI scores."""

import math

import numpy as np

from truelore.judge.local import weights
from truelore.models.nli import NliScores
from truelore.text import quantities, statement_diff, words


def ordered(first: str, second: str) -> tuple[str, str]:
    """Return the premise, which is the longer statement, and then the claim."""
    return (first, second) if (len(first), first) > (len(second), second) else (second, first)


def _logits(scores: NliScores) -> list[float]:
    floor = 1e-4
    return [math.log((p + floor) / (1 - p + floor)) / 4 for p in scores[:2]]


def features(premise: str, claim: str, forward: NliScores, backward: NliScores) -> list[float]:
    """The stored weights were fitted on these values, in this order. A flag is 0.0 or 1.0."""
    diff = statement_diff.between(premise, claim)
    mismatch = float(diff.conflicting > 0)
    is_disputed = diff.conflicting or diff.doubtful or diff.unmatched
    agreement = float(bool(diff.matches or diff.changes) and not is_disputed)
    inversion = float(diff.is_negated != diff.is_opposite)
    has_bound = any(each.bound for each in quantities.read(claim).quantities)
    has_new_name = any(name not in words.normal(premise) for name in words.names(claim))
    flags = (mismatch, agreement, inversion)
    return [
        *_logits(forward),
        *_logits(backward),
        *forward[:2],
        backward.contradiction,
        diff.covered,
        float(not (diff.only_second or inversion or mismatch)),
        *(2 * flag * weight for flag in flags for weight in (1, diff.covered)),
        2 * agreement * forward.contradiction * (1 - inversion) * diff.covered,
        min(diff.unmatched, 1),
        float(has_new_name),
        min(diff.doubtful, 1),
        2 * mismatch if has_bound else 0,
        2 * forward.contradiction if diff.changes else 0,
        min(len(diff.only_second), 4) / 2,
        2 * mismatch if len(diff.only_second) < 3 else 0,
        min(len(diff.only_first), 12) / 6,
        min(forward.contradiction, backward.contradiction),
    ]


def by_model(premise: str, claim: str, forward: NliScores, backward: NliScores) -> float:
    row = np.array([features(premise, claim, forward, backward)], np.float32)
    return float(weights.probabilities("opposition", row)[0, 1])
