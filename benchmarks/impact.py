"""Replay real commits, and score `impact` and the end of a turn.

Each commit in `changes.jsonl` is applied to its parent without its edits to documents. `impact`
must list the false line, and the turn's hook should ask for a repair. For commits that changed the
product's source and no document, drawn from the same repositories, the hook should stay silent.
"""

import json
import os
import random
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import changes
import harness
from harness import git

from truelore.documents.parsers import is_document
from truelore.verify.code.filetypes import is_source
from truelore.verify.code.usages import is_product

MAX_LINES = 60
HARMLESS = 300
RECENT = 1000  # Commits, from which those are drawn.


def harmless_commits(clones: Path, repositories: list[str]) -> list[dict]:
    """Take the repositories in turn."""
    by_repository = []
    for repository in repositories:
        options = (f"-{RECENT}", "--no-merges", "--min-parents=1", "--name-only", "--format=%x00%H")
        log = git(clones / repository.rpartition("/")[2], "log", "--no-renames", *options)
        found = [
            {"repo": repository, "commit": commit, "kind": "harmless"}
            for commit, *paths in (entry.split() for entry in log.split("\0")[1:])
            if not any(map(is_document, paths))
            and any(is_source(p) and is_product(p) for p in paths)
        ]
        random.Random(0).shuffle(found)
        by_repository.append(found)
    in_turn = sorted((n, r) for r, found in enumerate(by_repository) for n in range(len(found)))
    return [by_repository[r][n] for n, r in in_turn[:HARMLESS]]


def end_turn(project: Path, conversation: str) -> str:
    """Return what the agent is asked. No deadline applies."""
    payload = {"session_id": conversation, "cwd": str(project), "hook_event_name": "Stop"}
    done = subprocess.run(
        [harness.TRUELORE, "hook", "codex", "turn"],
        input=json.dumps(payload),
        env=os.environ | {"TRUELORE_FOREGROUND": "1"},
        capture_output=True,
        text=True,
    )
    return json.loads(done.stdout or "{}").get("reason", "")


def replay(options, cases: list[dict]) -> Counter:
    """The cases are of one repository."""
    counts, cache, name = Counter(), options.work / "cache", changes.name_of(cases[0])
    clone, part = options.clones / name, changes.part_of(name)
    times = {c["commit"]: int(git(clone, "show", "-s", "--format=%ct", c["commit"])) for c in cases}
    for case in sorted(cases, key=lambda each: times[each["commit"]]):
        parent = git(clone, "rev-parse", case["commit"] + "^").strip()
        project = changes.at_commit(options.clones, case, parent, options.work / "changes" / name)
        changes.apply_code_edits(project, case["commit"])
        results = {}
        if case["kind"] != "harmless":
            report = json.loads(harness.truelore(project, "impact", "--json", cache=cache).output)
            is_listed = any(
                changes.is_on_line(project, case, each | {"line": case["line"]})
                and each["line"] <= case["line"] <= each["end_line"] < each["line"] + MAX_LINES
                for each in report["passages"]
            )
            results["In the top five"] = is_listed
            if case["kind"] == "behaviour":
                results["Of those, behaviour"] = is_listed
            if not is_listed:
                print("missed:", case["kind"], changes.describe(case), flush=True)
        if not options.ranking_only:
            asked = end_turn(project, f"{os.getpid()}-{case['commit']}")
            speaks = "correct the words" in asked
            group = "no document" if case["kind"] == "harmless" else "a false line"
            results[f"The turn's end speaks, {group}"] = speaks
            if speaks and case["kind"] == "harmless":
                print("spoke:", name, case["commit"][:8], asked.split("\n")[2][:200], flush=True)
        for title, is_met in results.items():
            counts.update({(title, part, "of"): 1, (title, part): is_met})
    return counts


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("cases", type=Path, help="the folder of cases")
    parser.add_argument("clones", type=Path, help="a folder of full clones, each under its name")
    parser.add_argument("--only", choices=changes.ONLY)
    parser.add_argument("--ranking-only", action="store_true", help="leave the hook out")
    options = parser.parse_args()
    os.environ["XDG_CACHE_HOME"] = str(options.work / "cache")
    cases = changes.chosen(options)
    repositories = sorted({case["repo"] for case in cases})
    for given in () if options.ranking_only else changes.sets(options.cases):
        cases += harmless_commits(options.clones, sorted({case["repo"] for case in given}))
    groups = [[case for case in cases if case["repo"] == each] for each in repositories]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        counts = sum(pool.map(partial(replay, options), groups), Counter())
    columns = changes.PARTS
    harness.print_table(
        ("", *map(str.capitalize, columns)),
        [
            (title, *(f"{counts[title, c]} of {counts[title, c, 'of']}" for c in columns))
            for title in sorted({key[0] for key in counts})
        ],
    )


if __name__ == "__main__":
    main()
