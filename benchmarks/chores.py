"""Time `status` on real repositories, and count the top chores that a maintainer would keep.

`chores.json` has each repository's commit and the labels, which are model-labelled. A chore
without a label is printed, to be read against the code.
"""

import json
from pathlib import Path

import harness

_SHEET = Path(__file__).with_name("chores.json")


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("clones", type=Path, help="a folder with a clone of each repository")
    parser.add_argument("names", nargs="*", help="default: all on the sheet")
    options = parser.parse_args()
    sheet, cache, rows = json.loads(_SHEET.read_bytes()), options.work / "cache", []
    for name in options.names or sheet:
        known = sheet.get(name, {"commit": "HEAD", "keep": {}})
        commit = harness.git(options.clones / name, "rev-parse", known["commit"]).strip()
        project = harness.checkout(options.clones / name, commit, options.work / "chores" / name)
        harness.forget_projects(cache)
        cold, *later = (
            harness.truelore(project, "status", "--json", cache=cache) for _ in range(4)
        )
        status = json.loads(later[-1].output)
        labels = [known["keep"].get(chore["start"]) for chore in status["next"]]
        for chore, label in zip(status["next"], labels, strict=True):
            if label is None:
                print(f"{name} {chore['start']}: {chore['what']}\n  {chore['evidence']}")
        times = f"{cold.seconds:.1f} s", f"{later[-1].seconds:.2f} s"
        counts = status["chores_in_all"], len(labels), labels.count(True), labels.count(None)
        rows.append((name, *counts, *times))
    harness.print_baseline(options.work)
    header = ("Repository", "Chores", "Shown", "Kept", "Unlabelled", "Cold", "Warm")
    harness.print_table(header, rows)


if __name__ == "__main__":
    main()
