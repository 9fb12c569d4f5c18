"""Score `distill`'s local judge on real meeting notes and on planted lines, and time it.

`sheet.json` holds the model-labelled verdict on each of the first 30 proposals from meeting notes
of years that the judge was not fitted on. A proposal with no label is printed, and counts as junk.
`planted.json` holds model-written notes, in which a star marks each planted line.
"""

import json
import os
import shutil
from pathlib import Path
from typing import Any

import harness

HERE = Path(__file__).parent
HELD_OUT = {
    "csharplang": "meetings/202[2-6]/*.md",
    "TSC": "meetings/202?-*.md",
    "vblang": "meetings/*/*.md",
}
FIRST = 30
MARK = " ★"


def fresh(work: Path, name: str, notes: dict[str, bytes]) -> Path:
    project = work / "notes" / name
    shutil.rmtree(project, ignore_errors=True)
    for path, data in notes.items():
        (project / "notes" / path).parent.mkdir(parents=True, exist_ok=True)
        (project / "notes" / path).write_bytes(data)
    harness.git(project, "init", "-q")
    return project


def distill(project: Path, work: Path, *options: str) -> tuple[list[dict[str, Any]], harness.Run]:
    arguments = ("distill", "--source", "notes", "--json", *options)
    run = harness.truelore(project, *arguments, cache=work / "cache")
    return json.loads(run.output)["proposals"], run


def everything(project: Path, work: Path) -> list[dict[str, Any]]:
    """Return all that the judge finds, as a knowledge base with room for it all would get."""
    output = {"knowledge_base": "kb.md", "claude_md": "AGENTS.md", "max_items_per_category": 1000}
    (project / "roomy.json").write_text(json.dumps({"output": output}))
    return distill(project, work, "--config", "roomy.json")[0]


def meetings(clones: Path, work: Path) -> None:
    sheet = json.loads((HERE / "sheet.json").read_text(encoding="utf-8"))
    rows = []
    for names in (["csharplang", "TSC"], ["TSC"], ["vblang"]):
        paths = [path for name in names for path in (clones / name).glob(HELD_OUT[name])]
        notes = {str(path.relative_to(clones)): path.read_bytes() for path in paths}
        proposals = everything(fresh(work, "meetings", notes), work)
        good = quoted = 0
        for rank, each in enumerate(proposals):
            file = each["source"]["file"].removeprefix("notes/")
            quoted += each["quote"] in notes[file].decode(errors="replace")
            place = f"{file}:{each['source']['line']} {each['id']}"
            if rank < FIRST and place not in sheet:
                print(f"unread: {place}\t{each['text']}")
            good += rank < FIRST and sheet.get(place) == "good"
        shown = f"{good} of {min(FIRST, len(proposals))}"
        rows.append((" and ".join(names), len(notes), len(proposals), shown, quoted))
    harness.print_table(("Notes", "Files", "Proposals", "Good, of the first", "Quotes found"), rows)


def planted(work: Path) -> None:
    rows = []
    for language, notes in json.loads((HERE / "planted.json").read_text(encoding="utf-8")).items():
        files = {name: "\n".join(lines).replace(MARK, "").encode() for name, lines in notes.items()}
        wanted = {
            (f"notes/{name}", number)
            for name, lines in notes.items()
            for number, line in enumerate(lines, 1)
            if line.endswith(MARK)
        }
        proposals = everything(fresh(work, language, files), work)
        found = {(each["source"]["file"], each["source"]["line"]) for each in proposals}
        rows.append((language, len(wanted), len(found & wanted), len(found - wanted)))
    harness.print_table(("Language", "Planted", "Found", "Other lines proposed"), rows)


def speed(clones: Path, work: Path) -> None:
    paths = sorted((clones / "csharplang").glob("meetings/20*/*.md"))[-500:]
    project = fresh(work, "speed", {f"meetings/{p.name}": p.read_bytes() for p in paths})
    harness.forget_projects(work / "cache")
    for vectors in (work / "cache/truelore").glob("vectors-*"):
        vectors.unlink()
    proposals, cold = distill(project, work, "--yes")
    again = [distill(project, work) for _ in range(5)]
    megabytes = sum(path.stat().st_size for path in paths) / 1e6
    row = (len(paths), f"{megabytes:.1f} MB", len(proposals), f"{cold.seconds:.1f} s")
    unchanged = (f"{harness.median(run for _, run in again):.2f} s", len(again[0][0]))
    harness.print_baseline(work)
    header = ("Notes", "Size", "Proposals", "Cold, --yes", "Unchanged", "Proposed again", "Peak")
    harness.print_table(header, [(*row, *unchanged, f"{cold.megabytes:.0f} MB")])


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument(
        "clones", type=Path, help="a folder with clones of csharplang, TSC and vblang"
    )
    options = parser.parse_args()
    os.environ["HOME"] = str(options.work / "home")  # The user's own settings stay out of it.
    meetings(options.clones, options.work)
    planted(options.work)
    speed(options.clones, options.work)


if __name__ == "__main__":
    main()
