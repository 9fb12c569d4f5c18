"""Whether two statements on one subject contradict: rules and the inference model, weighed."""

import math

import numpy as np

from truelore.judge.local import weights
from truelore.models.nli import Inference
from truelore.text import quantities, statement_diff, words


def ordered(first: str, second: str) -> tuple[str, str]:
    """The fuller statement is the premise."""
    return (first, second) if (len(first), first) > (len(second), second) else (second, first)


def _odds(inference: Inference) -> list[float]:
    floor = 1e-4
    return [math.log((share + floor) / (1 - share + floor)) / 4 for share in inference[:2]]


def features(premise: str, claim: str, forward: Inference, backward: Inference) -> list[float]:
    found = statement_diff.between(premise, claim)
    covered, clashes = found.covered, min(found.clashes, 1)
    agrees = bool(found.matches or found.changes) and not (
        clashes or found.doubts or found.unmatched
    )
    is_turned = found.is_negated != found.is_opposite
    is_a_comparison = any(each.bound for each in quantities.read(claim).quantities)
    strange = [name for name in words.names(claim) if name not in words.normal(premise)]
    return [
        *_odds(forward),
        *_odds(backward),
        *forward[:2],
        backward.contradiction,
        covered,
        not found.only_second and not (is_turned or clashes),
        *(2 * flag * weight for flag in (clashes, agrees, is_turned) for weight in (1, covered)),
        2 * agrees * forward.contradiction * (not is_turned) * covered,
        min(found.unmatched, 1),
        bool(strange),
        min(found.doubts, 1),
        2 * clashes * is_a_comparison,
        2 * bool(found.changes) * forward.contradiction,
        min(len(found.only_second), 4) / 2,
        2 * clashes * (len(found.only_second) < 3),
        min(len(found.only_first), 12) / 6,
        min(forward.contradiction, backward.contradiction),
    ]


def by_model(premise: str, claim: str, forward: Inference, backward: Inference) -> float:
    row = np.array([features(premise, claim, forward, backward)], np.float32)
    return float(weights.probabilities("opposition", row)[0, 1])
