"""Fit the model of `impact` on git history, print cross-validated figures, and save its weights."""

import argparse
import json
from collections.abc import Sequence
from itertools import chain, islice
from multiprocessing import Pool
from pathlib import Path

import impact_examples
import numpy as np
from impact_examples import Example
from scipy.optimize import minimize

from truelore.impact import features, model, windows

PENALTY = 0.003
FOLDS = 4


class Model:
    def __init__(self, examples: Sequence[Example]) -> None:
        usable = [each for each in examples if not each.reworded or each.labels.any()]
        rows = np.concatenate([each.features for each in usable]).astype(float)
        mean, scale = rows.mean(0), rows.std(0) + 0.05
        self._rows = np.column_stack([(rows - mean) / scale, np.ones(len(rows))])
        self._labels = np.concatenate([each.labels for each in usable])
        self._owners = np.repeat(np.arange(len(usable)), [len(each.places) for each in usable])
        self._is_harmless = self._totals(self._labels) == 0
        start = np.append(np.zeros(len(mean)), -4)
        fitted = minimize(self._loss, start, jac=True, method="L-BFGS-B").x
        self.weights = fitted[:-1] / scale
        self.bias = fitted[-1] - mean @ self.weights

    def _totals(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._owners, values)

    def _loss(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the negative log-likelihood, and its gradient."""
        odds = np.exp(np.minimum(self._rows @ weights, 60))
        total, right = 1 + self._totals(odds), self._is_harmless + self._totals(odds * self._labels)
        error = odds / total[self._owners] - odds * self._labels / right[self._owners]
        penalised = np.append(weights[:-1], 0)
        loss = np.log(total / right).mean() + PENALTY / 2 * penalised @ penalised
        return loss, error @ self._rows / len(total) + PENALTY * penalised

    def probabilities(self, example: Example) -> np.ndarray:
        odds = np.exp(example.features @ self.weights + self.bias)
        return odds / (1 + odds.sum())

    def as_json(self) -> dict[str, float]:
        named = zip((*features.FEATURES, "bias"), (*self.weights, self.bias), strict=True)
        return {name: round(float(weight), 4) for name, weight in named}


def outcome(fitted: Model, example: Example) -> tuple[bool, float]:
    """Return whether a reworded line is in the top five, and the first one's probability."""
    places, probabilities = example.places, fitted.probabilities(example)
    runs = list(islice(windows.best_runs(places, probabilities.tolist()), 5))
    is_found = any(
        path == places[run[0]].path and places[run[0]].line <= line <= places[run[-1]].end_line
        for run in runs
        for path, line in example.reworded
    )
    return is_found, probabilities[runs[0]].sum()


def cross_validate(repositories: Sequence[list[Example]]) -> None:
    """No repository is on both sides of a fold."""
    affecting, harmless = [], []
    for fold in range(FOLDS):
        rest = (each for index, each in enumerate(repositories) if index % FOLDS != fold)
        fitted = Model(list(chain(*rest)))
        for example in chain(*repositories[fold::FOLDS]):
            if example.is_whole:
                (affecting if example.reworded else harmless).append(outcome(fitted, example))
    found, scores = np.array(affecting).T
    print(f"In the top five: {found.mean():.1%} of {len(found):,} commits that reworded a line")
    for share in (0.05, 0.08, 0.1, 0.12):
        threshold = np.quantile([score for _, score in harmless], 1 - share)
        print(
            f"From {threshold:.2f}, it speaks for {(scores >= threshold).mean():.1%} of them, and "
            f"for {share:.0%} of {len(harmless):,} that edited no document"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", help="full clones, none of them from a benchmark")
    with Pool() as pool:
        repositories = pool.map(impact_examples.of_repository, parser.parse_args().clones, 1)
    cross_validate(repositories)
    fitted = Model(list(chain(*repositories))).as_json()
    Path(model.WEIGHTS_PATH).write_text(json.dumps(fitted, indent=1) + "\n")


if __name__ == "__main__":
    main()
