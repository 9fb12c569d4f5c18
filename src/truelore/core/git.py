"""Batched, read-only access to the `git` program. Nothing here touches the network."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from truelore.core.errors import TrueloreError

# Git exports these to its hooks, where they would aim our commands at the wrong repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_SETTINGS = {
    "GIT_OPTIONAL_LOCKS": "0",  # Reading must not rewrite the index.
    "GIT_TERMINAL_PROMPT": "0",
    # A partial clone would fetch missing blobs one by one. Older git ignores the first setting.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "LC_ALL": "C",
}
# This many object ids fit in the smallest pipe buffer, so writing them never blocks.
_REQUESTS_IN_FLIGHT = 60


class GitError(TrueloreError):
    """A git command failed."""


class Head(NamedTuple):
    commit: str | None  # None before the first commit.
    shallow_file: str

    @property
    def is_shallow(self) -> bool:
        return os.path.exists(self.shallow_file)


class Git:
    def __init__(self, root: str) -> None:
        self.root = root
        self._reader: subprocess.Popen[bytes] | None = None

    def start(self, *arguments: str, output: int = subprocess.PIPE) -> subprocess.Popen[bytes]:
        """Start a command, so that it runs while the caller does other work."""
        environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        try:
            return subprocess.Popen(
                ["git", "-C", self.root, *arguments],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=subprocess.DEVNULL if arguments[0] == "cat-file" else subprocess.PIPE,
                env=environment | _SETTINGS,
            )
        except FileNotFoundError:
            raise GitError("git is not installed. Install it, then try again.") from None

    def finish(self, process: subprocess.Popen[bytes], stdin: bytes = b"") -> str:
        """Wait for a command and return its output. Exit code 1 means "no", and is no failure."""
        output, errors = process.communicate(stdin)
        if process.returncode not in (0, 1):
            reason = errors.decode(errors="replace").strip().removeprefix("fatal: ")
            raise GitError(f"git failed in {self.root}: {reason}")
        return os.fsdecode(output or b"")

    def run(self, *arguments: str, stdin: bytes = b"") -> str:
        return self.finish(self.start(*arguments), stdin)

    def head(self) -> Head:
        answer = self.run("rev-parse", "--git-path", "shallow", "--verify", "--quiet", "HEAD")
        shallow_file, commit, *_ = answer.split("\n")
        return Head(commit or None, os.path.join(self.root, shallow_file))

    def commit_id(self, revision: str) -> str | None:
        arguments = ("--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        return self.run("rev-parse", *arguments).strip() or None

    def ignored(self, paths: Sequence[str]) -> set[str]:
        """Return those of `paths` that an ignore rule covers, whether or not they exist."""
        request = b"".join(os.fsencode(f"./{path}") + b"\0" for path in paths)
        answer = self.run("check-ignore", "--no-index", "-z", "--stdin", stdin=request)
        return {path[2:] for path in answer.split("\0") if path}

    def blob(self, object_id: str) -> bytes | None:
        """Return an object's bytes, or None if this clone lacks it."""
        return self._request([object_id])[0]

    def blobs(self, object_ids: Sequence[str]) -> Iterator[bytes | None]:
        for first in range(0, len(object_ids), _REQUESTS_IN_FLIGHT):
            yield from self._request(object_ids[first : first + _REQUESTS_IN_FLIGHT])

    def _request(self, object_ids: Sequence[str]) -> list[bytes | None]:
        found: list[bytes | None] = []
        while len(found) < len(object_ids):
            reader = self._reader = self._reader or self.start("cat-file", "--batch")
            assert reader.stdin and reader.stdout
            waiting = object_ids[len(found) :]
            with suppress(BrokenPipeError):
                reader.stdin.write("".join(f"{name}\n" for name in waiting).encode())
                reader.stdin.flush()
            for _ in waiting:
                header = reader.stdout.readline().split()
                if len(header) == 3:
                    found.append(reader.stdout.read(int(header[2])))
                    reader.stdout.read(1)
                    continue
                found.append(None)
                if not header:  # In a partial clone, git dies on an object that it may not fetch.
                    self.close()
                    break
        return found

    def close(self) -> None:
        if self._reader:
            self._reader.kill()
            self._reader.communicate()
            self._reader = None
