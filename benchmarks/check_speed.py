"""Time `check` as a whole process: with no cache, again, after an edit, and with `--since`.

`--since` is timed on each of the last commits in turn. Peers run beside it.
"""

import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import harness
import installs
import peers
import synthetic
from harness import Run, git, median
from peers import Checker

_REPEATS = 5
_COMMITS = 9


def _cold(tool: Checker, project: Path) -> Iterator[Run]:
    for _ in range(3):
        harness.forget_projects(tool.cache)
        yield tool.run(project)


def _after_edits(tool: Checker, project: Path) -> Iterator[Run]:
    """Change a source file before each run, so that no whole answer can be reused."""
    patterns = ("*.py", "*.ts", "*.go", "*.rs", "*.rb", "*.java")
    path = project / git(project, "ls-files", "-z", *patterns).partition("\0")[0]
    original = path.read_bytes()
    try:
        for count in range(1, _REPEATS + 1):
            path.write_bytes(original + b"\n" * count)
            yield tool.run(project)
    finally:
        path.write_bytes(original)


def _since_each_commit(tool: Checker, project: Path) -> Iterator[Run]:
    log = git(project, "rev-list", "--first-parent", "--reverse", f"-{_COMMITS + 1}", "HEAD")
    for number, commit in enumerate(log.split()):
        git(project, "checkout", "-q", commit)
        time.sleep(1)
        git(project, "status")
        arguments = ("--since", "HEAD~") if number else ()
        run = harness.truelore(project, "check", *arguments, cache=tool.cache)
        if number:  # The first one warms the cache.
            yield run


def _of_peer(tool: Checker, project: Path) -> str:
    first = tool.run(project)
    runs = [first] if first.seconds > 5 else [tool.run(project) for _ in range(3)]
    return f"{median(runs):.2f} s, {first.megabytes:.0f} MB"


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("clones", nargs="*", type=Path, help="full clones")
    parser.add_argument("--sizes", nargs="*", type=int, default=[300, 3000, 30000])
    installs.add_options(parser)
    options = parser.parse_args()
    truelore, *others = peers.chosen(options)
    # Built in another process: a child's peak memory starts from its parent's size.
    with ProcessPoolExecutor(1) as pool:
        folders = [options.work / f"synthetic-{size}" for size in options.sizes]
        projects = list(pool.map(synthetic.build, folders, options.sizes))
    for clone in options.clones:
        head = git(clone, "rev-parse", "HEAD").strip()
        projects.append(harness.checkout(clone, head, options.work / "speed" / clone.name))
    # Git rereads every file as new as its index, until a later command refreshes the index.
    time.sleep(1)
    for project in projects:
        git(project, "status")
    harness.print_baseline(options.work)

    def row(project: Path) -> list[object]:
        cold = list(_cold(truelore, project))
        times = [
            median(cold),
            median(truelore.run(project) for _ in range(_REPEATS)),
            median(_after_edits(truelore, project)),
        ]
        since = list(_since_each_commit(truelore, project))
        times += [median(since), max(run.seconds for run in since)]
        files = git(project, "ls-files", "-z").count("\0")
        commits = int(git(project, "rev-list", "--count", "HEAD"))
        peak = f"{max(run.megabytes for run in cold):.0f} MB"
        ours = [project.name, f"{files:,}", f"{commits:,}", *(f"{t:.2f} s" for t in times), peak]
        return [*ours, *(_of_peer(tool, project) for tool in others)]

    header = ("Repository", "Files", "Commits", "Cold", "Warm", "After an edit")
    header += ("`--since`", "At worst")
    harness.print_table((*header, "Peak", *(tool.name for tool in others)), map(row, projects))


if __name__ == "__main__":
    main()
