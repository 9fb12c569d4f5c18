"""What the benchmarks share: running truelore as a user does, timing it, and printing tables."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

TRUELORE = Path(__file__).resolve().parent.parent / "bin" / "truelore"


class Run(NamedTuple):
    seconds: float
    megabytes: float  # The peak of the largest process.
    output: str


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    default = Path(tempfile.gettempdir()) / "truelore-benchmarks"
    parser.add_argument(
        "--work", type=Path, default=default, help="scratch folder, kept between runs"
    )
    return parser


def run(command: Sequence[object], cache: Path | None = None, cwd: Path | None = None) -> Run:
    environment = os.environ | ({"XDG_CACHE_HOME": str(cache)} if cache else {})
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        arguments = list(map(str, command))
        process = subprocess.Popen(
            arguments, stdout=output, stderr=errors, env=environment, cwd=cwd
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode not in (0, 1):
            sys.exit(f"{' '.join(arguments)} failed:\n{errors.read().decode()}")
        unit = 1 << 20 if sys.platform == "darwin" else 1 << 10
        return Run(seconds, usage.ru_maxrss / unit, output.read().decode())


def truelore(project: Path, *arguments: object, cache: Path) -> Run:
    return run([TRUELORE, "-C", project, *arguments], cache)


def broken(project: Path, cache: Path, *paths: str) -> list[dict[str, Any]]:
    report = json.loads(truelore(project, "check", "--json", *paths, cache=cache).output)
    return [finding for finding in report["findings"] if finding["verdict"] == "broken"]


def forget_projects(cache: Path) -> None:
    """Make the next run cold. The model and the vectors stay."""
    shutil.rmtree(cache / "truelore" / "projects", ignore_errors=True)


def git(repository: Path, *arguments: str, check: bool = True) -> str:
    done = subprocess.run(["git", "-C", repository, *arguments], capture_output=True, check=check)
    return done.stdout.decode(errors="replace")


def checkout(source: Path, commit: str, target: Path) -> Path:
    """Put `commit` in `target`, with its whole history and no sight of later commits."""
    if not target.exists():
        target.mkdir(parents=True)
        git(target, "init", "-q")
        objects = git(source, "rev-parse", "--path-format=absolute", "--git-path", "objects")
        (target / ".git/objects/info/alternates").write_text(objects)
    for entry in git(target, "ls-files", "-t", "-z").split("\0"):
        if entry.startswith("S "):
            git(target, "update-index", "--force-remove", entry[2:])
    git(target, "read-tree", "--reset", "-u", commit, check=False)
    git(target, "read-tree", "--reset", commit)
    git(target, "update-ref", "--no-deref", "HEAD", commit)
    git(target, "checkout-index", "--all", "--force", check=False)
    # A mirror may lack its largest files; they must not look deleted.
    for path in git(target, "ls-files", "--deleted", "-z").split("\0")[:-1]:
        git(target, "update-index", "--skip-worktree", path)
    git(target, "update-index", "-q", "--refresh", check=False)
    return target


def median(runs: Iterable[Run]) -> float:
    return statistics.median(each.seconds for each in runs)


def baseline(work: Path) -> Run:
    """Time the process by which times on different machines are compared."""
    if not (python := work / "empty-venv/bin/python").exists():
        venv.create(work / "empty-venv", symlinks=True)
    return run([python, "-c", "pass"])


def print_baseline(work: Path) -> None:
    runs = [baseline(work) for _ in range(21)]
    print(f"Baseline, `python -c pass` in an empty environment: {median(runs) * 1000:.0f} ms\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in chain((header, ["---"] * len(header)), rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
