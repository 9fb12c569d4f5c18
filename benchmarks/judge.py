"""Score the local judge's models of rationale and of sameness on public, labelled sets."""

import sys
from pathlib import Path

import harness
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.pipeline import make_pipeline

from truelore.capture.distill.duplicates import DuplicateIndex, Known, Relation

sys.path.append(str(Path(__file__).parent.parent / "training"))
import fit_judge

import examples

SEEDS = range(3)


def cross_validated(model, table, labels: np.ndarray, texts: np.ndarray, seed: int) -> np.ndarray:
    """Return each class's probability, from ten folds that keep equal texts together."""
    shares = np.zeros((len(labels), len(set(labels))))
    for fit, held in StratifiedGroupKFold(10, shuffle=True, random_state=seed).split(
        texts, labels, texts
    ):
        shares[held] = model.fit(table[fit], labels[fit]).predict_proba(table[held])
    return shares


def balanced_f1(truth: np.ndarray, answers: np.ndarray) -> float:
    """F1 as if both classes were the same size, which is what undersampling measures."""
    return f1_score(truth, answers, sample_weight=1 / np.where(truth, truth.sum(), (~truth).sum()))


def rationale(folder: Path) -> None:
    records = examples.records(folder / "sentences.jsonl.gz")
    texts, labels = (np.array([each[key] for each in records]) for key in ("text", "label"))
    classes, is_rationale, is_decision = sorted(set(labels)), labels != "none", labels == "decision"
    baseline = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), fit_judge.role_model()
    )
    models = {
        "truelore": (fit_judge.role_model(), fit_judge.role_features(texts.tolist())),
        "TF-IDF, with the same thresholds": (baseline, texts),
    }
    rows = []
    for name, (model, table) in models.items():
        figures = []
        for seed in SEEDS:
            shares = cross_validated(model, table, labels, texts, seed)
            says_rationale = shares[:, classes.index("none")] < 0.2
            says_decision = shares[:, classes.index("decision")] > 0.35
            among = f1_score(is_decision[is_rationale], says_decision[is_rationale])
            figures.append(
                (
                    balanced_f1(is_rationale, says_rationale),
                    among,
                    f1_score(is_decision, says_decision),
                )
            )
        rows.append((name, *(f"{mean:.3f}" for mean in np.mean(figures, axis=0))))
    harness.print_table(
        ("Model", "Rationale, balanced", "Decision, among rationale", "Decision, among all"), rows
    )


def duplicates(folder: Path, split: str) -> None:
    pairs = examples.records(folder / f"{split}.jsonl.gz")
    is_duplicate = np.array([pair["score"] >= fit_judge.DUPLICATE for pair in pairs])
    found = [
        DuplicateIndex([Known(p["a"], "", True)], fit_judge.EMBEDDINGS).relate(p["b"])
        for p in pairs
    ]
    automatic = (Relation.SAME, Relation.REFINES)
    rows = []
    for name, relations in (
        ("Automatic", automatic),
        ("Automatic or suggested", (*automatic, Relation.LIKELY)),
    ):
        chosen = is_duplicate[[bool(each and each[0] in relations) for each in found]]
        rows.append(
            (name, len(chosen), f"{chosen.mean():.3f}", f"{chosen.sum() / is_duplicate.sum():.3f}")
        )
    harness.print_table(("Merges", "Pairs", "Precision", "Recall"), rows)


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("condec", type=Path, help="the folder of ConDec's labelled sentences")
    parser.add_argument("stsb", type=Path, help="the folder of the STS benchmark")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    options = parser.parse_args()
    duplicates(options.stsb, options.split)
    rationale(options.condec)


if __name__ == "__main__":
    main()
