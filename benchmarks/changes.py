"""Replay real commits that made a document false, and score `check` on what it reports.

The folder of cases has three files of JSON lines. Each line gives `repo`, `commit`, `file`, `line`,
`text` and `kind`.

  changes.jsonl  The commit changed code and corrected the line. It is applied to its parent
                 without its edits to documents, and `check --since HEAD` must flag the line.
  repairs.jsonl  The line was false at the commit, and a maintainer repaired it later.
  alarms.jsonl   `check` once flagged the line. Its `label` is `broken` or `fine`.

`unseen.jsonl`, beside this script, has more changes, model-labelled without running truelore. They
are the first four real ones in each repository, of its shuffled commits in which a token left both
the code and a document. Fit no rule to them: they show what to expect on a new repository.
"""

import json
import os
from collections import Counter
from itertools import chain
from pathlib import Path

import harness
from harness import git

# These are scored apart, as the rules were tuned on them last. Of the repositories that appear in
# `changes.jsonl` alone, they are the five whose names have the lowest SHA-256.
SET_ASIDE = ("litestream", "httpx", "claude-code-action", "got", "hk")
PARTS = ("tuned on", "set aside", "unseen")
ONLY = tuple(part.replace(" ", "-") for part in PARTS)
_DOCUMENTS = (".md", ".mdx", ".mdc", ".markdown", ".rst")


def name_of(case: dict) -> str:
    return case["repo"].rpartition("/")[2]


def load(path: Path) -> list[dict]:
    return list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))


_UNSEEN = load(Path(__file__).with_name("unseen.jsonl"))


def part_of(name: str) -> str:
    if name in map(name_of, _UNSEEN):
        return "unseen"
    return "set aside" if name in SET_ASIDE else "tuned on"


def sets(folder: Path) -> tuple[list[dict], list[dict]]:
    return load(folder / "changes.jsonl"), _UNSEEN


def chosen(options) -> list[dict]:
    """Return the changes of the part that `--only` names, or of all."""
    cases = chain(*sets(options.cases))
    return [c for c in cases if options.only in (None, part_of(name_of(c)).replace(" ", "-"))]


def at_commit(clones: Path, case: dict, commit: str, scratch: Path) -> Path:
    if scratch.exists():
        git(scratch, "clean", "-fdxq")
    harness.checkout(clones / name_of(case), commit, scratch)
    git(scratch, "config", "remote.origin.url", f"https://github.com/{case['repo']}")
    return scratch


def apply_code_edits(project: Path, commit: str) -> None:
    """Leave the commit's edits to all but documents in the work tree, uncommitted."""
    changed = git(project, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "HEAD", commit)
    paths = [path for path in changed.split("\0")[:-1] if not path.lower().endswith(_DOCUMENTS)]
    for first in range(0, len(paths), 200):
        literal = (f":(literal){path}" for path in paths[first : first + 200])
        git(project, "restore", f"--source={commit}", "--worktree", "--", *literal, check=False)


def is_on_line(project: Path, case: dict, finding: dict) -> bool:
    same_file = os.path.realpath(project / case["file"]) == os.path.realpath(
        project / finding["file"]
    )
    return same_file and finding["line"] == case["line"]


def describe(case: dict) -> str:
    return f"{name_of(case)} {case['commit'][:8]} {case['file']}:{case['line']} {case['text']}"


def _changes(options, cases: list[dict]) -> None:
    counts, cache = Counter(), options.work / "cache"
    for case in cases:
        parent = git(options.clones / name_of(case), "rev-parse", case["commit"] + "^").strip()
        project = at_commit(options.clones, case, parent, options.work / "changes" / name_of(case))
        apply_code_edits(project, case["commit"])
        findings = harness.broken(project, cache, "--since", "HEAD")
        is_flagged = any(is_on_line(project, case, each) for each in findings)
        part = part_of(name_of(case))
        for kind in (case["kind"], "All"):
            counts[kind, part] += 1
            counts[kind, part, "flagged"] += is_flagged
        if not is_flagged:
            print("missed:", case["kind"], describe(case), flush=True)
        for each in findings if options.alarms else ():
            place = f"{name_of(case)} {case['commit'][:8]} {each['file']}:{each['line']}"
            print("alarm:", place, each["kind"], each["text"], "|", each["evidence"], flush=True)
    harness.print_table(
        ("Kind", *(f"Flagged, {part}" for part in PARTS)),
        [
            (kind, *(f"{counts[kind, part, 'flagged']} of {counts[kind, part]}" for part in PARTS))
            for kind in [*sorted({case["kind"] for case in cases}), "All"]
        ],
    )


def _standing(options, groups: dict[str, list[dict]]) -> None:
    """Score cases that stand at their own commit."""
    rows, reports = [], {}
    for title, cases in groups.items():
        flagged = 0
        for case in cases:
            project = options.work / "changes" / name_of(case)
            if case["commit"] not in reports:
                at_commit(options.clones, case, case["commit"], project)
                reports[case["commit"]] = harness.broken(project, options.work / "cache")
            is_flagged = any(is_on_line(project, case, each) for each in reports[case["commit"]])
            flagged += is_flagged
            if is_flagged == (case.get("label") == "fine"):
                print("false alarm:" if is_flagged else "missed:", describe(case), flush=True)
        rows.append((title, f"{flagged} of {len(cases)}"))
    harness.print_table(("Cases", "Flagged"), rows)


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("cases", type=Path, help="the folder of cases")
    parser.add_argument("clones", type=Path, help="a folder of full clones, each under its name")
    parser.add_argument("--only", choices=(*ONLY, "standing"))
    parser.add_argument("--alarms", action="store_true", help="print every alarm of each replay")
    options = parser.parse_args()
    if options.only != "standing":
        _changes(options, [case for case in chosen(options) if case["kind"] != "behaviour"])
    if options.only in (None, "standing"):
        repairs, alarms = (load(options.cases / f"{name}.jsonl") for name in ("repairs", "alarms"))
        groups = {
            "Decidable repairs": [case for case in repairs if case["decidable"]],
            "Real alarms": [case for case in alarms if case["label"] == "broken"],
            "False alarms": [case for case in alarms if case["label"] == "fine"],
        }
        _standing(options, groups)


if __name__ == "__main__":
    main()
