"""How likely each shortlisted passage is to need a correction, by a log-linear model.

`training/fit_impact.py` fits its weights.

A hidden layer ranked no better. The fit uses unlabelled history, and none of the benchmark's
repositories.
"""

import json
import os
from collections.abc import Sequence
from math import exp
from operator import mul

from truelore.impact.features import FEATURES

WEIGHTS_PATH = os.path.join(os.path.dirname(__file__), "weights.json")


def probabilities(rows: Sequence[Sequence[float]]) -> list[float]:
    """The passages compete with each other, and with there being none. So the sum is below 1."""
    with open(WEIGHTS_PATH, "rb") as file:
        fitted = json.load(file)
    weights = [fitted[name] for name in FEATURES]
    logits = [fitted["bias"] + sum(map(mul, row, weights)) for row in rows]
    highest = max([0, *logits])
    odds = [exp(logit - highest) for logit in logits]
    total = exp(-highest) + sum(odds)
    return [each / total for each in odds]
