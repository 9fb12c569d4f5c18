"""Fit how `ask` weighs its reader's scores, print cross-validated figures, and save the weights.

It needs clones of the repositories that benchmarks/answers.json names.
"""

import json
import pickle
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from truelore.models import reader_loading
from truelore.project.project import Project
from truelore.retrieval.ask import question, reading, run
from truelore.retrieval.ask.scoring import ScoredQuote
from truelore.retrieval.search import Searcher

BENCHMARKS = Path(__file__).resolve().parent.parent / "benchmarks"
sys.path.append(str(BENCHMARKS))

import corpora  # noqa: E402
import harness  # noqa: E402
import question_sheets  # noqa: E402

THRESHOLD = 0.69
BATCHES = ("fourth", "fifth", "independent", "second independent")  # The others are for testing.


class Example(NamedTuple):
    project: str
    batch: str
    facts: list[str]
    reading: reading.Reading


def holds(quoted: reading.Candidate | ScoredQuote, facts: Sequence[str]) -> bool:
    said = " ".join([quoted.hit.heading, *(quote.text for quote in quoted.whole)])
    return question_sheets.holds(said, facts)


def examples_of(batch: str, folder: Path, facts: dict[str, list[str]]) -> Iterator[Example]:
    if not (reader := reader_loading.load(print, wait=True)):
        raise SystemExit(1)
    with Project(str(folder)) as project, closing(Searcher(project, print)) as searcher:
        searcher.load_model(wait=True)
        for text, wanted in facts.items():
            with searcher.pinned() as snapshot:
                asked = question.read(text, run.SnapshotCounts(snapshot))
                hits = searcher.search(text, run.DEPTH, with_repeats=True)
                found = reading.read(asked, hits, reader)
            yield Example(folder.name, batch, wanted, found._replace(related=[]))


def projects(clones: Path, work: Path) -> Iterator[tuple[str, Path, dict[str, list[str]]]]:
    for each in question_sheets.load(question_sheets.SHEET):
        if each["batch"] in BATCHES:
            folder = question_sheets.project(each, clones, work)
            yield each["batch"], folder, question_sheets.facts(each)
    small = json.loads((BENCHMARKS / "questions.json").read_text(encoding="utf-8"))["projects"]
    for name, each in small.items():
        if all(map(str.isascii, each["answered"])):
            documents = {p: {"_id": p, "text": text} for p, text in each["documents"].items()}
            answered = {text: [fact] for text, fact in each["answered"].items()}
            facts = question_sheets.facts(each | {"answered": answered})
            yield "small", corpora.write(documents, work / f"ask-{name}"), facts


def fit(examples: Sequence[Example]) -> dict[str, float]:
    """A logistic regression of whether a candidate holds a fact."""
    pairs = [(one, each.facts) for each in examples for one in each.reading.candidates]
    names = list(pairs[0][0].features)
    raw = np.array([[one.features[name] for name in names] for one, _ in pairs], float)
    mean, scale = raw.mean(0), raw.std(0)
    model = LogisticRegression().fit((raw - mean) / scale, [holds(*pair) for pair in pairs])
    weights = model.coef_[0] / scale
    named = zip((*names, "bias"), (*weights, model.intercept_[0] - mean @ weights), strict=True)
    return {name: round(float(weight), 4) for name, weight in named}


def cross_validated(examples: Sequence[Example]) -> Iterator[tuple[Example, float, bool]]:
    """Yield each question with its answer's probability, and whether that answer is right."""
    for project in {each.project for each in examples}:
        weights = fit([each for each in examples if each.project != project])
        for each in examples:
            if each.project == project:
                chosen, chance = reading.to_quote(reading.scored(each.reading, weights))
                yield each, chance, any(holds(one, each.facts) for one in chosen)


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("clones", type=Path, help="a folder of the clones, each under its name")
    parser.add_argument("--reuse", action="store_true", help="keep the last run's features")
    options = parser.parse_args()
    examples: list[Example] = []
    for batch, folder, facts in projects(options.clones, options.work):
        saved = options.work / f"{folder.name}.features"
        if not (options.reuse and saved.exists()):
            saved.write_bytes(pickle.dumps(list(examples_of(batch, folder, facts))))
        examples += pickle.loads(saved.read_bytes())
    outcomes, rows = list(cross_validated(examples)), []
    for batch, threshold in product((*BATCHES, "small"), (0.6, THRESHOLD, 0.75, 0.8)):
        asked = [outcome for outcome in outcomes if outcome[0].batch == batch]
        right = [is_right for _, chance, is_right in asked if chance >= threshold]
        answered = [chance >= threshold for each, chance, _ in asked if each.facts]
        rows.append((batch, threshold, *(f"{sum(x)} of {len(x)}" for x in (right, answered))))
    harness.print_table(("Batch", "Threshold", "Hold the fact", "Answerable, answered"), rows)
    weights = fit(examples) | {"threshold": THRESHOLD}
    target = Path(reading.__file__).with_name("weights.json")
    target.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
