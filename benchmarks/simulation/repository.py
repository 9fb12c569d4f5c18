"""Real git repositories: a work tree to act in, and a bare remote to watch."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from simulation.documents import WIKI, Files

MAIN, EXCHANGE = "refs/heads/main", "refs/heads/truelore/knowledge"


class Repository:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def attempt(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = ["git", "-C", self.folder, *arguments]
        return subprocess.run(command, capture_output=True, text=True, errors="replace")

    def git(self, *arguments: str) -> str:
        if (done := self.attempt(*arguments)).returncode:
            said = done.stdout + done.stderr
            raise RuntimeError(f"git {' '.join(arguments)} failed in {self.folder}:\n{said}")
        return done.stdout

    def works(self, *arguments: str) -> bool:
        return self.attempt(*arguments).returncode == 0

    def unmerged(self) -> list[str]:
        return self.git("diff", "--name-only", "-z", "--diff-filter=U").split("\0")[:-1]

    def is_on_main(self) -> bool:
        return (self.folder / ".git/HEAD").read_text() == f"ref: {MAIN}\n"

    def files(self) -> Files:
        """Read the knowledge in the work tree."""
        files, start = {}, len(str(self.folder)) + 1
        for folder, _, names in os.walk(self.folder / WIKI):
            for name in names:
                with open(path := f"{folder}/{name}", "rb") as file:
                    files[path[start:]] = file.read()
        return dict(sorted(files.items()))

    def write(self, path: str, data: bytes) -> None:
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(data)


class Remote(Repository):
    """It is read after every round, so one git process serves all objects, and they are kept."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        folder.mkdir()
        self.git("init", "-q", "--bare")
        command = ["git", "-C", folder, "cat-file", "--batch"]
        self._reader = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._objects: dict[str, bytes] = {}
        self._visited: set[str] = set()

    def close(self) -> None:
        self._reader.communicate()

    def tip(self, ref: str) -> str:
        path = self.folder / ref  # Nothing packs the refs.
        return path.read_text().strip() if path.exists() else ""

    def tree(self, commit: str) -> Files:
        return dict(self._walk(self._headers(commit, "tree")[0], "")) if commit else {}

    def new_commits(self, ref: str) -> list[str]:
        """Return the commits of `ref` that no earlier call returned."""
        found, waiting = [], [self.tip(ref)]
        while waiting:
            if (commit := waiting.pop()) and commit not in self._visited:
                self._visited.add(commit)
                found.append(commit)
                waiting += self._headers(commit, "parent")
        return found

    def _headers(self, commit: str, name: str) -> list[str]:
        lines = self._read(commit).partition(b"\n\n")[0].decode().splitlines()
        return [line.split()[1] for line in lines if line.startswith(f"{name} ")]

    def _walk(self, tree: str, prefix: str) -> Iterator[tuple[str, bytes]]:
        rest = self._read(tree)
        while rest:
            entry, _, rest = rest.partition(b"\0")
            (mode, name), child, rest = entry.decode().split(" ", 1), rest[:20].hex(), rest[20:]
            if mode == "40000":
                yield from self._walk(child, f"{prefix}{name}/")
            else:
                yield prefix + name, self._read(child)

    def _read(self, name: str) -> bytes:
        if name not in self._objects:
            self._reader.stdin.write(f"{name}\n".encode())
            self._reader.stdin.flush()
            size = int(self._reader.stdout.readline().split()[2])
            self._objects[name] = self._reader.stdout.read(size + 1)[:-1]
        return self._objects[name]
