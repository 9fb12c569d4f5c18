"""How long sync's hooks take when idle, and how long many new files take to travel."""

import json
import os
import shutil
import statistics
import sys
import time
from pathlib import Path

import harness
import hook_speed

_IDLE_RUNS = 60
_SIZES = (1, 10, 1000)


def hook(clone: Path, event: str) -> hook_speed.Fired:
    return hook_speed.fire(clone, event, "one", prompt="How are refunds approved?")


def processes(trace: Path) -> int:
    events = [json.loads(line) for line in trace.read_text().splitlines()] if trace.exists() else []
    trace.unlink(missing_ok=True)
    return sum(each["event"] == "start" and "/" not in each["sid"] for each in events)


def now(clone: Path, trace: Path | None = None) -> float:
    command = ["env", f"GIT_TRACE2_EVENT={trace or 0}", sys.executable, "-m", "truelore"]
    return harness.run([*command, "-C", clone, "sync", "now"]).seconds


def team(folder: Path) -> list[Path]:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / "gitconfig").write_text("[user]\nname = Someone\nemail = a@example.invalid\n")
    os.environ["GIT_CONFIG_GLOBAL"] = str(folder / "gitconfig")
    os.environ.update(XDG_CACHE_HOME=str(folder / "cache"), TRUELORE_OFFLINE="1")
    harness.git(folder, "init", "-q", "--bare", "-b", "main", "remote.git")
    clones = [folder / name for name in ("first", "second")]
    for clone in clones:
        harness.git(folder, "clone", "-q", "remote.git", clone.name)
        if clone == clones[0]:
            write_notes(clone, "start", 20)
            harness.git(clone, "add", "-A")
            harness.git(clone, "commit", "-qm", "Start")
            harness.git(clone, "push", "-q", "origin", "HEAD:main")
        harness.git(clone, "switch", "-qc", clone.name)
        harness.run([sys.executable, "-m", "truelore", "-C", clone, "sync", "on"])
    return clones


def write_notes(clone: Path, name: str, count: int) -> None:
    (clone / "docs/wiki" / name).mkdir(parents=True)
    for number in range(count):
        lines = (f"Refunds of kind {name} {number} take {days} days.\n" for days in range(12))
        (clone / f"docs/wiki/{name}/{number}.md").write_text(f"# Note {number}\n\n{''.join(lines)}")


def idle(work: Path, clone: Path, trace: Path) -> list[list[object]]:
    now(clone)
    for _ in range(3):  # The first hooks start background jobs, which must end first.
        for event in ("request", "turn"):
            hook(clone, event)
        time.sleep(1)
    rows = []
    for event in ("request", "turn"):
        now(clone)
        timed = hook_speed.row(work, event, (hook(clone, event) for _ in range(_IDLE_RUNS)))
        now(clone)
        os.environ["GIT_TRACE2_EVENT"] = str(trace)
        hook(clone, event)
        del os.environ["GIT_TRACE2_EVENT"]
        rows.append([*timed, processes(trace)])
    return rows


def main() -> None:
    work = harness.options(__doc__).parse_args().work
    work.mkdir(parents=True, exist_ok=True)
    harness.print_baseline(work)
    print(f"Load average: {os.getloadavg()[0]:.1f}\n")
    first, second = team(work / "sync-speed")
    trace = work / "sync-speed/trace"
    write_notes(first, "warm", 1)
    now(first)
    harness.print_table((*hook_speed.HEADER, "Git processes"), idle(work, second, trace))
    rows = []
    for size in _SIZES:
        times = []
        for run in range(4):  # The last run counts processes, which slows it.
            write_notes(first, name := f"{size}-{run}", size)
            steps = [
                (now(c, trace if run == 3 else None), processes(trace)) for c in (first, second)
            ]
            if len(os.listdir(second / "docs/wiki" / name)) != size:
                sys.exit("Not all files arrived.")
            times.append([seconds for seconds, _ in steps])
        up, down = (statistics.median(each) for each in zip(*times[:3], strict=True))
        rows.append(
            [size, f"{up:.2f} s", f"{down:.2f} s", f"{up + down:.2f} s", *(n for _, n in steps)]
        )
    header = ("New files", "Send", "Receive", "Both", "Processes to send", "To receive")
    harness.print_table(header, rows)


if __name__ == "__main__":
    main()
