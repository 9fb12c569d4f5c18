"""What all simulated people share: chance, the remote, the journal and the oracle."""

import os
import random
from pathlib import Path

from simulation import documents
from simulation.documents import WIKI, Files
from simulation.journal import Journal
from simulation.oracle import Oracle
from simulation.repository import EXCHANGE, MAIN, Remote

_FIRST_DATE = 1_767_225_600


class World:
    def __init__(self, folder: Path, seed: int, is_ordinary: bool, trace: bool) -> None:
        self.folder, self.is_ordinary = folder, is_ordinary
        self.random = random.Random(seed)
        self.journal = Journal(trace)
        self.oracle = Oracle(self.journal)
        self.remote = Remote(folder / "remote.git")
        self.latest_paths: dict[str, str] = {}  # By note.
        self.pull_requests: list[str] = []
        self.main = ""  # Where the host left the default branch.
        self.exchange_tips: list[str] = []  # Since it was last deleted or rewritten.
        self.made_by_git: set[bytes] = set()  # Defects in these are not sync's.
        self._tips = {MAIN: "", EXCHANGE: ""}
        self._published_code: set[bytes] = set()
        self._number = self._seconds = 0
        self.tick()

    def number(self) -> int:
        self._number += 1
        return self._number

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def tick(self) -> None:
        self._seconds += 10
        date = f"{_FIRST_DATE + self._seconds} +0000"
        os.environ.update(GIT_AUTHOR_DATE=date, GIT_COMMITTER_DATE=date)

    def knowledge(self, commit: str) -> Files:
        tree = self.remote.tree(commit)
        return {path: data for path, data in tree.items() if path.startswith(WIKI)}

    def team_copy(self) -> Files:
        return self.knowledge(self.remote.tip(EXCHANGE) or self.main)

    def check_files(self, files: Files, place: str) -> None:
        for path, data in files.items():
            if data not in self.made_by_git and (defect := documents.defect(path, data)):
                kind, cause = defect
                self.made_by_git.add(data)  # Report it where it first appears.
                self.journal.fail(kind, f"{path} {place}: {cause}", documents.note_of(path))

    def watch_remote(self, cause: str = "") -> None:
        """Check every commit that has reached the remote since the last call."""
        if self.remote.tip(MAIN) != self.main:
            self.journal.fail("default branch touched", "it has moved on the remote")
        for ref, name in ((MAIN, "default branch"), (EXCHANGE, "exchange branch")):
            old, new = self._tips[ref], self.remote.tip(ref)
            if old == new:
                continue
            self._tips[ref] = new
            if ref == EXCHANGE and new:
                self.exchange_tips.append(new)
            if new:
                self.journal.compare(name.upper() + cause, self.knowledge(old), self.knowledge(new))
            for commit in self.remote.new_commits(ref):
                tree = self.remote.tree(commit)
                code = {data for path, data in tree.items() if path.endswith(".py")}
                if ref == MAIN:
                    self._published_code |= code
                    continue
                self.oracle.see(self.knowledge(commit))
                self.check_files(self.knowledge(commit), "on the exchange branch")
                for data in sorted(code - self._published_code):
                    self.journal.fail("code pushed", data.decode().strip())
