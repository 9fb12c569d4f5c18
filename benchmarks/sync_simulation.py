"""Clones edit, use and misuse git, lose the network and are killed. Does sync keep its rules?

Git and the kills are real. Each seed prints one line of JSON, and explains its failures on stderr.
The last line adds up all seeds. The files of a seed that fails are kept under --work, which is
fastest on a memory disk. simulation/oracle.py says what must hold at the end.
"""

import json
import multiprocessing
import os
import shutil
import sys
import traceback
from argparse import Namespace
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import harness
from simulation.journal import Journal
from simulation.team import ACTIONS, ORDINARY, USUAL, Plan, Team
from simulation.world import World

_GIT_CONFIG = """\
[user]
name = Someone
[init]
defaultBranch = main
templateDir =
[core]
fsync = none
compression = 0
[gc]
auto = 0
[maintenance]
auto = false
[receive]
autogc = false
"""


def simulate(options: Namespace, seed: int) -> Journal:
    folder = options.work.resolve() / f"sync-simulation-{seed}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / "gitconfig").write_text(_GIT_CONFIG)
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        del os.environ[name]
    os.environ.update(
        GIT_CONFIG_GLOBAL=str(folder / "gitconfig"),
        GIT_CONFIG_NOSYSTEM="1",
        GIT_EDITOR="true",
        LC_ALL="C.UTF-8",
        XDG_STATE_HOME=str(folder / "state"),
        XDG_CACHE_HOME=str(folder / "cache"),
        TRUELORE_FOREGROUND="1",
        TRUELORE_DEBUG="1",
    )
    names = {*(ORDINARY if options.ordinary else USUAL), *options.also} - set(options.without)
    weights = {name: weight for name, weight in ACTIONS.items() if name in names}
    plan = Plan(options.clones, options.steps, weights, options.released, options.upgrade)
    world = World(folder, seed, options.ordinary, options.trace)
    try:
        Team(world, plan).run()
    except Exception as error:
        world.journal.fail("faults", f"the run stopped: {error!r}")
        world.journal.explanations.append(traceback.format_exc())
    finally:
        world.remote.close()
    if not world.journal.explanations and not options.trace:
        shutil.rmtree(folder)
    return world.journal


def parse_options() -> Namespace:
    parser = harness.options(__doc__)
    add = parser.add_argument
    add("--seeds", type=int, nargs="+", default=[1])
    add("--clones", type=int, default=4)
    add("--steps", type=int, default=300)
    add("--jobs", type=int, default=1, help="how many seeds run at once")
    add("--trace", action="store_true", help="print each step, and what each file gains and loses")
    add("--ordinary", action="store_true", help="only ordinary work; count the rounds that ask")
    actions = {"nargs": "+", "default": [], "choices": list(ACTIONS), "metavar": "ACTION"}
    add("--without", **actions, help=f"leave out some of: {', '.join(ACTIONS)}")
    add("--also", **actions, help="add some to --ordinary, or add restore_source")
    add("--released", type=Path, metavar="DIR", help="a checkout that the first clone runs")
    add("--upgrade", action="store_true", help="with --released: upgrade that clone half way")
    options = parser.parse_args()
    if options.upgrade and not options.released:
        parser.error("--upgrade needs --released")
    return options


def main() -> int:
    options = parse_options()
    os.environ["PYTHONHASHSEED"] = "0"  # For the processes that run the seeds.
    counts, failed_seeds = Counter(), {}
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(options.jobs, context, max_tasks_per_child=1) as pool:
        journals = pool.map(partial(simulate, options), options.seeds)
        for seed, journal in zip(options.seeds, journals, strict=True):
            if journal.explanations:
                print(f"Seed {seed}:", *journal.explanations, sep="\n", file=sys.stderr)
            figures = dict(sorted(journal.counts.items()))
            print(json.dumps({"seed": seed} | figures | journal.failures), flush=True)
            counts.update(journal.counts)
            for kind, failures in journal.failures.items():
                if failures:
                    failed_seeds.setdefault(kind, []).append(seed)
    total = {"seeds": len(options.seeds)} | dict(sorted(counts.items()))
    if options.ordinary and counts["rounds"]:
        asking = {"rounds that ask", *(name for name in counts if name.startswith("rounds that"))}
        for name in sorted(asking):
            total[f"share of {name}"] = f"{counts[name] / counts['rounds']:.2%}"
    print(json.dumps(total | {"failed seeds": failed_seeds}))
    return 1 if failed_seeds else 0


if __name__ == "__main__":
    sys.exit(main())
