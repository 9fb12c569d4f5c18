"""Plant conflicts in a real handbook, and count what `conflicts` reports.

There are two sets of 30. Edited conflicts are sentences drawn at random, with a number changed or a
rule turned around. Reworded ones, in `conflicts.json`, are model-written and share few words with
their originals, many of which leave their subject to a heading. `handbook.json` holds the
model-labelled verdict on each other conflict. One with no label is printed, and counts as false.

Rules judge both sets. For a language model, give --tasks, have it answer, and give --answers.
"""

import json
import random
import re
import shutil
from collections import Counter
from pathlib import Path

import harness

HERE = Path(__file__).parent
COUNT = 30
_SENTENCE = re.compile(
    r"(?:^|^- |(?<=\. ))((?!It |Th[ie]s|They |That |I )[A-Z][\w ,$%'-]{40,200}\.)(?= |$)"
)
_AMOUNT = r"\$\d+|\d+(?=%| (?:business )?(?:minute|hour|day|week|month|year)s)"
_EDITS = (
    (_AMOUNT, lambda m: re.sub(r"\d+", lambda n: str(int(n[0]) * 2 + 5), m[0])),
    (
        r"\b(?:must|should|is required|are required|can)\b(?!'| not)",
        lambda m: re.sub(r"^(\w+)", r"\1 not", m[0]),
    ),
    (r"\b(must|should|do|does|is|are|will) not\b", r"\1"),
)
_OPENINGS = ("", "Note that ", "As a reminder, ", "Under the current policy, ")


def edited(pages: dict[str, str], seed: int) -> list[dict[str, str]]:
    chooser, planted = random.Random(seed), []
    lines = [(file, line) for file, text in pages.items() for line in text.splitlines()]
    found = [(file, sentence) for file, line in lines for sentence in _SENTENCE.findall(line)]
    counts = Counter(sentence for _, sentence in found)
    found = [each for each in found if counts[each[1]] == 1]  # A repeated one has no one original.
    for (pattern, change), count in zip(_EDITS, (16, 8, 6), strict=True):
        fitting = [each for each in found if re.search(pattern, each[1])]
        for file, sentence in chooser.sample(fitting, count):
            text, opening = re.sub(pattern, change, sentence, count=1), chooser.choice(_OPENINGS)
            text = opening + text[0].lower() + text[1:] if opening else text
            planted.append({"file": file, "text": text, "target": chooser.choice(sorted(pages))})
    return planted


def plant(pages: dict[str, str], planted: list[dict], work: Path) -> Path:
    project = work / "handbook"
    shutil.rmtree(project, ignore_errors=True)
    harness.forget_projects(work / "cache")
    for file, text in pages.items():
        added = [f"\n\n## Notes\n\n{each['text']}\n" for each in planted if each["target"] == file]
        (project / file).parent.mkdir(parents=True, exist_ok=True)
        (project / file).write_text(text + "".join(added), encoding="utf-8")
    return project


def is_about(conflict: dict, planted: dict) -> bool:
    """Say whether one side is the planted sentence, and the other on its original's page."""
    sides = (conflict["a"], conflict["b"]), (conflict["b"], conflict["a"])
    return any(
        a["file"] == planted["target"]
        and a["text"] in planted["text"]
        and planted["file"] in [place["file"] for place in (b, *conflict["also"])]
        for a, b in sides
    )


def measure(pages: dict[str, str], planted: list[dict], work: Path, *options: str) -> tuple:
    project = plant(pages, planted, work)
    run = harness.truelore(project, "conflicts", "--json", *options, cache=work / "cache")
    labels = json.loads((HERE / "handbook.json").read_text())
    found, real, conflicts = set(), 0, json.loads(run.output)["conflicts"]
    for each in conflicts:
        hits = {p["text"] for p in planted if is_about(each, p)}
        if not hits and each["id"] not in labels:
            print(f"unread: {each['id']}\t{json.dumps([each['a'], each['b']], ensure_ascii=False)}")
        found |= hits
        real += bool(hits) or labels.get(each["id"]) == "real"
    missed = [each for each in planted if each["text"] not in found]
    (work / "missed.json").write_text(json.dumps(missed, indent=1))
    times = f"{run.seconds:.0f} s", f"{run.megabytes:.0f} MB"
    return f"{len(found)} of {len(planted)}", len(conflicts), real, *times


def main() -> None:
    parser = harness.options(__doc__)
    add = parser.add_argument
    add("clone", type=Path, help="a clone of sourcegraph/handbook")
    add("--seed", type=int, default=0, help="for the edited conflicts")
    add("--reworded", type=Path, default=HERE / "conflicts.json", help="another set of them")
    add("--tasks", type=Path, help="write the questions on the reworded set")
    add("--answers", type=Path, help="score a model's answers to them")
    options = parser.parse_args()
    paths = sorted(options.clone.glob("**/*.md"))
    pages = {
        str(path.relative_to(options.clone)): path.read_text(encoding="utf-8") for path in paths
    }
    reworded, work = json.loads(options.reworded.read_text()), options.work
    if options.tasks:
        command = "conflicts", "--tasks", str(options.tasks.absolute())
        run = harness.truelore(plant(pages, reworded, work), *command, cache=work / "cache")
        print(f"{run.output}{run.seconds:.0f} s, {run.megabytes:.0f} MB")
        return
    if options.answers:
        answers = "--answers", str(options.answers.absolute())
        rows = [("Reworded", "A model", *measure(pages, reworded, work, *answers))]
    else:
        sets = {"Edited": edited(pages, options.seed), "Reworded": reworded}
        rows = [(name, "Rules", *measure(pages, planted, work)) for name, planted in sets.items()]
    harness.print_table(("Conflicts", "Judge", "Found", "Reported", "Real", "Time", "Peak"), rows)


if __name__ == "__main__":
    main()
