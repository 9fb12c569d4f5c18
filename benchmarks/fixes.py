"""Measure the learnings that `compound` draws from real commits.

With no option it runs the local judge. `--tasks` writes the questions for any model, and
`--answers` runs on its answers. Each complete learning is accepted in a scratch checkout. It is
usable if the sheet's symptom finds it, through both `search` and the prompt hook, and the sheet
grades it right.

The sheet, `commits.json`, is model-labelled:

  fixes, routine   {"owner/repository": [commit, ...]}
  symptoms         {commit: what a teammate would type}; the learning's own if there is none
  grades           {key: whether symptom, cause and remedy are right and distinct}

`--lessons` writes each learning with its key and its commit's message, for a model to grade.
"""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import harness

COLUMNS = (
    "Commits",
    "Ignored",
    "Abstained",
    "Stopped",
    "Open fields",
    "Accepted",
    "Found",
    "Ungraded",
    "Right",
    "Usable",
)
_TOP_HITS = 3


def main() -> None:
    parser = harness.options(__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("clones", type=Path, help="a folder of full clones, each under its name")
    parser.add_argument("--commits", type=Path, default=Path(__file__).with_name("commits.json"))
    step = parser.add_mutually_exclusive_group()
    step.add_argument("--tasks", type=Path, help="write every commit's question to this file")
    step.add_argument("--answers", type=Path, help="a model's answers to those questions")
    parser.add_argument("--lessons", type=Path, help="write the learnings to this file")
    options = parser.parse_args()
    os.environ["HOME"] = str(options.work / "home")  # The user's own transcripts stay out of it.
    os.environ["TRUELORE_FOREGROUND"] = "1"  # The hook has no time limit, and leaves no job behind.
    sheet, cache = json.loads(options.commits.read_text()), options.work / "cache"
    if options.tasks:
        tasks = [
            harness.truelore(project, "compound", "--commit", commit, "--tasks", "-", cache=cache)
            for _, commit, project in _checkouts(sheet, options)
        ]
        options.tasks.write_text("".join(each.output for each in tasks))
        return
    counts: dict[str, Counter[str]] = {}
    lessons = []
    for label, commit, project in _checkouts(sheet, options):
        outcomes, lesson = _learn(project, commit, sheet, options)
        counts.setdefault(label, Counter()).update(["Commits", *outcomes])
        lessons.append({"repository": project.name, "outcomes": outcomes, **lesson})
        print(project.name, commit[:8], *outcomes, flush=True)
    if options.lessons:
        options.lessons.write_text("".join(f"{json.dumps(each)}\n" for each in lessons))
    print()
    rows = ((label, *(found[name] for name in COLUMNS)) for label, found in counts.items())
    harness.print_table(("", *COLUMNS), rows)


def _checkouts(
    sheet: dict[str, Any], options: argparse.Namespace
) -> Iterator[tuple[str, str, Path]]:
    for label in ("fixes", "routine"):
        for repository, commits in sheet.get(label, {}).items():
            name = repository.rpartition("/")[2]
            for commit in commits:
                target = options.work / "fixes" / name
                shutil.rmtree(target, ignore_errors=True)  # With the last commit's learning.
                yield label, commit, harness.checkout(options.clones / name, commit, target)


def _learn(
    project: Path, commit: str, sheet: dict[str, Any], options: argparse.Namespace
) -> tuple[list[str], dict[str, Any]]:
    """Return the columns that a commit counts in, and what a grader needs."""
    cache = options.work / "cache"

    def report(*arguments: object) -> Any:
        return json.loads(harness.truelore(project, *arguments, "--json", cache=cache).output)

    # The other commits' answers are refused as unknown, and do no harm.
    answers = ("--answers", options.answers.resolve()) if options.answers else ()
    drafted = report("compound", "--commit", commit, *answers)
    lesson = {"commit": commit, "message": harness.git(project, "log", "-1", "--format=%B")}
    if not drafted["proposals"]:
        outcome = "Ignored" if drafted["action"] == "Ignore" else "Abstained"
        reasons = [*(each["reason"] for each in drafted["stopped"]), *drafted["reasons"]]
        return ["Stopped" if drafted["stopped"] else outcome], lesson | {"reasons": reasons}
    (proposal,) = drafted["proposals"]
    told = [proposal[name] for name in ("symptoms", "root_cause", "solution", "why")]
    key = hashlib.sha256(json.dumps([commit, told]).encode()).hexdigest()[:12]
    lesson |= {"key": key, **{name: proposal[name] for name in ("confidence", "limitations")}}
    if proposal["open"]:
        return ["Open fields"], lesson | {"lesson": proposal["markdown"]}
    (item,) = report("review", "accept", proposal["id"])["items"]
    if item["state"] != "accepted":
        return ["Stopped"], lesson | {"reasons": [item["error"]]}
    path = proposal["location"]
    typed = (
        sheet.get("symptoms", {}).get(commit) or (proposal["symptoms"] or [proposal["title"]])[0]
    )
    hits = report("search", typed.lstrip("-"), "--keywords", "-k", _TOP_HITS)["hits"]
    is_searched, is_served = (
        any(hit["path"] == path for hit in hits),
        path in _hook(project, typed, cache),
    )
    is_found, grade = is_searched and is_served, sheet.get("grades", {}).get(key)
    met = {
        "Found": is_found,
        "Ungraded": grade is None,
        "Right": grade,
        "Usable": is_found and grade,
    }
    lesson |= {"lesson": (project / path).read_text(), "typed": typed}
    lesson |= {"search": is_searched, "hook": is_served}
    return ["Accepted", *(name for name, is_met in met.items() if is_met)], lesson


def _hook(project: Path, prompt: str, cache: Path) -> str:
    command = [str(harness.TRUELORE), "-C", str(project), "hook", "claude", "request"]
    payload = json.dumps({"prompt": prompt, "session_id": os.urandom(8).hex()})
    variables = os.environ | {"XDG_CACHE_HOME": str(cache)}
    done = subprocess.run(command, input=payload, env=variables, capture_output=True, text=True)
    return done.stdout


if __name__ == "__main__":
    main()
