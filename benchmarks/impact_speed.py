"""Time `impact` as a whole process, on each of a repository's last commits in turn.

Each commit's code is left uncommitted on its parent, whose documents and history are cached. The
diff itself has not been seen before.
"""

import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import changes
import harness
import synthetic
from harness import git, median

_COMMITS = 15


def measure(source: Path, work: Path) -> tuple[object, ...]:
    project, cache, runs = work / "impact-speed" / source.name, work / "cache", []
    log = git(source, "rev-list", "--first-parent", "--reverse", f"-{_COMMITS}", "HEAD").split()
    harness.forget_projects(cache)
    for commit in log:
        if project.exists():
            git(project, "clean", "-fdq")
        harness.checkout(source, f"{commit}^", project)
        time.sleep(1)  # Git reads a file again while it is as new as the index.
        git(project, "status")
        warming = ("impact", "--since", "HEAD~5")
        runs += [harness.truelore(project, *warming, cache=cache)]
        changes.apply_code_edits(project, commit)
        runs += [harness.truelore(project, "impact", cache=cache)]
    warm = [run for run in runs[1::2] if "most at risk" in run.output]
    seconds = runs[0].seconds, median(warm), max(run.seconds for run in warm)
    files, peak = git(project, "ls-files", "-z").count("\0"), max(run.megabytes for run in runs)
    return source.name, f"{files:,}", len(warm), *(f"{s:.2f} s" for s in seconds), f"{peak:.0f} MB"


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("clones", nargs="*", type=Path, help="full clones")
    parser.add_argument("--sizes", nargs="*", type=int, default=[3000, 30000])
    options = parser.parse_args()
    # Built in another process: a child's peak memory starts from its parent's size.
    with ProcessPoolExecutor(1) as pool:
        folders = [options.work / f"synthetic-{size}" for size in options.sizes]
        sources = [*pool.map(synthetic.build, folders, options.sizes), *options.clones]
    harness.print_baseline(options.work)
    header = ("Repository", "Files", "Commits", "Cold", "Warm", "At worst", "Peak")
    harness.print_table(header, (measure(each, options.work) for each in sources))


if __name__ == "__main__":
    main()
