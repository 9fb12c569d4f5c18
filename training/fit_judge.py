"""Fit the local judge's models, print their cross-validated figures, and save their weights."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

import examples
from truelore.judge import duplicates
from truelore.judge.embeddings import Embeddings
from truelore.judge.local import features, rules, scoring, weights

EMBEDDINGS = Embeddings(print)
FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)
DUPLICATE = 4  # People's score, out of 5.


def role_model() -> LogisticRegression:
    return LogisticRegression(C=10, class_weight="balanced", max_iter=2000)


def role_features(texts: Sequence[str]) -> sparse.csr_matrix:
    wording = features.wording(texts, [rules.signals_of(text) for text in texts])
    return sparse.csr_matrix(np.hstack([wording, EMBEDDINGS.embed(texts)]))


def save(name: str, model: LogisticRegression) -> None:
    matrix = np.vstack([model.coef_.T, model.intercept_])
    if matrix.shape[1] == 1:
        matrix = np.hstack([matrix * 0, matrix])
    stored = dict(np.load(weights.PATH)) if Path(weights.PATH).exists() else {}
    np.savez_compressed(weights.PATH, **stored | {name: matrix.astype(np.float16)})


def fit_roles(folder: Path) -> None:
    rows = examples.records(folder / "sentences.jsonl.gz")
    table = role_features([row["text"] for row in rows])
    save("role", role_model().fit(table, [row["label"] for row in rows]))


def fit_duplicates(folder: Path) -> None:
    pairs = examples.records(folder / "dev.jsonl.gz")
    cosines = (
        EMBEDDINGS.embed([p["a"] for p in pairs]) * EMBEDDINGS.embed([p["b"] for p in pairs])
    ).sum(1)
    kept = [
        (duplicates.features(pair["a"], pair["b"], cosine), pair["score"] >= DUPLICATE)
        for pair, cosine in zip(pairs, cosines, strict=True)
        if cosine >= duplicates.NEAR and duplicates.agree(pair["a"], pair["b"])
    ]
    table, labels = map(np.array, zip(*kept, strict=True))
    model = LogisticRegression(C=10, max_iter=2000)
    scores = cross_val_predict(model, table, labels, cv=FOLDS, method="predict_proba")[:, 1]
    report("sameness", scores, labels, sum(pair["score"] >= DUPLICATE for pair in pairs))
    save("sameness", model.fit(table, labels))


def report(name: str, scores: np.ndarray, labels: np.ndarray, positives: int = 0) -> None:
    """Print precision/recall at several thresholds."""
    cells = []
    for threshold in (0.3, 0.45, 0.55, 0.6, 0.65, 0.7):
        found = labels[scores >= threshold]
        recall = found.sum() / (positives or labels.sum())
        cells.append(f"{threshold}: {found.sum() / max(len(found), 1):.2f}/{recall:.2f}")
    print(f"{name:24}", *cells, sep="  ")


def fit_durable(name: str, known: Sequence[examples.Example], table: np.ndarray) -> None:
    """Each model learns from both kinds of note, and mostly from its own."""
    is_for_minutes = name.startswith("minutes")
    if not is_for_minutes:  # The headings of a short note are not the subjects of its lines.
        table[:, [features.column(mark) for mark in rules.CONTEXT_SIGNALS - {rules.SPOKEN}]] = 0
    rows, labels = sparse.csr_matrix(table), np.array([each.is_durable for each in known])
    is_minutes = np.array([not each.category for each in known])  # Only notes have categories.
    is_own = is_minutes == is_for_minutes
    # What a rule excludes never reaches a model, and would teach it to distrust the signals.
    is_seen = np.array([each.is_durable or not each.analysis.anti_pattern for each in known])
    weight = np.where(is_own, 1, 0.2 if is_for_minutes else 0.1)
    weighted = {"sample_weight": np.where(is_seen, weight, 0)}
    model = LogisticRegression(C=3 if is_for_minutes else 10, max_iter=2000)
    scores = cross_val_predict(
        model, rows, labels, cv=FOLDS, method="predict_proba", params=weighted
    )[:, 1]
    for index, each in enumerate(known):
        is_unsettled = is_for_minutes and not scoring.is_settled(each.analysis.signals)
        if each.analysis.anti_pattern or is_unsettled:
            scores[index] = 0
    for language in ("en", "ja"):
        if (chosen := is_own & [each.analysis.language == language for each in known]).any():
            report(f"{name}, {language}", scores[chosen], labels[chosen])
    save(name, model.fit(rows, labels, **weighted))


def fit_category(name: str, known: Sequence[examples.Example], table: np.ndarray) -> None:
    chosen = [i for i, each in enumerate(known) if each.category in features.CATEGORIES]
    rows, labels = sparse.csr_matrix(table[chosen]), np.array([known[i].category for i in chosen])
    model = LogisticRegression(C=30, max_iter=2000)
    accuracy = (cross_val_predict(model, rows, labels, cv=FOLDS) == labels).mean()
    print(f"{name:24}  accuracy {accuracy:.2f}")
    save(name, model.fit(rows, labels))


def wording(known: Sequence[examples.Example]) -> np.ndarray:
    return features.wording(
        [each.text for each in known], [each.analysis.signals for each in known]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("condec", type=Path, help="the folder of ConDec's labelled sentences")
    parser.add_argument("stsb", type=Path, help="the folder of the STS benchmark")
    parser.add_argument("clones", type=Path, help=f"holds {', '.join(examples.MEETINGS)}")
    options = parser.parse_args()
    Path(weights.PATH).unlink(missing_ok=True)
    fit_roles(options.condec)
    fit_duplicates(options.stsb)
    known = examples.everyday() + examples.jotted() + examples.meetings(options.clones)
    fit_durable("wording", known, wording(known))
    fit_category("category by wording", known, wording(known))
    english = [each for each in known if each.analysis.language == "en"]
    vectors = EMBEDDINGS.embed([each.text for each in english])
    fit_durable("minutes by wording", english, wording(english))
    for name in ("notes", "minutes"):
        fit_durable(name, english, scoring.with_roles(wording(english), vectors))
    fit_category("category", english, np.hstack([wording(english), vectors]))


if __name__ == "__main__":
    main()
