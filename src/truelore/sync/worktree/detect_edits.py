"""Tell a person's edits from what git did to the files.

A switch, merge, rebase, reset or stash changes files too. Taken for edits, those changes would
undo teammates' work. While HEAD's reflog shows only commits, every difference since the last
look is an edit. After anything else, only new commits and uncommitted changes are.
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
from truelore.sync.state import ECHO, EXACT, Edit, State, WorktreeState
from truelore.sync.worktree.scan import Survey
from truelore.system.cache import digest


class Found(NamedTuple):
    path: str
    old: str
    new: str
    author: Sequence[str] = ()
    kind: str = EXACT
    branch: str = ""  # If not the present one.


def edit(situation: BranchState, found: Found) -> Edit:
    origin = (
        list(found.author or situation.contents.me),
        found.branch or situation.branch,
        situation.site.name,
    )
    return Edit(os.urandom(6).hex(), found.path, found.old, found.new, found.kind, *origin)


def _identity(commit: Commit) -> str:
    """This much of a commit survives a rebase."""
    parts = (*commit.author[1:], commit.message.partition("\n")[0])
    return digest(os.fsencode("\0".join(parts)))[:SHORT]


def _changes(commit: Commit) -> list[Found]:
    return [Found(path, old, new, commit.author) for path, (old, new) in commit.changes.items()]


def _amendments(before: Commit, after: Commit) -> Iterator[Found]:
    for path, (parents, _) in {**before.changes, **after.changes}.items():
        old, new = (each.changes.get(path, (parents, parents))[1] for each in (before, after))
        yield Found(path, old, new, after.author)


class Noticer:
    def __init__(
        self, situation: BranchState, state: State, look: WorktreeState, survey: Survey
    ) -> None:
        self._situation, self._state, self._look, self._survey = situation, state, look, survey
        self._before: Versions = {}
        self._moves = reflog.since(situation.site, look.log_size, look.head, situation.head)
        self._is_stashed = look.stash != reflog.stash_mark(situation.site)
        try:
            self._before = situation.repository.listing(look.head)
        except GitError:  # The commit was given up long ago, and collected.
            self._moves = None
        # A reset can move HEAD under the files, which makes them look edited.
        self._verbs = {"reset"} if self._moves is None else {move.verb for move in self._moves}

    def _was(self, path: str) -> str:
        return self._look.files.get(path, self._before.get(path, ""))

    def edits(self) -> list[Edit]:
        situation, moves = self._situation, self._moves
        own = situation.own_commits if situation.head != self._look.head else []
        seen = set(self._state.commits)
        made = [c for c in own if len(c.parents) == 1 and LOCAL_TRAILER not in c.message]
        new = [commit for commit in made if _identity(commit) not in seen]
        self._state.commits += map(_identity, new)
        if moves is not None and not self._is_stashed and all(m.leaves_files for m in moves):
            authored = {move.new for move in moves}
            found = self._differences([commit for commit in made if commit.id in authored])
        else:
            found = self._after_a_move(new, {_identity(commit) for commit in own})
        return [edit(situation, each) for each in found if self._travels(each)]

    def _travels(self, found: Found) -> bool:
        path, old, new, *_ = found
        return (
            old != new
            and path in self._situation.scope
            and is_safe(path)
            and path not in self._survey.unreadable
            and is_regular(old)
            and is_regular(new)
            and not (path.startswith(TOMBSTONES) and old)
        )

    def _differences(self, commits: list[Commit]) -> Iterator[Found]:
        look, survey = self._look, self._survey
        made: dict[str, list[Found]] = {}
        for step in (each for commit in commits for each in _changes(commit)):
            made.setdefault(step.path, []).append(step)
        moved = {path for path, _ in self._before.items() ^ survey.committed.items()}
        for path in sorted({*look.files, *survey.changed, *moved}):
            was, now = self._was(path), survey[path]
            if was == now or (path not in moved and self._is_discarded(path)):
                continue
            was = self._start(path, now)
            for step in made.get(path, ()):
                if path not in look.files or step.new == now:
                    yield step._replace(old=was)
                    was = step.new
            yield Found(path, was, now)

    def _is_discarded(self, path: str) -> bool:
        """Going back to the committed version is an undo, unless it only clears the way.

        That is so if the file held teammates' text, or if it stood in the way of a pull.
        """
        return self._survey[path] == self._survey.committed.get(path, "") and (
            path in self._look.mixed
            or self._situation.on_default.get(path) != self._situation.at_fork.get(path)
        )

    def _start(self, path: str, now: str) -> str:
        """Teammates' uncommitted text may have been discarded before this edit was begun."""
        was, committed = self._was(path), self._before.get(path, "")
        if path in self._look.mixed and now and committed:
            old, mixed, new = map(self._situation.contents.text, (committed, was, now))
            if old and mixed and new:
                far = [diff3.distance(each.lines, new.lines) for each in (old, mixed)]
                return committed if far[0] < far[1] else was
        return was

    def _after_a_move(self, commits: list[Commit], on_branch: set[str]) -> Iterator[Found]:
        survey, look, begun = self._survey, self._look, set()
        known = Lineage(self._situation.contents, self._situation.history.everything)
        authored, identities = self._authored(on_branch)
        older = [
            step
            for commit in commits
            if _identity(commit) not in identities
            for step in _changes(commit)
            if not known.ever_followed(*step[:3])
        ]
        uncommitted = [
            Found(path, survey.committed.get(path, ""), now)
            for path, now in survey.changed.items()
            if now != self._was(path) or not (path in look.files or self._was_reset)
        ]
        # Commits that were made out of sight may have been rebased since, carelessly.
        yield from (
            step._replace(kind=ECHO) if step.path in known.versions else step for step in older
        )
        is_lost = self._is_stashed or self._was_reset or {"commit", "checkout"} <= self._verbs
        for step in (*authored, *uncommitted):
            snapshot = None if step.path in begun else look.snapshots.get(step.path)
            begun.add(step.path)
            if not snapshot:
                yield step
            elif step.path in look.files and step.old == snapshot[0] and not is_lost:
                yield step._replace(old=self._start(step.path, step.new))
            elif step.new != snapshot[1]:  # It may build on the snapshot, which has gone up.
                yield step._replace(kind=ECHO)

    @property
    def _was_reset(self) -> bool:
        return bool(self._look.head) and "reset" in self._verbs

    def _authored(self, on_branch: set[str]) -> tuple[list[Found], set[str]]:
        """Return what was committed since the last look, as it was before any rebase.

        A commit counts on a branch that has since been left too, but not if it was given up.
        """
        repository = self._situation.repository
        ids = {name for move in self._moves or () if move.is_authored for name in move[:2]}
        commits, given_up = repository.commits(ids), repository.on_no_branch(ids)
        found, identities, branch, is_rebased = [], set[str](), "", False
        for move in reversed(self._moves or ()):
            branch = move.branch_left or branch
            is_rebased |= "(pick)" in move.message or "(continue)" in move.message
            before, after = commits.get(move.old), commits.get(move.new)
            if not (move.is_authored and before and after):
                continue
            if after.id not in given_up or (is_rebased and _identity(after) in on_branch):
                is_amended = move.old not in after.parents
                given_up.discard(before.id)
                steps = _amendments(before, after) if is_amended else _changes(after)
                found.append([step._replace(branch=branch) for step in steps])
                identities |= {_identity(each) for each in (after, *[before] * is_amended)}
        self._state.commits += identities
        return [step for steps in reversed(found) for step in steps], identities
