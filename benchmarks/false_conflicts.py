"""Count what the rules of `conflicts` report on code repositories, where real conflicts are rare.

Each report is printed, to be read.
"""

import json
from pathlib import Path

import harness


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("clones", type=Path, nargs="+", help="clones, which may be bare")
    options = parser.parse_args()
    cache, rows = options.work / "cache", []
    for clone in options.clones:
        commit = harness.git(clone, "rev-parse", "HEAD").strip()
        project = harness.checkout(clone, commit, options.work / "conflicts" / clone.name)
        run = harness.truelore(project, "conflicts", "--rules-only", "--json", cache=cache)
        conflicts = json.loads(run.output)["conflicts"]
        for side in (each[name] for each in conflicts for name in "ab"):
            print(f"{clone.name}/{side['file']}:{side['line']}: {side['text']}")
        rows.append((clone.name, len(conflicts), f"{run.seconds:.1f} s"))
    harness.print_table(("Repository", "Reported", "Time"), rows)


if __name__ == "__main__":
    main()
