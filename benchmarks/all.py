"""Run every benchmark, one after another, with the peers that install here. It takes hours.

One whose data is missing is named, and skipped. The clones are full, each under its own name, or
as OWNER+NAME for `decisions`. What needs a language model's answers is left out: `audit`, and the
`--tasks` of `fixes` and `handbook`.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import convert_html
import harness
import installs

_HERE = Path(__file__).parent
_DRIFT = ("worktrunk", "publishing-api", "basic-memory", "compound-engineering-plugin")
_LARGE_MANUALS = ("argo-cd", "pnpm", "openai-agents-python", "fastmcp")
_PROSE = ("handbook", "rfcs", "community", "csharplang", "TSC")


def _plan(sets: Path, clones: Path, policies: Path, peers: list[str]) -> dict[str, list[object]]:
    """Every `Path` in a benchmark's arguments must exist."""
    aws, scifact, drift = sets / "aws-docs", sets / "scifact", [clones / name for name in _DRIFT]

    def among(*names: str) -> Path:
        absent = (clones / name.rpartition("/")[2] for name in names)
        return next((path for path in absent if not path.exists()), clones)

    reviewed, commits = (
        json.loads((_HERE / f"{name}.json").read_text()) for name in ("reviewed", "commits")
    )

    return {
        "installs": [*peers],
        "notes": [among("csharplang", "TSC", "vblang")],  # Early, since it deletes the vectors.
        "first_run": [clones / "httpx"],
        "drift": [sets / "drift/cases.jsonl", among(*_DRIFT), *peers],
        "precision": [among(*reviewed)],
        "precision --unseen": [among(*reviewed)],
        "changes": [sets / "changes", clones],
        "impact": [sets / "changes", clones],
        "impact_speed": [*drift, clones / "TUnit", "--sizes", "3000"],
        "replay": [*drift],
        "site_builds": [],
        "check_speed": [*drift, clones / "TUnit", *peers],
        "index_speed": [clones / name for name in _LARGE_MANUALS],
        "search_quality": [aws, scifact],
        "search_peers": [aws, scifact, *peers],
        "search_speed": [aws, scifact],
        "ask": ["--clones", clones, "--batch", "sixth", "--batch", "unseen"],
        "decisions": [clones],
        "fixes": [among(*commits["fixes"])],
        "judge": [sets / "condec-jira", sets / "stsb"],
        "false_conflicts": [clones / name.rpartition("/")[2] for name in reviewed],
        "handbook": [clones / "handbook"],
        "policies": [policies],
        "chores": [among(*json.loads((_HERE / "chores.json").read_text()))],
        "pulse_speed": [clones / "handbook"],
        "refresh": [aws, "cost", "gates", "kills"],
        "convert_files": [
            among("open-agreements", "docx2python", "docling", "unstructured", "sarif-spec")
        ],
        "convert_html": [among(*convert_html.CLONES)],
        "screening": [aws, scifact],
        "secrets_scan": [clones / name for name in _PROSE],
        "sync_simulation": ["--jobs", "2", "--seeds", *map(str, range(2001, 2041))],
        "sync_speed": [],
        "hook_quality": [aws, scifact],
        "hook_speed": [scifact],
        "hook_tasks": [sets / "changes", clones],
        "word_vectors": [],
        "mcp_speed": [scifact],
        "page_speed": [],
        "postgres_quality": [aws, scifact],
        "postgres_speed": [],
    }


def main() -> int:
    parser = harness.options(__doc__)
    parser.add_argument("sets", type=Path, help="the folder of labelled sets")
    parser.add_argument("clones", type=Path, help="the folder of clones")
    parser.add_argument("--policies", type=Path, help="the sample for `policies`")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--node-modules", type=Path, help="the generators for `site_builds`")
    installs.add_options(parser)
    options = parser.parse_args()
    os.environ["XDG_CACHE_HOME"] = str(options.work / "cache")  # They share the model's vectors.
    peers = ["--python", options.python]
    peers += ["--driftlint-package", options.driftlint_package] * bool(options.driftlint_package)
    policies = options.policies or options.clones / "hq-core"
    plan, failed = _plan(options.sets, options.clones, policies, peers), []
    plan["site_builds"] += ["--node-modules", options.node_modules] * bool(options.node_modules)
    if unknown := set(options.only or ()) - set(plan):
        parser.error(f"there is no benchmark named {min(unknown)}; choose from {', '.join(plan)}")
    for name in options.only or plan:
        print(f"## {name}\n", flush=True)
        if absent := [each for each in plan[name] if isinstance(each, Path) and not each.exists()]:
            print(f"Skipped: there is no {absent[0]}.\n")
            continue
        script, *flags = name.split()
        command = [sys.executable, _HERE / f"{script}.py", "--work", options.work, *flags]
        command += plan[name]
        failed += [name] * bool(subprocess.run(command).returncode)
    print(f"Failed: {', '.join(failed)}." if failed else "Done.")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
