"""Time the pulse on a company vault of real prose.

Each document is five paragraphs drawn at random from a folder of Markdown. After the first run, ten
documents are edited before each of the others, which also tag twenty more.
"""

import json
import os
import random
import shutil
import time
from pathlib import Path

import harness


def build(paragraphs: list[str], count: int, home: Path) -> list[Path]:
    shutil.rmtree(home, ignore_errors=True)
    chooser, paths = random.Random(0), []
    for number in range(count):
        path = (
            home / f"companies/acme/knowledge/area-{number % 20}/topic-{number // 1000}/{number}.md"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        block = "---\ntype: guide\ntags: [handbook]\n---\n\n" * (number % 10 > 0)
        path.write_text(
            f"{block}# Page {number}\n\n" + "\n\n".join(chooser.sample(paragraphs, 5)),
            encoding="utf-8",
        )
        os.utime(path, (time.time() - chooser.randrange(120) * 86_400,) * 2)
        paths.append(path)
    (home / "companies/manifest.yaml").write_text("companies:\n  acme: {}\n")
    return paths


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("prose", type=Path, help="a folder of Markdown, such as a handbook")
    parser.add_argument("--sizes", type=int, nargs="+", default=[5000, 50_000])
    options = parser.parse_args()
    texts = (path.read_text(encoding="utf-8") for path in sorted(options.prose.glob("**/*.md")))
    paragraphs = [
        each
        for text in texts
        for each in text.split("\n\n")
        if 80 < len(each) < 800 and each[0].isalpha()
    ]
    home, cache, rows = options.work / "vault", options.work / "cache", []
    arguments = ("pulse", "--force", "--rules-only", "--json", "--budget", 7200)
    for size in options.sizes:
        paths = build(paragraphs, size, home)
        harness.forget_projects(cache)
        first, later = harness.truelore(home, *arguments, cache=cache), []
        for turn in range(3):
            for path in paths[turn * 10 : turn * 10 + 10]:
                path.write_text(
                    f"{path.read_text(encoding='utf-8')}\n\n{paragraphs[turn]}", encoding="utf-8"
                )
            later.append(harness.truelore(home, *arguments, cache=cache))
        assert not any(json.loads(run.output)["failures"] for run in (first, *later))
        peaks = (f"{max(run.megabytes for run in runs):.0f} MB" for runs in ([first], later))
        rows.append(
            (f"{size:,}", f"{first.seconds:.0f} s", f"{harness.median(later):.2f} s", *peaks)
        )
    harness.print_baseline(options.work)
    harness.print_table(
        ("Documents", "First run", "Little changed", "Peak, first", "Peak, later"), rows
    )


if __name__ == "__main__":
    main()
