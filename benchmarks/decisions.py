"""Score `distill`'s local judge on batches of real decision records, with default settings.

`decisions.json` is model-labelled. It lists each batch's records, with whether each holds a
decision in force, and gives a verdict for the hash of each proposal's text. A proposal is good if
it says what was decided, makes sense without its record, is in force, and has the reason where the
record gives one. A proposal with no label is printed, and counts as junk.
"""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

import harness
import notes

SHEET = Path(__file__).parent / "decisions.json"


def score(batch: str, sheet: dict[str, Any], clones: Path, work: Path) -> tuple[object, ...]:
    files, accepted = {}, set()
    for repository, path, is_in_force in sheet["batches"][batch]:
        folder, commit = repository.replace("/", "+"), sheet["commits"][repository]
        files[f"{folder}/{path}"] = harness.git(
            clones / folder, "show", f"{commit}:{path}"
        ).encode()
        accepted |= {f"notes/{folder}/{path}"} if is_in_force else set()
    proposals, _ = notes.distill(notes.fresh(work, "decisions", files), work, "--dry-run")
    good, out_of_force = [], 0
    for each in proposals:
        key, file = hashlib.sha256(each["text"].encode()).hexdigest()[:12], each["source"]["file"]
        if key not in sheet["labels"]:
            print(f"unread: {key}\t{file}\t{each['text']}")
        good += [file] if sheet["labels"].get(key) == "good" else []
        out_of_force += file not in accepted
    shares = (
        _share(len(good), len(proposals)),
        _share(len(accepted.intersection(good)), len(accepted)),
    )
    return batch, len(files), *shares, out_of_force


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.0%})"


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("clones", type=Path, help="holds a clone OWNER+NAME of each repository")
    parser.add_argument("batches", nargs="*", help="default: all")
    options = parser.parse_args()
    os.environ["HOME"] = str(options.work / "home")  # The user's own settings stay out of it.
    sheet = json.loads(SHEET.read_text(encoding="utf-8"))
    names = options.batches or sheet["batches"]
    rows = [score(name, sheet, options.clones, options.work) for name in names]
    harness.print_table(("Batch", "Records", "Good", "Decisions covered", "Not in force"), rows)


if __name__ == "__main__":
    main()
