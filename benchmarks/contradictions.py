"""Score the decision that two statements contradict, on labelled pairs."""

import sys
from pathlib import Path

import harness
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from truelore.judge import contradiction
from truelore.models import nli
from truelore.models.nli_cache import CachedNliModel

sys.path.append(str(Path(__file__).parent.parent / "training"))
import examples


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="JSON lines: evidence, claim, label")
    nli.MODEL.download()
    rows = []
    for path in parser.parse_args().sets:
        labelled = examples.pairs(path)
        pairs = [contradiction.ordered(first, second) for first, second, _ in labelled]
        inferred = CachedNliModel().both_ways(pairs)
        alone = CachedNliModel().both_ways([(first, second) for first, second, _ in labelled])
        answers = {
            "Rules and model": [
                contradiction.by_model(*pair, *both) >= 0.5
                for pair, both in zip(pairs, inferred, strict=True)
            ],
            "Model alone": [forward.contradiction == max(forward) for forward, _ in alone],
        }
        truth = [label for _, _, label in labelled]
        for name, said in answers.items():
            scores = precision_recall_fscore_support(truth, said, average="binary")[:3]
            figures = (f"{each:.3f}" for each in (accuracy_score(truth, said), *scores))
            rows.append((path.parent.name, len(truth), name, *figures))
    harness.print_table(
        ("Set", "Pairs", "Decided by", "Accuracy", "Precision", "Recall", "F1"), rows
    )


if __name__ == "__main__":
    main()
