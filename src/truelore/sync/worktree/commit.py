"""Sync's commits on the working branch. They hold knowledge alone, and leave the rest as it is."""

import os
from collections.abc import Container

from truelore.git.plumbing import Versions
from truelore.git.process import GitError
from truelore.git.sync_trailer import LOCAL_TRAILER
from truelore.sync import messages
from truelore.sync.merge import conflict_markers
from truelore.sync.repo import reflog
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.repo.objects import Draft

_MERGE_TRIALS = 3


def mergeable(situation: BranchState, files: Versions, movable: Container[str]) -> Versions:
    """Return what to commit in place of `files`, so that a pull request merges without conflict.

    Two branches often get different versions of one note. Once one of them is merged, git sees a
    conflict in the other, and no commit there can cure that but one of the default branch's own
    version. So that is committed, and the newer one stays uncommitted until the branches meet.
    """
    if not situation.default or situation.fork == situation.default:
        return files
    committed, base = situation.repository.listing(situation.head), situation.at_fork
    theirs = situation.on_default
    moved = {path for path, _ in base.items() ^ theirs.items()}
    for _ in range(_MERGE_TRIALS if moved else 0):
        mine = committed | files
        differing = {
            path
            for path in (*mine, *base)
            if mine.get(path, "") not in (base.get(path, ""), theirs.get(path, ""))
        }
        has_rename = any(path not in theirs for path in moved)
        if not (differing if has_rename else differing & moved):
            break
        conflicts = _conflicts(situation, files, otherwise=differing & moved)
        back = {p: theirs.get(p, "") for p in conflicts if p in movable}
        if all(mine.get(path, "") == version for path, version in back.items()):
            break
        files = files | back
    return files


def _conflicts(situation: BranchState, files: Versions, otherwise: set[str]) -> set[str]:
    trial = situation.contents.commits(situation.head, [Draft(files, "Trial")])[0]
    options = ("--write-tree", "--name-only", "--no-messages", "-z")
    outcome = situation.repository.attempt(
        *("-c", "merge.directoryRenames=false", "merge-tree", *options, trial, situation.default)
    )
    if outcome.code not in (0, 1):  # Before 2.38, git cannot merge without a work tree.
        return otherwise
    tree, *conflicts = outcome.output.split("\0")[:-1]
    theirs, mine = situation.on_default, situation.repository.listing(situation.head) | files
    made = situation.repository.listing(tree).items() - theirs.items() - mine.items()
    marked = [
        p for p, new in made if conflict_markers.are_new(situation.contents, new, theirs.get(p, ""))
    ]
    if not marked:
        return set(conflicts)
    # Git reports no conflict where it merges an old name into a new one that both sides have.
    base = situation.at_fork
    old_names = (p for p in base if p not in theirs and mine.get(p, "") not in ("", base[p]))
    return {*conflicts, *marked, *old_names}


def build(situation: BranchState, files: Versions, is_incoming: bool) -> str:
    """Make the commit, signed if need be, on no branch yet."""
    verb = "Bring in" if is_incoming else "Update"
    draft = Draft(files, f"{verb} {messages.summary(files)}\n\n{LOCAL_TRAILER}\n")
    made = situation.contents.commits(situation.head, [draft])
    return situation.contents.signed(situation.head, made, [draft])[0]


def is_index_locked(situation: BranchState) -> bool:
    return os.path.exists(os.path.join(situation.site.git_folder, "index.lock"))


def land(situation: BranchState, commit: str, files: Versions) -> None:
    """Move the branch to the commit. If that fails, the index is left as it was."""
    repository, head = situation.repository, situation.head
    repository.set_in_index(files, head)
    try:
        ref = f"refs/heads/{situation.branch}"
        repository.run("update-ref", "-m", reflog.MESSAGE, ref, commit, head)
    except GitError:
        repository.set_in_index(
            {path: repository.listing(head).get(path, "") for path in files}, head
        )
        raise
    repository.attempt("update-index", "-q", "--refresh")  # Or each status would read them again.
