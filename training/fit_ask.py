"""Fit how `ask` weighs its reader's scores, print cross-validated figures, and save the weights.

It needs clones of the repositories that benchmarks/answers.json names.
"""

import json
import pickle
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from truelore.models import reader_loading
from truelore.project.project import Project
from truelore.retrieval.ask import question, reading, run
from truelore.retrieval.search import Searcher

BENCHMARKS = Path(__file__).resolve().parent.parent / "benchmarks"
sys.path.append(str(BENCHMARKS))

import corpora  # noqa: E402
import harness  # noqa: E402
import question_sheets  # noqa: E402

PENALTY = 2.0
THRESHOLD = 0.66
BATCHES = ("development", "second", "third", "fourth")  # Later batches are kept for testing.


class Example(NamedTuple):
    project: str
    is_answerable: bool
    features: list[dict[str, float]]  # Of each candidate.
    labels: list[bool]


def examples_of(folder: Path, facts: dict[str, list[str]]) -> Iterator[Example]:
    if not (reader := reader_loading.load(print, wait=True)):
        raise SystemExit(1)
    with Project(str(folder)) as project, closing(Searcher(project, print)) as searcher:
        searcher.load_model(wait=True)
        for text, wanted in facts.items():
            with searcher.pinned() as snapshot:
                asked = question.read(text, run.SnapshotCounts(snapshot))
                found = reading.read(asked, searcher.search(text, run.DEPTH), reader).candidates
            said = (" ".join([c.hit.heading, *(q.text for q in c.whole)]) for c in found)
            labels = [question_sheets.holds(each, wanted) for each in said]
            yield Example(folder.name, bool(wanted), [each.features for each in found], labels)


def projects(clones: Path, work: Path) -> Iterator[tuple[Path, dict[str, list[str]]]]:
    for each in question_sheets.load(question_sheets.SHEET):
        if each["batch"] in BATCHES:
            yield question_sheets.project(each, clones, work), question_sheets.facts(each)
    small = json.loads((BENCHMARKS / "questions.json").read_text(encoding="utf-8"))["projects"]
    for name, each in small.items():
        if all(map(str.isascii, each["answered"])):
            documents = {p: {"_id": p, "text": text} for p, text in each["documents"].items()}
            answered = {text: [fact] for text, fact in each["answered"].items()}
            facts = question_sheets.facts(each | {"answered": answered})
            yield corpora.write(documents, work / f"ask-{name}"), facts


def fit(examples: Sequence[Example]) -> dict[str, float]:
    """Each question is a choice among its candidates and no answer, whose logit is 0."""
    candidates = [features for each in examples for features in each.features]
    names = list(candidates[0])
    raw = np.array([[features[name] for name in names] for features in candidates], float)
    mean, scale = raw.mean(0), raw.std(0)
    rows = np.column_stack([(raw - mean) / scale, np.ones(len(raw))])
    labels = np.array([label for each in examples for label in each.labels])
    owners = np.repeat(np.arange(len(examples)), [len(each.labels) for each in examples])
    has_none = np.bincount(owners, labels) == 0

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, penalised = np.exp(np.minimum(rows @ weights, 60)), np.append(weights[:-1], 0)
        total, right = 1 + np.bincount(owners, odds), has_none + np.bincount(owners, odds * labels)
        error = odds / total[owners] - odds * labels / right[owners]
        value = np.log(total / right).sum() + PENALTY / 2 * penalised @ penalised
        return value, error @ rows + PENALTY * penalised

    fitted = minimize(loss, np.zeros(len(names) + 1), jac=True, method="L-BFGS-B").x
    weights = fitted[:-1] / scale
    named = zip((*names, "bias"), (*weights, fitted[-1] - mean @ weights), strict=True)
    return {name: round(float(weight), 4) for name, weight in named}


def cross_validated(examples: Sequence[Example]) -> Iterator[tuple[float, bool, bool]]:
    """Yield each best candidate's probability, whether it is right, and whether any could be."""
    for project in {each.project for each in examples}:
        weights = fit([each for each in examples if each.project != project])
        for each in examples:
            if each.project == project and each.features:
                chances = [reading.probability(features, weights) for features in each.features]
                yield max(chances), each.labels[int(np.argmax(chances))], each.is_answerable


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("clones", type=Path, help="a folder of the clones, each under its name")
    parser.add_argument("--reuse", action="store_true", help="keep the last run's features")
    options = parser.parse_args()
    examples: list[Example] = []
    for folder, facts in projects(options.clones, options.work):
        saved = options.work / f"{folder.name}.features"
        if not (options.reuse and saved.exists()):
            saved.write_bytes(pickle.dumps(list(examples_of(folder, facts))))
        examples += pickle.loads(saved.read_bytes())
    outcomes, rows = list(cross_validated(examples)), []
    for threshold in (0.6, THRESHOLD, 0.7, 0.8):
        _, right, answered = zip(*(each for each in outcomes if each[0] >= threshold), strict=True)
        share = sum(answered) / sum(each.is_answerable for each in examples)
        rows.append((threshold, f"{np.mean(right):.0%} of {len(right)}", f"{share:.0%}"))
    harness.print_table(("Threshold", "Answers that hold the fact", "Answerable, answered"), rows)
    weights = fit(examples) | {"threshold": THRESHOLD}
    target = Path(reading.__file__).with_name("weights.json")
    target.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
