"""Count how many of `check`'s alarms are real, by the labels in `reviewed.json`.

The labels are model-labelled, from the sentence and the repository. For each repository, the file
gives a commit and the lines of each document whose alarms are `real` or `false`. An alarm with no
label is printed, and counts as false until someone has read it. No rule has been fitted to the
repositories that are marked `unseen`.
"""

import json
from collections import Counter
from pathlib import Path

import harness

LABELS = Path(__file__).with_name("reviewed.json")


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("clones", type=Path, help="a folder of full clones, each under its name")
    parser.add_argument("--unseen", action="store_true", help="those, in place of the others")
    options = parser.parse_args()
    counts: dict[str, Counter] = {}
    for repository, labels in json.loads(LABELS.read_text(encoding="utf-8")).items():
        if labels.get("unseen", False) != options.unseen:
            continue
        name = repository.rpartition("/")[2]
        scratch = options.work / "precision" / name
        project = harness.checkout(options.clones / name, labels["commit"], scratch)
        # Web links into the repository are recognised by its remote.
        harness.git(project, "config", "remote.origin.url", f"https://github.com/{repository}")
        count = counts[repository] = Counter()
        for finding in harness.broken(project, options.work / "cache"):
            file, line = finding["file"], finding["line"]
            given = (x for x in ("real", "false") if line in labels[x].get(file, ()))
            label = next(given, "unread")
            count[label] += 1
            if label == "unread":
                print(f"unread: {name} {file}:{line} {finding['text']}: {finding['evidence']}")
    counts["All"] = sum(counts.values(), Counter())
    harness.print_table(
        ("Repository", "Alarms", "Real", "False", "Unread"),
        [(name, c.total(), c["real"], c["false"], c["unread"]) for name, c in counts.items()],
    )


if __name__ == "__main__":
    main()
