"""Which files an agent's turn changed, leaving out what a pull or a checkout brought."""

import os

from truelore.documents.parsers import is_document
from truelore.git.runner import Git
from truelore.hosts import registry
from truelore.project.project import Project
from truelore.project.worktree_snapshot import WorktreeSnapshot

_BYTES_PER_LINE = 40
_MAX_REFLOG_ENTRIES = 200
_SETTINGS = (".truelore/", ".ema/", *registry.all_files().settings)


def is_code(path: str) -> bool:
    return not is_document(path) and not path.startswith(_SETTINGS)


def between(
    project: Project, before: WorktreeSnapshot, now: WorktreeSnapshot
) -> tuple[str, dict[str, int]]:
    """Return the commit that the turn built on, and how many lines each file gained or lost."""
    touched, git = now.touched_since(before), project.git
    if not git:
        return "", dict.fromkeys(touched, 0)
    base, counts = _base_commit(git, before.head, now.head), {}
    rows = git.run("diff-index", "--numstat", "-z", base, "--").split("\0")[:-1] if base else []
    for added, removed, path in (row.split("\t", 2) for row in rows):
        counts[path] = int(added) + int(removed) if added.isdecimal() else 0
    committed = {path for path in counts if path not in now.stat_keys and base != now.head}
    # What is clean now, and in no new commit, was reverted or stashed.
    paths = (touched & now.stat_keys.keys()) | committed
    return base, {p: counts[p] if p in counts else _estimate_lines(project, p) for p in paths}


def _base_commit(git: Git, earlier: str, head: str) -> str:
    """A checkout, pull or rebase brings other people's work. Only commits after it are ours."""
    if earlier == head or not head:
        return head
    for entry in git.run("reflog", f"-n{_MAX_REFLOG_ENTRIES}", "--format=%H %gs").splitlines():
        commit, _, action = entry.partition(" ")
        if commit == earlier or not action.startswith(("commit:", "commit (amend):")):
            return commit
    return earlier if earlier and git.run("merge-base", earlier, head).strip() == earlier else head


def _estimate_lines(project: Project, path: str) -> int:
    path = os.path.join(project.root, path)
    return os.path.getsize(path) // _BYTES_PER_LINE if os.path.isfile(path) else 0
