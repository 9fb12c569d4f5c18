"""The knowledge that git's stashes hold. Sync keeps out of their way, so that a pop works."""

import time
from collections.abc import Collection, Iterator

from truelore.git.plumbing import Versions
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.state import WorktreeState

_MAX_STASHES = 20
_WAIT_SECONDS = 14 * 86_400  # An older stash is probably forgotten, and holds up nothing.


class Stashes:
    """For each stashed file, its committed version then, and the last one that sync had seen."""

    def __init__(self, branches: BranchState, worktree: WorktreeState, heads: Collection[str]):
        """`heads` are the commits that this work tree has been on since the last round."""
        self._worktree, self._repository = worktree, branches.repository
        self._before = worktree.stashes
        self.current = self._before
        if (key := branches.git_dir.stash_key()) != worktree.stash:
            worktree.stash = key
            arguments = ("-g", f"-{_MAX_STASHES}", "--format=%H %P", "--no-show-signature")
            listed = self._repository.attempt("log", *arguments, "refs/stash", "--").output
            worktree.stashes = self.current = {
                name: self._before.get(name) or self._read(name, parents)
                for name, *parents in map(str.split, listed.splitlines())
                if name in self._before or (parents and parents[0] in heads)
            }

    def _read(self, name: str, parents: list[str]) -> dict[str, object]:
        listing, worktree = self._repository.listing, self._worktree
        committed = listing(parents[0])
        stashed = listing(name) | (listing(parents[2]) if len(parents) > 2 else {})
        paths = sorted({path for path, _ in committed.items() ^ stashed.items()})
        seen: Versions = listing(worktree.head) if worktree.files else {}
        files = {}
        for path in paths:
            base = committed.get(path, "")
            is_same_base = seen.get(path, "") == base
            files[path] = [base, worktree.files.get(path, base) if is_same_base else base]
        return {"time": time.time(), "files": files, "waiting": paths}

    def of(self, path: str) -> Iterator[tuple[str, str, bool]]:
        """Yield a file's two versions in each stash, and whether the stash has just gone."""
        for name, stash in (self._before | self.current).items():
            if path in stash["files"]:
                committed, seen = stash["files"][path]
                yield committed, seen, name not in self.current

    def release(self, path: str) -> None:
        """Stop waiting for a file, which the person has gone on to edit."""
        for stash in self.current.values():
            if path in stash["waiting"]:
                stash["waiting"].remove(path)


def waiting(worktree: WorktreeState) -> set[str]:
    """Return the files that sync must neither write nor commit."""
    recent = (s for s in worktree.stashes.values() if time.time() - s["time"] < _WAIT_SECONDS)
    return {path for stash in recent for path in stash["waiting"]}
