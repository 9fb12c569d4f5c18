"""Score `check`, and its peers, on labelled references at the commits where they were labelled.

A case is a line of JSON: `repo`, `commit`, `file`, `line`, `text`, `kind`, and a `label` of
`broken` or `fine`.
"""

import json
import os
from collections import Counter, defaultdict
from pathlib import Path

import harness
import installs
import peers
from peers import Alarm


def _matches(project: Path, case: dict, alarm: Alarm) -> bool:
    return (
        case["line"] == alarm.line
        and os.path.realpath(project / case["file"]) == os.path.realpath(project / alarm.file)
        and (case["text"] in alarm.text or alarm.text in case["text"])
    )


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("clones", type=Path, help="a folder of full clones, each under its name")
    installs.add_options(parser)
    options = parser.parse_args()
    by_commit = defaultdict(list)
    for case in map(json.loads, options.cases.read_text(encoding="utf-8").splitlines()):
        by_commit[case["repo"].rpartition("/")[2], case["commit"]].append(case)

    tools = peers.chosen(options)
    labels, flagged = Counter(), Counter()
    for (name, commit), cases in by_commit.items():
        project = harness.checkout(options.clones / name, commit, options.work / "drift" / name)
        labels.update(case["label"] for case in cases)
        for tool in tools:
            alarms = tool.alarms(project)
            for case in cases:
                found = any(_matches(project, case, alarm) for alarm in alarms)
                flagged[tool.name, case["label"]] += found
                if tool is tools[0] and found != (case["label"] == "broken"):
                    place = f"{name} {commit[:9]} {case['file']}:{case['line']}"
                    print("false alarm:" if found else "missed:", place, case["text"], flush=True)
    harness.print_table(
        ("Tool", "Breaks found", "Fine cases flagged"),
        [
            (tool.name, *(f"{flagged[tool.name, x]} of {labels[x]}" for x in ("broken", "fine")))
            for tool in tools
        ],
    )


if __name__ == "__main__":
    main()
