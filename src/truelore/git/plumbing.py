"""The git commands that sync runs. None runs a hook, prompts, or starts once for each file."""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from truelore.git import process
from truelore.git.process import GitError, GitResult

_SECONDS = 60.0
_PROXIES = ("proxy", "proxy_command")  # How the names of such variables and settings end.
_LOG = (
    *("log", "--first-parent", "--diff-merges=first-parent", "--full-history", "--sparse"),
    *("--root", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-follow", "--no-color"),
    *("--no-show-signature", "--no-notes", "--encoding=UTF-8", "--date=raw", "--ignore-missing"),
    "--format=%H%x00%P%x00%an%x00%ae%x00%ad%x00%ct%x00%B",
)

# A version of a file is its mode and its blob's id, as in "100644 3f9c…". No file is "".
Versions = dict[str, str]
Change = Sequence[str]  # The version before, and the version after.


def version(mode: str, blob: str) -> str:
    return f"{mode} {blob}" if blob.strip("0") else ""


def is_regular(file: str) -> bool:
    """Say whether a version is an ordinary file or none, and so no symlink or submodule."""
    return not file or file.startswith("100")


def quoted(path: str) -> bytes:
    escaped = re.sub(rb'[\0-\x1f"\\]', lambda found: b"\\%03o" % found[0][0], os.fsencode(path))
    return b'"' + escaped + b'"'


class Commit(NamedTuple):
    id: str
    parents: Sequence[str]
    author: Sequence[str]  # Name, email and date.
    time: int
    message: str
    changes: Mapping[str, Change]


class Repository:
    def __init__(self, root: str, places: Sequence[str]) -> None:
        self.root = root
        self.folders = places
        self._listings: dict[str, Versions] = {"": {}}
        self._variables = {
            online: process.environment(online) | {"GIT_LITERAL_PATHSPECS": "1"}
            for online in (False, True)
        }

    def attempt(
        self,
        *arguments: str,
        stdin: bytes = b"",
        variables: Mapping[str, str] = {},
        seconds: float = _SECONDS,
        online: bool = False,
    ) -> GitResult:
        variables = {**self._variables[online], **variables}
        if online and any(name.lower().endswith(_PROXIES) for name in (*variables, *self.config)):
            from truelore.git import proxies

            variables |= proxies.bypass_for_loopback(variables, self._remote_urls(arguments))
        return process.run_unattended(["-C", self.root, *arguments], variables, stdin, seconds)

    def _remote_urls(self, arguments: Sequence[str]) -> list[str]:
        """Return those of the remote that a command names. One that names none may use any."""
        remotes = re.findall(r"(?m)^(.+)\t(\S+)", self.run("remote", "--verbose"))
        return [url for name, url in remotes if name in arguments] or [url for _, url in remotes]

    def run(self, *arguments: str, stdin: bytes = b"", variables: Mapping[str, str] = {}) -> str:
        result = self.attempt(*arguments, stdin=stdin, variables=variables)
        if result.code != 0:
            raise GitError(f"git {arguments[0]} failed: {result.cause}")
        return result.output

    @cached_property
    def config(self) -> dict[str, str]:
        entries = (entry.partition("\n") for entry in self.run("config", "-lz").split("\0"))
        return {key: value if has_value else "true" for key, has_value, value in entries}

    def is_set(self, key: str, default: str = "false") -> bool:
        return self.config.get(key, default).lower() in ("true", "yes", "on", "1")

    def listing(self, commit: str) -> Versions:
        """Return the version of each file in the shared folders."""
        if commit not in self._listings:
            listed = self.run("ls-tree", "-rz", commit, "--", *self.folders)
            rows = re.findall(r"(\d+) \w+ (\w+)\t([^\0]*)\0", listed)
            self._listings[commit] = {path: f"{mode} {blob}" for mode, blob, path in rows}
        return self._listings[commit]

    def log(self, tip: str, *known: str) -> list[Commit]:
        """Return the commits along first parents that only `tip` has, the oldest first."""
        if not tip or tip in known:
            return []
        excluded = (f"^{commit}" for commit in known if commit)
        return self._commits(tip, *excluded)[::-1]

    def commits(self, ids: Collection[str]) -> dict[str, Commit]:
        return {commit.id: commit for commit in self._commits("--no-walk", *ids)} if ids else {}

    def on_no_branch(self, ids: Collection[str]) -> set[str]:
        arguments = ("rev-list", "--ignore-missing", *ids, "--not", "--branches", "--remotes", "--")
        return set(self.run(*arguments).split()) if ids else set()

    def _commits(self, *revisions: str) -> list[Commit]:
        fields = self.run(*_LOG, *revisions, "--", *self.folders).split("\0")
        commits, at = [], 0
        while at + 7 <= len(fields):
            name, parents, *author, time, message = fields[at : at + 7]
            changes, at = {}, at + 7
            while fields[at].lstrip("\n").startswith(":"):
                old_mode, new_mode, old, new, _ = fields[at].lstrip("\n:").split()
                changes[fields[at + 1]] = version(old_mode, old), version(new_mode, new)
                at += 2
            committed = int(time) if time.isdecimal() else 0
            commits.append(
                Commit(name.strip(), parents.split(), author, committed, message, changes)
            )
        return commits

    def merge_base(self, first: str, second: str) -> str:
        """Return the merge base, or nothing if this clone knows none."""
        if first == second or not second:
            return second
        return self.attempt("merge-base", first, second).output.strip()

    def hashes(self, paths: Sequence[str]) -> list[str]:
        """Store working files as `git add` would, and return their ids."""
        request = b"".join(quoted(path) + b"\n" for path in paths)
        return (
            self.run("hash-object", "-w", "--stdin-paths", stdin=request).split() if paths else []
        )

    def set_in_index(self, files: Mapping[str, str], head: str, index: str = "") -> None:
        deleted = f"0 {'0' * len(head)}"
        ordered = sorted(files.items(), key=lambda item: bool(item[1]))
        request = os.fsencode("".join(f"{file or deleted}\t{path}\0" for path, file in ordered))
        variables = {"GIT_INDEX_FILE": index} if index else {}
        self.run("update-index", "-z", "--index-info", stdin=request, variables=variables)

    def protect_from_gc(self, name: str, files: Iterable[str]) -> None:
        """Protect blobs from garbage collection. A tree, unlike a commit, shows in no log."""
        blobs = sorted({file.split()[1] for file in files if file})
        request = "".join(f"100644 blob {blob}\t{blob}\n" for blob in blobs).encode()
        self.run("update-ref", name, self.run("mktree", stdin=request).strip())
