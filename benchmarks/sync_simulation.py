"""Clones edit, switch, merge, rebase, lose the network and are killed. Is any edit lost?

Every line that is written is unique. It may vanish only if someone who had it in front of them
removed it. Removed lines that outlive their removal are counted too: sync keeps text when in
doubt, as when one person deletes a file and another renames it. Git and the kills are real.
"""

import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path

import harness

from truelore.project.project import Project
from truelore.review.inbox import PENDING
from truelore.services.review_handlers import open_review_service
from truelore.sync import consent, hooks, status
from truelore.sync.remote import worker
from truelore.sync.repo.git_dir import GitDir

WIKI, EXCHANGE = "docs/wiki", "refs/heads/truelore/knowledge"
WEIGHTS = {
    "add": 22, "reword": 10, "remove": 5, "create": 4, "rename": 3, "delete": 2, "binary": 1,
    "code": 3, "commit": 4, "stash": 1, "switch": 7, "merge": 3, "rebase": 4, "squash": 4,
    "direct": 1, "outage": 3, "kill": 6, "prompt": 12, "review": 3, "rebirth": 0.5,
}  # fmt: skip
EDITS = ("add", "reword", "remove", "create", "rename", "delete", "binary")


def git(folder: Path, *arguments: str, check: bool = True) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, text=True)
    if check and done.returncode:
        sys.exit(f"git {' '.join(arguments)} failed in {folder}:\n{done.stdout}{done.stderr}")
    return done


def works(folder: Path, *arguments: str) -> bool:
    return git(folder, *arguments, check=False).returncode == 0


def files(clone: Path) -> dict[str, bytes]:
    found = (path for path in sorted((clone / WIKI).rglob("*")) if path.is_file())
    return {str(path.relative_to(clone)): path.read_bytes() for path in found}


def lines_in(contents: dict[str, bytes]) -> set[bytes]:
    return {line for data in contents.values() for line in data.splitlines() if b"- L" in line}


def turn(clone: Path) -> None:
    hooks.on_turn(str(clone))


def prompt(clone: Path) -> None:
    worker.work(GitDir(str(clone)))
    hooks.on_request(str(clone), time.monotonic() + 60)


class Simulation:
    def __init__(self, folder: Path, seed: int, size: int, trace: bool) -> None:
        self.random, self.folder, self.trace = random.Random(seed), folder, trace
        self.written: set[bytes] = set()
        self.removed: set[bytes] = set()
        self.disputed: set[bytes] = set()  # Keeping both sides of a clash may bring these back.
        self.faults: list[str] = []
        self.counts = Counter({"pull requests in conflict": 0})
        self.remote, self.host = folder / "remote.git", folder / "host"
        git(folder, "init", "-q", "--bare", str(self.remote))
        git(folder, "clone", "-q", str(self.remote), str(self.host))
        (self.host / WIKI).mkdir(parents=True)
        (self.host / "Dockerfile").touch()
        for _ in range(size + 2):
            self.create(self.host)
        self.publish()
        self.clones = [folder / f"clone{number}" for number in range(size)]
        for clone in self.clones:
            git(folder, "clone", "-q", str(self.remote), str(clone))
            git(clone, "config", "user.email", f"{clone.name}@example.invalid")
            git(clone, "switch", "-qc", self.name("work"))
            with Project(str(clone)) as project:
                consent.switch_on(project)

    def name(self, kind: str) -> str:
        self.counts["names"] += 1
        return f"{kind}{self.counts['names']}"

    def line(self, prefix: bytes = b"") -> bytes:
        self.written.add(line := prefix + f"- {self.name('L')}".encode())
        return line + b"\n"

    def publish(self) -> None:
        git(self.host, "add", "-A")
        git(self.host, "commit", "-q", "--allow-empty", "-m", self.name("Merge "))
        git(self.host, "push", "-q", "origin", "HEAD:main")
        self.main = git(self.host, "rev-parse", "HEAD").stdout

    def pick(self, clone: Path, suffix: str = ".md") -> Path:
        paths = sorted((clone / WIKI).rglob(f"*{suffix}"))
        # Half of the edits crowd into a few files, so that they meet.
        crowded = paths[:3] if self.random.random() < 0.5 else paths
        return self.random.choice(crowded) if paths else self.create(clone)

    def create(self, clone: Path) -> Path:
        path = clone / WIKI / self.random.choice(("", "deep/", "with space/")) / self.name("n")
        path.parent.mkdir(parents=True, exist_ok=True)
        path = path.with_suffix(".md")
        path.write_bytes(b"# Note\n\n" + b"".join(self.line() for _ in range(4)))
        return path

    def splice(self, clone: Path, drops: int, adds: int) -> None:
        path = self.pick(clone)
        lines = path.read_bytes().splitlines(keepends=True)
        at = self.random.randint(2, max(2, len(lines) - drops))
        at = len(lines) if not drops and self.random.random() < 0.5 else at
        self.removed |= lines_in({"": b"".join(lines[at : at + drops])})
        lines[at : at + drops] = [self.line() for _ in range(adds)]
        path.write_bytes(b"".join(lines))

    def add(self, clone: Path) -> None:
        self.splice(clone, 0, self.random.randint(1, 2))

    def reword(self, clone: Path) -> None:
        self.splice(clone, 1, 1)

    def remove(self, clone: Path) -> None:
        self.splice(clone, 1, 0)

    def rename(self, clone: Path) -> None:
        path = self.pick(clone)
        path.rename(path.with_stem(self.name("n")))

    def delete(self, clone: Path) -> None:
        path = self.pick(clone)
        self.removed |= lines_in({"": path.read_bytes()})
        path.unlink()

    def binary(self, clone: Path) -> None:
        path = clone / WIKI / "picture.bin"
        path.parent.mkdir(parents=True, exist_ok=True)
        self.removed |= lines_in({"": path.read_bytes() if path.exists() else b""})
        path.write_bytes(self.line(b"\0\0\0\xff"))

    def code(self, clone: Path) -> None:
        (clone / f"{clone.name}.py").write_text(self.name("private"))

    def commit(self, clone: Path) -> None:
        git(clone, "add", "-A")
        is_amending = self.random.random() < 0.2 and not self.is_at_main(clone)
        if self.is_on_main(clone):
            git(clone, "reset", "-q")
        else:
            amend = ["--amend", "--allow-empty"] * is_amending
            works(clone, "commit", "-q", *amend, "-m", self.name("Work "))

    def is_on_main(self, clone: Path) -> bool:
        return (clone / ".git/HEAD").read_text().endswith("/main\n")

    def is_at_main(self, clone: Path) -> bool:
        return works(clone, "merge-base", "--is-ancestor", "HEAD", "origin/main")

    def stash(self, clone: Path) -> None:
        """Put shared work aside for a turn, and then throw it away."""
        turn(clone)
        if "No local changes" not in git(clone, "stash", "-u").stdout:
            turn(clone)
            git(clone, "stash", "drop")

    def clear(self, clone: Path) -> None:
        """Commit all, or throw it away. Only what a turn has shared is ever thrown away."""
        git(clone, "fetch", "-q", "--prune", check=False)
        if self.is_on_main(clone) or self.random.random() < 0.5:
            turn(clone)
            git(clone, "reset", "-q", "--hard")
            git(clone, "clean", "-qfd")
        else:
            self.commit(clone)

    def switch(self, clone: Path) -> None:
        known = git(clone, "branch", "--format=%(refname:short)").stdout.split()
        fresh = ("-c", self.name("work"))
        target = self.random.choice(
            [fresh, (*fresh, "origin/main"), ("main",), (self.random.choice(known),)]
        )
        if not works(clone, "switch", "-q", *target):
            self.clear(clone)
            git(clone, "switch", "-q", *target)
        if self.is_on_main(clone):
            works(clone, "pull", "-q", "--ff-only")

    def take_a_side(self, clone: Path) -> None:
        """Resolve conflicts as carelessly as a person in a hurry."""
        side = self.random.choice(("--ours", "--theirs"))
        for path in git(clone, "diff", "--name-only", "-z", "--diff-filter=U").stdout.split("\0")[
            :-1
        ]:
            if not works(clone, "checkout", side, "--", path):
                git(clone, "rm", "-q", "--", path)
            else:  # After two renames of one file, git leaves markers on both sides.
                text = (clone / path).read_bytes()
                (clone / path).write_bytes(re.sub(rb"(?m)^[<=>]{7}.*\n", b"", text))
        git(clone, "add", "-A")

    def merge(self, clone: Path) -> None:
        self.clear(clone)
        if not works(clone, "merge", "-q", "--no-edit", "origin/main"):
            turn(clone)
            self.take_a_side(clone)
            git(clone, "commit", "-q", "--no-edit")

    def rebase(self, clone: Path) -> None:
        self.clear(clone)
        is_done = works(clone, "rebase", "-q", "origin/main")
        while not is_done:
            self.take_a_side(clone)
            is_done = works(clone, "rebase", "--continue")

    def squash(self, clone: Path) -> None:
        """Sync, and have the host merge the branch. Only a reported clash may conflict."""
        if self.is_on_main(clone) or self.is_offline(clone):
            return
        turn(clone)
        prompt(clone)
        report = self.status(clone)
        git(self.host, "fetch", "-q", str(clone), "HEAD")
        way = self.random.choice(("--squash", "--squash", "--no-ff"))
        merged = git(self.host, "merge", way, "--no-commit", "FETCH_HEAD", check=False)
        if not merged.returncode:
            self.publish()
            self.counts["pull requests merged"] += 1
            return
        conflicts = git(self.host, "diff", "--name-only", "-z", "--diff-filter=U", WIKI).stdout
        if report["held"] or set(conflicts.split("\0")[:-1]) <= set(report["contested"]):
            self.counts["pull requests stopped by a reported clash"] += bool(conflicts)
        else:
            self.counts["pull requests in conflict"] += 1
            said = re.findall(r"(?m)^CONFLICT.*", merged.stdout)
            tips = git(self.host, "rev-parse", "HEAD", "FETCH_HEAD").stdout.split()
            print(clone.name, *tips, *said, sep="\n  ", file=sys.stderr)
        git(self.host, "reset", "-q", "--hard")

    def direct(self, _: Path) -> None:
        """Someone without sync adds to the default branch."""
        self.add(self.host)
        self.publish()

    def is_offline(self, clone: Path) -> bool:
        return "uploadpack" in (clone / ".git/config").read_text()

    def outage(self, clone: Path) -> None:
        offline = [each for each in self.clones if self.is_offline(each)]
        clone = self.random.choice(offline) if offline and self.random.random() < 0.6 else clone
        for key in ("remote.origin.uploadpack", "remote.origin.receivepack"):
            git(clone, "config", *(("--unset", key) if clone in offline else (key, "false")))

    def rebirth(self, _: Path) -> None:
        git(self.remote, "update-ref", "-d", EXCHANGE)

    def kill(self, clone: Path) -> None:
        """SIGKILL a turn and a prompt, just before some process, rename or removal of theirs."""
        getattr(self, self.random.choice(("add", "reword", "create")))(clone)
        countdown = self.random.randint(1, 130)
        if not (child := os.fork()):

            def count(event: str, _: object) -> None:
                nonlocal countdown
                countdown -= event in ("subprocess.Popen", "os.rename", "os.remove", "os.utime")
                if not countdown and event != "os.kill":
                    os.kill(os.getpid(), signal.SIGKILL)

            sys.addaudithook(count)
            try:
                turn(clone)
                prompt(clone)
            except Exception:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        self.counts["killed"] += code < 0
        self.faults += [f"{clone.name} raised an error"] * (code > 0)

    def prompt(self, clone: Path) -> None:
        prompt(clone)

    def review(self, clone: Path) -> None:
        turn(clone)
        with Project(str(clone)) as project, open_review_service(project) as desk:
            for item in desk.items():
                if item.state == PENDING:
                    self.disputed |= lines_in(self.sides(clone, item.proposal.details["clash"]))
                    desk.accept(item.proposal)
                    self.counts["clashes settled"] += 1

    def sides(self, clone: Path, clash: list[str]) -> dict[str, bytes]:
        command = ["git", "-C", clone, "cat-file", "blob"]
        return {v: subprocess.check_output([*command, v.split()[1]]) for v in clash[3:5] if v}

    def status(self, clone: Path) -> dict:
        with Project(str(clone)) as project:
            return status.of(project)

    def say(self, *words: object) -> None:
        if self.trace:
            print(*words, file=sys.stderr)

    def step(self, number: int) -> None:
        clone = self.random.choice(self.clones)
        action = self.random.choices(list(WEIGHTS), list(WEIGHTS.values()))[0]
        self.say(number, clone.name, action, "from name", self.counts["names"] + 1)
        if action in EDITS and self.random.random() < 0.5:
            prompt(clone)
        getattr(self, action)(clone)
        self.counts["edits"] += action in (*EDITS, "kill")
        if action not in ("kill", "prompt") and self.random.random() < 0.6:
            turn(clone)

    def finish(self) -> dict[str, object]:
        """Bring everyone online and level with the default branch, and settle the clashes."""
        for clone in self.clones:
            with suppress(SystemExit):
                git(clone, "config", "--unset", "remote.origin.uploadpack")
                git(clone, "config", "--unset", "remote.origin.receivepack")
            turn(clone)
            git(clone, "switch", "-qc", self.name("last"))
            self.merge(clone)
        for _ in range(12):
            before = git(self.remote, "for-each-ref").stdout, self.counts["clashes settled"]
            for clone in self.clones:
                prompt(clone)
                self.review(clone)
                turn(clone)
            if before == (git(self.remote, "for-each-ref").stdout, self.counts["clashes settled"]):
                break
        ends = [files(clone) for clone in self.clones]
        for clone in self.clones:
            report = self.status(clone)
            self.faults += [
                f"{clone.name}: {each}" for each in (*report["problems"], *report["held"])
            ]
        refs = git(self.remote, "for-each-ref", "--format=%(refname)").stdout.split()
        shared = git(
            self.remote, "log", "--format=", "--name-only", "-z", f"main..{EXCHANGE}"
        ).stdout
        present = lines_in(ends[0])
        return {
            **{name: count for name, count in sorted(self.counts.items()) if name != "names"},
            "lines written": len(self.written),
            "lost": sorted(map(ascii, self.written - self.removed - present)),
            "lines removed": len(self.removed),
            "outlived": len((self.removed - self.disputed) & present),
            "diverged": sorted({p for end in ends for p, _ in end.items() ^ ends[0].items()}),
            "markers": [path for path, data in ends[0].items() if b"<<<<<<<" in data],
            "default branch touched": git(self.remote, "rev-parse", "main").stdout != self.main
            or sorted(refs) != ["refs/heads/main", EXCHANGE],
            "code pushed": ".py" in shared,
            "faults": self.faults,
        }


def main() -> int:
    parser = harness.options(__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--clones", type=int, default=8)
    parser.add_argument("--steps", type=int, default=2000)
    parser.add_argument("--trace", action="store_true", help="print each step")
    options = parser.parse_args()
    has_failed = False
    for seed in options.seeds:
        folder = options.work / f"sync-simulation-{seed}"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        (folder / "gitconfig").write_text(
            "[user]\nname = Someone\nemail = host@example.invalid\n[init]\ndefaultBranch = main\n"
        )
        os.environ.update(
            GIT_CONFIG_GLOBAL=str(folder / "gitconfig"),
            GIT_CONFIG_NOSYSTEM="1",
            GIT_EDITOR="true",
            XDG_STATE_HOME=str(folder / "state"),
            XDG_CACHE_HOME=str(folder / "cache"),
            TRUELORE_FOREGROUND="1",
        )
        simulation = Simulation(folder, seed, options.clones, options.trace)
        for number in range(options.steps):
            simulation.step(number)
        result = simulation.finish()
        print(json.dumps({"seed": seed} | result), flush=True)
        failures = (
            "lost",
            "pull requests in conflict",
            "diverged",
            "markers",
            "default branch touched",
            "code pushed",
            "faults",
        )
        has_failed |= any(result[name] for name in failures)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
