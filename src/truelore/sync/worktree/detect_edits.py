"""Tell a person's edits from what git did to the files.

A switch, merge, rebase, reset or stash changes files too. Taken for edits, those changes would
undo teammates' work. While HEAD's reflog shows only commits, every difference since the last
round is an edit. After anything else, only new commits and uncommitted changes are.
"""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from truelore.git.plumbing import Commit, Versions, is_regular
from truelore.git.process import GitError
from truelore.git.sync_trailer import LOCAL_TRAILER, SHORT
from truelore.sync.merge import diff3
from truelore.sync.merge.ancestry import Lineage
from truelore.sync.repo import reflog
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.settings import TOMBSTONES, is_safe
from truelore.sync.state import EXACT, MAY_REPEAT, QueuedEdit, SyncState, WorktreeState
from truelore.sync.worktree.scan import WorktreeScan
from truelore.system.cache import digest


class FileChange(NamedTuple):
    path: str
    old: str
    new: str
    author: Sequence[str] = ()
    kind: str = EXACT
    branch: str = ""  # If not the current one.

    def as_edit(self, branches: BranchState) -> QueuedEdit:
        author = list(self.author or branches.objects.me)
        origin = author, self.branch or branches.branch, branches.git_dir.name
        return QueuedEdit(os.urandom(6).hex(), self.path, self.old, self.new, self.kind, *origin)


def _identity(commit: Commit) -> str:
    """Hash the author's email, the date and the subject, which all survive a rebase."""
    parts = (*commit.author[1:], commit.message.partition("\n")[0])
    return digest(os.fsencode("\0".join(parts)))[:SHORT]


def _changes(commit: Commit) -> list[FileChange]:
    return [FileChange(p, old, new, commit.author) for p, (old, new) in commit.changes.items()]


def _amendments(before: Commit, after: Commit) -> Iterator[FileChange]:
    for path, (parents, _) in {**before.changes, **after.changes}.items():
        old, new = (each.changes.get(path, (parents, parents))[1] for each in (before, after))
        yield FileChange(path, old, new, after.author)


class EditDetector:
    def __init__(
        self, branches: BranchState, state: SyncState, worktree: WorktreeState, scan: WorktreeScan
    ) -> None:
        self._branches, self._state, self._worktree, self._scan = branches, state, worktree, scan
        self._before: Versions = {}
        git_dir = branches.git_dir
        self._moves = reflog.since(git_dir, worktree.log_size, worktree.head, branches.head)
        self._is_stashed = worktree.stash != reflog.stash_key(git_dir)
        try:
            self._before = branches.repository.listing(worktree.head)
        except GitError:  # The commit was abandoned long ago, and git has collected it.
            self._moves = None
        # A reset can move HEAD under the files, which makes them look edited.
        self._verbs = {"reset"} if self._moves is None else {move.verb for move in self._moves}

    def _was(self, path: str) -> str:
        return self._worktree.files.get(path, self._before.get(path, ""))

    def edits(self) -> list[QueuedEdit]:
        branches, moves = self._branches, self._moves
        own = branches.own_commits if branches.head != self._worktree.head else []
        seen = set(self._state.commits)
        made = [c for c in own if len(c.parents) == 1 and LOCAL_TRAILER not in c.message]
        new = [commit for commit in made if _identity(commit) not in seen]
        self._state.commits += map(_identity, new)
        if moves is not None and not self._is_stashed and all(m.leaves_files for m in moves):
            authored = {move.new for move in moves}
            found = self._differences([commit for commit in made if commit.id in authored])
        else:
            found = self._after_a_move(new, {_identity(commit) for commit in own})
        return [each.as_edit(branches) for each in found if self._is_shared(each)]

    def _is_shared(self, found: FileChange) -> bool:
        path, old, new, *_ = found
        return (
            old != new
            and path in self._branches.scope
            and is_safe(path)
            and path not in self._scan.unreadable
            and is_regular(old)
            and is_regular(new)
            and not (path.startswith(TOMBSTONES) and old)
        )

    def _differences(self, commits: list[Commit]) -> Iterator[FileChange]:
        worktree, scan = self._worktree, self._scan
        made: dict[str, list[FileChange]] = {}
        for step in (each for commit in commits for each in _changes(commit)):
            made.setdefault(step.path, []).append(step)
        moved = {path for path, _ in self._before.items() ^ scan.committed.items()}
        for path in sorted({*worktree.files, *scan.changed, *moved}):
            was, now = self._was(path), scan[path]
            if was == now or (path not in moved and self._is_discarded(path)):
                continue
            was = self._start(path, now)
            for step in made.get(path, ()):
                if path not in worktree.files or step.new == now:
                    yield step._replace(old=was)
                    was = step.new
            yield FileChange(path, was, now)

    def _is_discarded(self, path: str) -> bool:
        """Say whether a return to the committed version should not be shared as an undo.

        That is so if the file held teammates' text, or if it was blocking a pull.
        """
        if self._scan[path] != self._scan.committed.get(path, ""):
            return False
        return path in self._worktree.mixed or self._branches.is_behind_default(path)

    def _start(self, path: str, now: str) -> str:
        """Return an edit's base. Teammates' uncommitted text may have been discarded before it."""
        was, committed = self._was(path), self._before.get(path, "")
        if path in self._worktree.mixed and now and committed:
            old, mixed, new = map(self._branches.objects.text, (committed, was, now))
            if old and mixed and new:
                far = [diff3.distance(each.lines, new.lines) for each in (old, mixed)]
                return committed if far[0] < far[1] else was
        return was

    def _after_a_move(self, commits: list[Commit], on_branch: set[str]) -> Iterator[FileChange]:
        scan, worktree, begun = self._scan, self._worktree, set()
        known = Lineage(self._branches.objects, self._branches.history.everything)
        authored, identities = self._authored(on_branch)
        older = [
            step
            for commit in commits
            if _identity(commit) not in identities
            for step in _changes(commit)
            if not known.ever_followed(step.path, step.old, step.new)
        ]
        uncommitted = [
            FileChange(path, scan.committed.get(path, ""), now)
            for path, now in scan.changed.items()
            if now != self._was(path) or not (path in worktree.files or self._was_reset)
        ]
        for step in older:  # The reflog does not show these, so a careless rebase may be in them.
            yield step._replace(kind=MAY_REPEAT) if step.path in known.versions else step
        is_lost = self._is_stashed or self._was_reset or {"commit", "checkout"} <= self._verbs
        for step in (*authored, *uncommitted):
            snapshot = None if step.path in begun else worktree.snapshots.get(step.path)
            begun.add(step.path)
            if not snapshot:
                yield step
            elif step.path in worktree.files and step.old == snapshot[0] and not is_lost:
                yield step._replace(old=self._start(step.path, step.new))
            elif step.new != snapshot[1]:  # It may build on the snapshot, which was pushed.
                yield step._replace(kind=MAY_REPEAT)

    @property
    def _was_reset(self) -> bool:
        return bool(self._worktree.head) and "reset" in self._verbs

    def _authored(self, on_branch: set[str]) -> tuple[list[FileChange], set[str]]:
        """Return what was committed since the last round, as it was before any rebase.

        A commit counts on a branch that has since been left too, but not if it was abandoned.
        """
        repository = self._branches.repository
        ids = {name for move in self._moves or () if move.is_authored for name in move[:2]}
        commits, abandoned = repository.commits(ids), repository.on_no_branch(ids)
        found, identities, branch, is_rebased = [], set[str](), "", False
        for move in reversed(self._moves or ()):
            branch = move.branch_left or branch
            is_rebased |= "(pick)" in move.message or "(continue)" in move.message
            before, after = commits.get(move.old), commits.get(move.new)
            if not (move.is_authored and before and after):
                continue
            if after.id not in abandoned or (is_rebased and _identity(after) in on_branch):
                is_amended = move.old not in after.parents
                abandoned.discard(before.id)
                steps = _amendments(before, after) if is_amended else _changes(after)
                found.append([step._replace(branch=branch) for step in steps])
                identities.update(map(_identity, (after, before) if is_amended else (after,)))
        self._state.commits += identities
        return [step for steps in reversed(found) for step in steps], identities
