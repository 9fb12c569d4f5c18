"""Count the learnings that `compound`'s local judge drafts from real commits.

`commits.json` lists bug fixes with explanatory messages, and routine commits. They are
model-labelled, and from repositories that the judge's rules were not written on.
"""

import json
import os
from collections import Counter
from pathlib import Path

import harness

OUTCOMES = ("Drafted", "Needs More Evidence", "Stopped", "Ignore")


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("clones", type=Path, help="a folder of full clones, each under its name")
    parser.add_argument("--commits", type=Path, default=Path(__file__).with_name("commits.json"))
    parser.add_argument("--show", action="store_true", help="print each draft's root cause")
    options = parser.parse_args()
    os.environ["HOME"] = str(options.work / "home")  # The user's own transcripts stay out of it.
    rows = []
    for label, repositories in json.loads(options.commits.read_text()).items():
        counts: Counter[str] = Counter()
        for repository, commits in repositories.items():
            name = repository.rpartition("/")[2]
            for commit in commits:
                project = harness.checkout(
                    options.clones / name, commit, options.work / "fixes" / name
                )
                arguments = ("compound", "--commit", commit, "--dry-run", "--json")
                report = json.loads(
                    harness.truelore(project, *arguments, cache=options.work / "cache").output
                )
                action = "Stopped" if report["stopped"] else report["action"]
                counts[action if action in OUTCOMES else "Drafted"] += 1
                if options.show:
                    told = [each["root_cause"] or each["why"] for each in report["proposals"]]
                    print(
                        label,
                        name,
                        commit[:7],
                        action,
                        told or report["stopped"] or report["reasons"],
                    )
        rows.append((label, counts.total(), *(counts[outcome] for outcome in OUTCOMES)))
    harness.print_table(("Commits", "Count", *OUTCOMES), rows)


if __name__ == "__main__":
    main()
