"""Fit the models that pick a decision and its reason out of a record, and print their figures.

`decisions.json` is model-labelled. For each record it holds the offsets of the passages that state
the decision, and of those that give a reason for it.
"""

import argparse
import json
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from truelore.documents.decision_records import records
from truelore.documents.document import Document
from truelore.judge.local.decisions import entry, features, passages, reasons, statements


class Choice(NamedTuple):
    """The candidates of one record."""

    repository: str
    rows: np.ndarray
    labels: list[bool]


def choices(clones: Path) -> Iterator[tuple[str, Choice]]:
    labelled = json.loads((Path(__file__).parent / "decisions.json").read_text(encoding="utf-8"))
    for name, source in labelled.items():
        for path, (stated, reasoned) in source["records"].items():
            show = [
                "git",
                "-C",
                clones / name.replace("/", "+"),
                "show",
                f"{source['commit']}:{path}",
            ]
            document = Document(path, subprocess.check_output(show))
            record = records.find(document)[0]
            found, title = passages.of_record(document, record), passages.plain(record.title)
            if not (listed := statements.candidates(document, record, found)):
                continue
            labels = [each.passage.start in stated for each in listed]
            yield "statement", Choice(name, features.of_statements(title, listed), labels)
            if any(labels):
                statement = listed[labels.index(True)]
                if others := list(reasons.candidates(record, statement, found)):
                    rows = features.of_reasons(title, statement, others)
                    yield (
                        "reason",
                        Choice(name, rows, [c.passage.start in reasoned for c in others]),
                    )


def fit(known: Sequence[Choice]) -> LogisticRegression:
    rows, labels = np.vstack([c.rows for c in known]), np.hstack([c.labels for c in known])
    return LogisticRegression(C=0.5, max_iter=1000).fit(rows, labels)


def report(name: str, known: Sequence[Choice]) -> None:
    """Print how often a right passage is first, or in the first two, in a repository left out."""
    first = two = 0
    for train, test in GroupKFold(6).split(known, groups=[each.repository for each in known]):
        model = fit([known[index] for index in train])
        for each in (known[index] for index in test):
            ranked = [each.labels[n] for n in np.argsort(-model.decision_function(each.rows))]
            first, two = first + ranked[0], two + any(ranked[:2])
    print(f"{name:10} of {len(known)}: first {first}, among the first two {two}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="holds a clone OWNER+NAME of each repository")
    everything, weights = list(choices(parser.parse_args().clones)), {}
    for name in ("statement", "reason"):
        known = [choice for model, choice in everything if model == name]
        report(name, known)
        model = fit(known)
        weights[name] = [round(float(each), 3) for each in (*model.coef_[0], *model.intercept_)]
    Path(entry.WEIGHTS).write_text(json.dumps(weights) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
