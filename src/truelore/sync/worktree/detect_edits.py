"""Find what a person has changed since the last round, and the version that each edit started from.

Each file's history is replayed: HEAD's reflog gives the commits that were made here, and any other
change to the committed version was git's. Only the person's own changes become edits. One that git
or a stale buffer may have caused becomes a question.
"""

import os
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import pairwise
from typing import NamedTuple

from truelore.git.plumbing import Commit, Versions, is_regular
from truelore.git.process import GitError
from truelore.git.sync_trailer import LOCAL_TRAILER, SHORT
from truelore.sync import questions
from truelore.sync.merge import diff3, renames
from truelore.sync.merge.foreign import line_key, without_lines
from truelore.sync.remote.history import is_revert
from truelore.sync.remote.merged_tree import MergedTree
from truelore.sync.repo import reflog
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.settings import TOMBSTONES, is_safe
from truelore.sync.state import (
    EXACT,
    FOREIGN,
    GIT,
    PERSON,
    Question,
    QueuedEdit,
    SyncState,
    WorktreeState,
)
from truelore.sync.worktree.scan import WorktreeScan
from truelore.sync.worktree.stashes import Stashes
from truelore.sync.worktree.timeline import Timeline
from truelore.system.cache import digest


class FileChange(NamedTuple):
    path: str
    old: str
    new: str
    author: Sequence[str] = ()
    kind: str = EXACT
    branch: str = ""  # If not the current one.
    is_revert: bool = False

    def as_edit(self, branches: BranchState) -> QueuedEdit:
        author = list(self.author or branches.objects.me)
        origin = author, self.branch or branches.branch, branches.git_dir.name
        return QueuedEdit(os.urandom(6).hex(), self.path, self.old, self.new, self.kind, *origin)


def _identity(commit: Commit) -> str:
    """Hash the author's email, the date and the subject, which all survive a rebase."""
    parts = (*commit.author[1:], commit.message.partition("\n")[0])
    return digest(os.fsencode("\0".join(parts)))[:SHORT]


def _changes(commit: Commit, amended: Commit | None = None) -> Iterator[FileChange]:
    replaced = amended.changes if amended else {}
    for path, (parents, _) in {**replaced, **commit.changes}.items():
        old, new = (each.get(path, (parents, parents))[1] for each in (replaced, commit.changes))
        yield FileChange(path, old, new, commit.author, is_revert=is_revert(commit.message))


class EditDetector:
    """Making one finds `changes` and `questions`, and updates the work tree's timelines."""

    def __init__(
        self, branches: BranchState, state: SyncState, scan: WorktreeScan, team: MergedTree
    ) -> None:
        self._branches, self._state, self._scan, self._team = branches, state, scan, team
        self._worktree = worktree = state.worktrees[branches.git_dir.name]
        self.changes: list[FileChange] = []
        self.questions: list[Question] = []
        moves = reflog.since(branches.git_dir, worktree.log_size, worktree.head, branches.head)
        try:
            self._before = branches.repository.listing(worktree.head)
        except GitError:  # The commit was abandoned long ago, and git has collected it.
            self._before, moves, worktree.head = {}, None, ""
        if not worktree.head:
            self._before, moves = scan.committed, []
        # A reset can move HEAD and leave the files as they were.
        self._may_be_reset = moves is None or any(move.is_reset for move in moves)
        self._moves = moves or []
        self._before_reset = self._left_by_reset()
        heads = {worktree.head, branches.head, *(move.new for move in self._moves)}
        self._stashes = Stashes(branches, worktree, heads)
        self._deleted: dict[str, Timeline] = {}  # As they were before the deletion.
        self._set_aside: tuple[str, str] | None = None
        self._detect(worktree, self._before)

    def _left_by_reset(self) -> Versions | None:
        """Return what git wrote, as in a rebase, before a reset that may have left it there."""
        for earlier, later in reversed(list(pairwise(self._moves))):
            if later.is_authored or earlier.is_authored:
                break
            if later.is_reset and earlier.verb != "reset":
                return self._branches.repository.listing(later.old)
        return None

    def _detect(self, worktree: WorktreeState, before: Versions) -> None:
        scan, commits = self._scan, self._commits()
        moved = {path for path, _ in before.items() ^ scan.committed.items()}
        for path in sorted({*worktree.files, *scan.changed, *moved, *commits}):
            if self._is_shared(path):
                self._replay(path, commits.get(path, []))
        worktree.restored = {}
        self._find_renames()
        self.changes = [
            change
            for change in self.changes
            if change.old != change.new and is_regular(change.old) and is_regular(change.new)
            if not (change.path.startswith(TOMBSTONES) and change.old)
        ]

    def _is_shared(self, path: str) -> bool:
        return path in self._branches.scope and is_safe(path) and path not in self._scan.unreadable

    def _commits(self) -> dict[str, list[FileChange]]:
        """Return what was committed here, by path. Queue this branch's commits from elsewhere."""
        branches, found = self._branches, dict[str, list[FileChange]]()
        own = branches.own_commits if branches.head != self._worktree.head else []
        for change in self._authored({_identity(commit) for commit in own}):
            found.setdefault(change.path, []).append(change)
        seen, lineage = set(self._state.commits), self._team.lineage
        for commit in own:
            is_new = _identity(commit) not in seen and LOCAL_TRAILER not in commit.message
            if is_new and len(commit.parents) == 1:
                self._state.commits.append(_identity(commit))
                self.changes += [
                    change._replace(kind=FOREIGN)
                    for change in _changes(commit)
                    if self._is_shared(change.path) and not lineage.ever_followed(*change[:3])
                    if not (change.is_revert and change.path in lineage.versions)
                ]
        return found

    def _authored(self, on_branch: set[str]) -> list[FileChange]:
        """Return what was committed since the last round, as it was before any rebase.

        A commit counts on a branch that has since been left too, but not if it was abandoned.
        """
        repository = self._branches.repository
        ids = {name for move in self._moves if move.is_authored for name in move[:2]}
        is_linear = all(move.is_authored and "amend" not in move.message for move in self._moves)
        commits = repository.commits(ids)
        abandoned = set() if is_linear else repository.on_no_branch(ids)
        found, branch, is_rebased = [], "", False
        for move in reversed(self._moves):
            branch = move.branch_left or branch
            is_rebased |= "(pick)" in move.message or "(continue)" in move.message
            before, after = commits.get(move.old), commits.get(move.new)
            if not (move.is_authored and before and after):
                continue
            if after.id not in abandoned or (is_rebased and _identity(after) in on_branch):
                amended = None if move.old in after.parents else before
                abandoned.discard(before.id)
                found.append([each._replace(branch=branch) for each in _changes(after, amended)])
                self._state.commits += map(_identity, filter(None, (after, amended)))
        return [change for changes in reversed(found) for change in changes]

    def _replay(self, path: str, commits: list[FileChange]) -> None:
        worktree, scan = self._worktree, self._scan
        committed = self._before.get(path, "")
        was, now = worktree.files.get(path, committed), scan[path]
        if was == now and not commits:
            return
        steps = worktree.timelines.pop(path, None) or [(committed, GIT)]
        timeline = Timeline(self._branches.objects, path, steps, committed)
        timeline.add(was, GIT)
        self._set_aside = None
        for commit in commits:
            self._follow_git(timeline, commit.old)
            # After `git add -p`, the commit has less than the file, and nothing was removed.
            is_partial = timeline.latest != commit.old and commit is commits[-1]
            if commit.is_revert:
                self._ask(questions.REVERTED, path, commit.old, commit.new)
                self._follow_git(timeline, commit.new)
            elif not (is_partial and scan.committed.get(path, "") == commit.new != now):
                self._observe(timeline, commit, git_wrote=True)
            timeline.committed = commit.new
        if self._before_reset is not None:
            self._follow_git(timeline, self._before_reset.get(path, ""), is_reset=False)
        self._follow_git(timeline, scan.committed.get(path, ""))
        git_wrote = bool(commits or self._set_aside) or scan.git_wrote(path, worktree.index)
        self._observe(timeline, FileChange(path, "", now), git_wrote)
        worktree.timelines[path] = list(timeline.steps)

    def _follow_git(self, timeline: Timeline, committed: str, is_reset: bool = True) -> None:
        """Git has put another commit under the file. Note what it may have left on top."""
        if committed == timeline.committed:
            return
        if is_reset and self._may_be_reset:
            self._set_aside = committed, self._set_aside[1] if self._set_aside else timeline.latest
        elif timeline.latest != timeline.committed:
            self._set_aside = timeline.committed, timeline.latest
        timeline.committed = committed
        timeline.add(committed, GIT)

    def _follow_pop(self, timeline: Timeline, path: str, new: str) -> bool:
        """Put back what git had set aside, if `new` may have it. Say whether anything was."""
        returned = [(*self._set_aside, True)] if self._set_aside else []
        self._set_aside, start = None, timeline.latest
        for committed, seen, has_gone in (*returned, *self._stashes.of(path)):
            merged = timeline.merged(committed, seen)
            if merged is None or merged == timeline.latest or new == timeline.committed:
                continue
            if has_gone or not timeline.undoes(timeline.latest, merged, new):
                timeline.add(seen, GIT)
                timeline.add(merged, GIT)
        return timeline.latest != start

    def _observe(self, timeline: Timeline, change: FileChange, git_wrote: bool) -> None:
        """Account for a version that the file had, or has."""
        path, new = change.path, change.new
        if new == timeline.latest:
            return
        is_stashed = any(not has_gone for *_, has_gone in self._stashes.of(path))
        if new == timeline.committed and self._worktree.restored.get(path) != new:
            was_received = path in self._worktree.files and self._worktree.has_no_own_edit(path)
            if not (is_stashed or (was_received and self._scan.is_as_git_left_it(path))):
                self._ask(questions.DISCARDED, path, timeline.latest, new)
            timeline.add(new, GIT)
            return
        git_wrote |= self._follow_pop(timeline, path, new)
        self._stashes.release(path)
        base, cause = self._base(timeline, path, new, git_wrote)
        if cause:
            base = self._without_unseen(timeline, path, base, new)
            kept = timeline.merged(base, new)
            if kept is not None and not is_stashed:
                self._ask(cause, path, kept, new)
        self.changes.append(change._replace(old=base))
        if not new and git_wrote:
            self._deleted[path] = copy(timeline)
        timeline.add(new, GIT if cause else PERSON)

    def _base(self, timeline: Timeline, path: str, new: str, git_wrote: bool) -> tuple[str, str]:
        """Return the version that an edit started from and, if that is in doubt, the reason."""
        if new in (timeline.latest, self._worktree.restored.get(path)):
            return timeline.latest, ""
        # `git checkout COMMIT -- FILE` stages an old version, which may predate the timeline.
        is_known = any(each.knows(path, new) for each in (self._team.lineage, self._team.trunk))
        if new and is_known and not timeline.had(new):
            return new, questions.CHECKED_OUT
        bases = dict.fromkeys(timeline.bases_of_buffer(new), questions.UNSEEN)
        if git_wrote and timeline.base_after_git(new) is not None:
            bases[timeline.committed] = questions.DISCARDED
        staged = self._scan.staged.get(path, "")
        if (
            staged != new
            and timeline.is_gits(staged)
            and timeline.undoes(staged, timeline.latest, new)
        ):
            bases[staged] = questions.CHECKED_OUT
        if bases:
            base = timeline.likeliest(bases, new)
            return base, bases.get(base, "")
        is_committed = new == self._scan.committed.get(path) and timeline.is_gits(new)
        is_checked_out = is_committed or (timeline.had(new) and staged == new)
        return (new, questions.CHECKED_OUT) if new and is_checked_out else (timeline.latest, "")

    def _without_unseen(self, timeline: Timeline, path: str, base: str, new: str) -> str:
        """Drop from an earlier version the lines that git or sync has since taken out of the file.

        Their absence is no edit of this person's. But if the team has dropped one too, and it
        is reworded here, it stays, so that the two changes conflict.
        """
        objects = self._branches.objects
        versions = base, new, timeline.latest, self._team[self._team.new_name(path)]
        old, saved, latest, team = ([*map(line_key, objects.lines(each))] for each in versions)
        hunks = (hunk for hunk in diff3.hunks(old, saved) if {*hunk.lines} - {*old, *latest})
        reworded = {line for hunk in hunks for line in old[hunk.start : hunk.end]}
        absent = set(old).difference(latest, saved, reworded.difference(team))
        return without_lines(objects, path, base, absent)

    def _ask(self, cause: str, path: str, old: str, new: str) -> None:
        if old != new and is_regular(old) and is_regular(new) and not path.startswith(TOMBSTONES):
            self.questions.append(Question(os.urandom(6).hex(), cause, path, old, new))

    def _find_renames(self) -> None:
        """A file that has a new name was not cleaned away. But git may have restored it first."""
        doubtful = {each.path: each.old for each in self.questions if not each.new}
        gone = doubtful | {path: timeline.latest for path, timeline in self._deleted.items()}
        new = {each.path: each.new for each in self.changes if not each.old} if gone else {}
        bases = {}
        for path, name in renames.pair(self._branches.objects, gone, new).items():
            if name in doubtful:
                self.changes.append(FileChange(name, gone[name], ""))
                self.questions = [each for each in self.questions if each.path != name]
            else:
                base, _ = self._base(self._deleted[name], name, new[path], git_wrote=True)
                bases[name, gone[name], ""] = base
        self.changes = [each._replace(old=bases.get(each[:3], each.old)) for each in self.changes]
