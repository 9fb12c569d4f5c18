"""Sync's commits on the working branch. They hold only knowledge, and touch no other file."""

import os
from collections.abc import Container

from truelore.git.plumbing import Versions
from truelore.git.process import GitError
from truelore.git.sync_trailer import LOCAL_TRAILER
from truelore.sync import messages
from truelore.sync.merge import conflict_markers
from truelore.sync.repo import reflog
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.repo.objects import CommitDraft

_MERGE_TRIALS = 3


def mergeable(
    branches: BranchState, files: Versions, movable: Container[str]
) -> tuple[Versions, set[str]]:
    """Return what to commit in place of `files`, so that a pull request merges without conflict.

    Two branches often get different versions of one note. Once one of them is merged, git sees a
    conflict in the other, and the only commit that avoids it is one of the default branch's own
    version. So that is committed, and the newer one stays uncommitted until the branches merge.

    Also return the files that would still conflict, or that git would merge with conflict markers.
    """
    unmerged = set[str]()
    if not branches.default or branches.fork_point == branches.default:
        return files, unmerged
    committed, base = branches.repository.listing(branches.head), branches.at_fork
    theirs = branches.on_default
    moved = {path for path, _ in base.items() ^ theirs.items()}
    for _ in range(_MERGE_TRIALS if moved else 0):
        mine = committed | files
        agreed = {p: (base.get(p, ""), theirs.get(p, "")) for p in (*mine, *base)}
        differing = {path for path in agreed if mine.get(path, "") not in agreed[path]}
        has_rename = any(path not in theirs for path in moved)
        if not (differing if has_rename else differing & moved):
            return files, set()
        unmerged = _conflicts(branches, files, otherwise=differing & moved)
        back = {p: theirs.get(p, "") for p in unmerged if p in movable}
        if all(mine.get(path, "") == version for path, version in back.items()):
            break
        files = files | back
    return files, unmerged


def _conflicts(branches: BranchState, files: Versions, otherwise: set[str]) -> set[str]:
    trial = branches.objects.commits(branches.head, [CommitDraft(files, "Trial")])[0]
    options = ("--write-tree", "--name-only", "--no-messages", "-z")
    result = branches.repository.attempt(
        *("-c", "merge.directoryRenames=false", "merge-tree", *options, trial, branches.default)
    )
    if result.code not in (0, 1):  # Before 2.38, git cannot merge without a work tree.
        return otherwise
    tree, *conflicts = result.output.split("\0")[:-1]
    theirs, mine = branches.on_default, branches.repository.listing(branches.head) | files
    made = branches.repository.listing(tree).items() - theirs.items() - mine.items()
    marked = [
        p for p, new in made if conflict_markers.are_new(branches.objects, new, theirs.get(p, ""))
    ]
    if not marked:
        return set(conflicts)
    # Git reports no conflict where it merges an old name into a new one that both sides have.
    base = branches.at_fork
    old_names = (p for p in base if p not in theirs and mine.get(p, "") not in ("", base[p]))
    return {*conflicts, *marked, *old_names}


def build(branches: BranchState, files: Versions, is_incoming: bool) -> str:
    """Make the commit, signed if need be, on no branch yet."""
    verb = "Bring in" if is_incoming else "Update"
    draft = CommitDraft(files, f"{messages.subject(verb, files)}\n\n{LOCAL_TRAILER}\n")
    made = branches.objects.commits(branches.head, [draft])
    return branches.objects.signed(branches.head, made, [draft])[0]


def is_index_locked(branches: BranchState) -> bool:
    return os.path.exists(os.path.join(branches.git_dir.git_folder, "index.lock"))


def land(branches: BranchState, commit: str, files: Versions) -> None:
    """Move the branch to the commit. If that fails, the index is left as it was."""
    repository, head = branches.repository, branches.head
    repository.set_in_index(files, head)
    try:
        ref = f"refs/heads/{branches.branch}"
        repository.run("update-ref", "-m", reflog.MESSAGE, ref, commit, head)
    except GitError:
        before = {path: repository.listing(head).get(path, "") for path in files}
        repository.set_in_index(before, head)
        raise
    repository.attempt("update-index", "-q", "--refresh")  # Or each status would read them again.
