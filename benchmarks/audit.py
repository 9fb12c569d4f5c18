"""Score `check` and `audit` together on real commits, with any model as the judge.

Run it once to write FOLDER/tasks.jsonl. Have a model that has not seen the cases answer each line
into FOLDER/answers.jsonl, and run it again. Each commit is replayed without its edits to documents,
or with `--repaired` on top of them. A proposal on a line that the maintainer left alone is printed,
to be read: it may still be right.
"""

import json
import random
import re
import statistics
from collections import Counter
from functools import lru_cache
from pathlib import Path

import changes
import harness
from harness import git
from tokenizers import Tokenizer

from truelore.documents.parsers import is_document


def replay(options, case: dict) -> Path:
    name, commit = changes.name_of(case), case["commit"]
    parent = git(options.clones / name, "rev-parse", f"{commit}^").strip()
    project = changes.at_commit(options.clones, case, parent, options.work / "changes" / name)
    if options.repaired:  # They are committed, so that `impact` cannot tell that they were edited.
        listed = git(
            project, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "HEAD", commit
        )
        paths = [f":(literal){path}" for path in listed.split("\0") if is_document(path)]
        git(project, "restore", f"--source={commit}", "-SW", "--", *paths, check=False)
        identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid")
        tree = git(project, "write-tree", "--missing-ok").strip()  # A mirror lacks large files.
        repaired = git(project, *identity, "commit-tree", "-p", "HEAD", "-m", "Edit", tree).strip()
        git(project, "update-ref", "--no-deref", "HEAD", repaired)
    changes.apply_code_edits(project, commit)
    return project


def lines_changed(project: Path, commit: str, file: str) -> set[int]:
    diff = git(project, "diff", "-U0", "--no-renames", "HEAD", commit, "--", f":(literal){file}")
    hunks = re.findall(r"(?m)^@@ -(\d+)(?:,(\d+))?", diff)
    return {int(first) + n for first, count in hunks for n in range(int(count or 1))}


def score(options, case: dict, project: Path, answers: list[dict]) -> Counter:
    cache, file = options.work / "cache", options.work / "answers.jsonl"
    file.write_text("".join(json.dumps(each) + "\n" for each in answers))
    arguments = ("audit", "--since", "HEAD", "--answers", file, "--dry-run", "--json")
    report = json.loads(harness.truelore(project, *arguments, cache=cache).output)
    counts, is_repaired = Counter({"Proposals": len(report["proposals"])}), False
    counts["Commits with a proposal"] += bool(report["proposals"])
    for each in report["proposals"]:
        lines = range(each["line"], each["line"] + each["quote"].count("\n") + 1)
        is_repaired |= any(changes.is_on_line(project, case, each | {"line": n}) for n in lines)
        agrees = not lines_changed(project, case["commit"], each["file"]).isdisjoint(lines)
        counts["Proposals on a line that the maintainer changed"] += agrees
        if options.proposals or not agrees:
            place = f"{changes.name_of(case)} {case['commit'][:8]} {each['file']}:{each['line']}"
            print("changed too:" if agrees else "to read:", place, each["why"])
            print(*(f"    {k}: {each[k]}" for k in ("before", "after", "evidence")), sep="\n")
    for each in report["refused"]:
        counts["Refused by verification"] += 1
        print("refused:", changes.name_of(case), case["commit"][:8], *each.values())
    if not options.repaired:
        findings = harness.broken(project, cache, "--since", "HEAD")
        is_flagged = any(changes.is_on_line(project, case, each) for each in findings)
        counts.update({"Found by check": is_flagged, "Found by audit": is_repaired})
        counts["Found by either"] += is_flagged or is_repaired
        if not (is_flagged or is_repaired):
            print("missed:", case["kind"], changes.describe(case))
    return counts


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("cases", type=Path, help="the folder of cases")
    parser.add_argument("clones", type=Path, help="a folder of full clones, each under its name")
    parser.add_argument("folder", type=Path, help="where the tasks and the answers are")
    parser.add_argument("--repaired", action="store_true", help="repair the documents first")
    parser.add_argument("--proposals", action="store_true", help="print every proposal")
    parser.add_argument("--tuning", action="store_true", help="the 60 that the prompt was tuned on")
    options = parser.parse_args()
    cases = changes.load(options.cases / "changes.jsonl")
    random.Random(0).shuffle(cases)
    cases = cases[:60] if options.tuning else cases[-60:]
    options.folder.mkdir(parents=True, exist_ok=True)
    given = options.folder / "answers.jsonl"
    answers = {each["id"]: each for each in changes.load(given)} if given.exists() else {}
    tasks, sizes, counts = [], [], Counter()
    for case in sorted(cases, key=changes.name_of):
        project, file = replay(options, case), options.work / "tasks.jsonl"
        arguments = ("audit", "--since", "HEAD", "--tasks", file)
        harness.truelore(project, *arguments, cache=options.work / "cache")
        own = changes.load(file)
        tasks += own
        if answers:
            replies = [answers[each["id"]] for each in own]
            sizes.append(tokens(own, replies))
            part = "set aside" if changes.name_of(case) in changes.SET_ASIDE else "tuned on"
            scored = score(options, case, project, replies) + Counter(Commits=1)
            counts.update({(title, part): count for title, count in scored.items()})
    (options.folder / "tasks.jsonl").write_text("".join(json.dumps(each) + "\n" for each in tasks))
    if answers:
        parts = ("tuned on", "set aside")
        rows = [(t, *(counts[t, p] for p in parts)) for t in sorted({key[0] for key in counts})]
        harness.print_table(("", "Tuned on", "Set aside", "All"), [(*r, sum(r[1:])) for r in rows])
        print(f"Tokens for a commit: median {statistics.median(sizes):,.0f}, most {max(sizes):,}")


def tokens(tasks: list[dict], answers: list[dict]) -> int:
    """Count the questions, their schemas and the answers, with a chat model's tokenizer."""
    texts = [each["prompt"] + json.dumps(each["schema"]) for each in tasks]
    texts += [json.dumps(each["answer"]) for each in answers]
    return sum(len(_tokenizer().encode(text).ids) for text in texts)


@lru_cache
def _tokenizer() -> Tokenizer:
    return Tokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct").compile()


if __name__ == "__main__":
    main()
