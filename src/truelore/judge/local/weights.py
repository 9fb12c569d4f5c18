"""The local judge's linear models. `training/fit_judge.py` fits them and writes `weights.npz`."""

import os
from functools import cache

import numpy as np

from truelore.judge.embeddings import Matrix

PATH = os.path.join(os.path.dirname(__file__), "weights.npz")


@cache
def _weights(model: str) -> Matrix:
    with np.load(PATH) as stored:
        weights: Matrix = stored[model].astype(np.float32)
    return weights


def probabilities(model: str, features: Matrix) -> Matrix:
    """Return each class's probability for each row. The weights' last row is the intercept."""
    weights = _weights(model)
    scores = features @ weights[:-1] + weights[-1]
    exponentials = np.exp(scores - scores.max(axis=1, keepdims=True))
    result: Matrix = exponentials / exponentials.sum(axis=1, keepdims=True)
    return result
