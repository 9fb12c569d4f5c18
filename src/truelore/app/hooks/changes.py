"""What a turn changed, from a glance at each of its ends."""

import os
from typing import NamedTuple

from truelore.core.git import Git
from truelore.core.glance import Glance
from truelore.core.knowledge import is_document
from truelore.core.project import Project

_BYTES_TO_A_LINE = 40
_MAX_MOVES = 200
_SETTINGS = (
    *(f".{name}/" for name in "truelore ema agents claude codex cursor gemini opencode".split()),
    *(".mcp.json", "opencode.json"),
)


class Changes(NamedTuple):
    base: str  # The commit that the turn built on.
    lines: dict[str, int]  # How many each file gained or lost.


def is_code(path: str) -> bool:
    return not is_document(path) and not path.startswith(_SETTINGS)


def between(project: Project, before: Glance, now: Glance) -> Changes:
    touched, git = now.touched_since(before), project.git
    if not git:
        return Changes("", dict.fromkeys(touched, 0))
    base, counts = _base(git, before.head, now.head), {}
    rows = git.run("diff-index", "--numstat", "-z", base, "--").split("\0")[:-1] if base else []
    for added, removed, path in (row.split("\t", 2) for row in rows):
        counts[path] = int(added) + int(removed) if added.isdecimal() else 0
    committed = {path for path in counts if path not in now.stamps and base != now.head}
    # What is clean now, and in no new commit, was put back or stashed.
    paths = (touched & now.stamps.keys()) | committed
    return Changes(base, {p: counts[p] if p in counts else _lines(project, p) for p in paths})


def _base(git: Git, earlier: str, head: str) -> str:
    """A checkout, pull or rebase brings other people's work. Only commits after it are ours."""
    if earlier == head or not head:
        return head
    for move in git.run("reflog", f"-n{_MAX_MOVES}", "--format=%H %gs").splitlines():
        commit, _, action = move.partition(" ")
        if commit == earlier or not action.startswith(("commit:", "commit (amend):")):
            return commit
    return earlier if earlier and git.run("merge-base", earlier, head).strip() == earlier else head


def _lines(project: Project, path: str) -> int:
    path = os.path.join(project.root, path)
    return os.path.getsize(path) // _BYTES_TO_A_LINE if os.path.isfile(path) else 0
