"""Score the pulse's checks of policies on a real tree: hq-core, with a list of its other paths."""

import json
import os
import random
import re
import shutil
from pathlib import Path

import harness

REMOVED = 30
REGISTRY = "core/workers/registry.yaml"
STALE = ("policy-path", "policy-repo", "policy-worker")


def recreate(sample: Path, tree: Path) -> None:
    shutil.rmtree(tree, ignore_errors=True)
    shutil.copytree(sample, tree, copy_function=shutil.copyfile)
    for name in (sample / "upstream-paths.txt").read_text().splitlines():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).touch()


def pulse(tree: Path, work: Path) -> dict:
    arguments = ("pulse", "--force", "--caller", "startwork", "--json")
    return json.loads(harness.truelore(tree, *arguments, cache=work / "cache").output)


def referenced(tree: Path) -> list[str]:
    """Return the paths and workers that any Rule names, found without truelore's own rules."""
    texts = [
        path.read_text() for path in tree.glob("*/policies/*.md") if path.stem != "example-policy"
    ]
    rules = "\n".join(
        rule for text in texts for rule in re.findall(r"(?ms)^## Rule.*?(?=^## |\Z)", text)
    )
    files = {
        name for name in re.findall(r"[\w.-]+(?:/[\w.-]+)+\w", rules) if (tree / name).is_file()
    }
    workers = re.findall(r'id: "(.*)"', (tree / REGISTRY).read_text())
    files |= {name for name in re.findall(r"`((?:[\w.-]+/){2,})`", rules) if (tree / name).is_dir()}
    # The registry and the policies must stay, for they are what is read.
    files = {name for name in files if not re.search("core/workers|policies/|manifest", name)}
    return sorted(files) + [name for name in workers if f"`{name}`" in rules]


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("sample", type=Path)
    options = parser.parse_args()
    os.environ["XDG_STATE_HOME"] = str(state := options.work / "state")
    tree, rows = options.work / "hq", []
    expected = json.loads((options.sample / "expected-policy-fields.json").read_text())["policies"]
    for name, has_run in (("After an earlier pulse", True), ("On the first pulse", False)):
        recreate(options.sample, tree)
        whole = pulse(tree, options.work)
        if not has_run:
            shutil.rmtree(state)
        candidates = referenced(tree)
        removed = random.Random(0).sample(candidates, min(REMOVED, len(candidates)))
        for each in removed:
            shutil.rmtree(tree / each) if each.endswith("/") else (tree / each).unlink(
                missing_ok=True
            )
            (tree / REGISTRY).write_text(
                (tree / REGISTRY).read_text().replace(f'id: "{each}"', 'id: "x"')
            )
        reported = {f["text"] for f in pulse(tree, options.work)["findings"] if f["kind"] in STALE}
        rows.append((name, len(removed), len(reported.intersection(removed))))
        shutil.rmtree(state)
    same = sum(whole["policies"].get(path) == result for path, result in expected.items())
    print(
        f"Field results as expected: {same} of {len(expected)}; reported: {len(whole['policies'])}"
    )
    print(
        "Stale in the whole tree:",
        [f["text"] for f in whole["findings"] if f["kind"] in STALE],
        "\n",
    )
    harness.print_table(("Removed", "References", "Reported"), rows)


if __name__ == "__main__":
    main()
