"""The source registries that are committed on other branches, cached until one of them moves."""

import os
from contextlib import suppress
from typing import NamedTuple

from truelore.git import git_dir
from truelore.project import paths
from truelore.project.project import Project
from truelore.system.cache import cached
from truelore.system.stat import signature

REGISTRY = ".truelore/sources.json"
_REMOTE_DEFAULTS = tuple(f"refs/remotes/origin/{name}" for name in ("HEAD", "main", "master"))
_DEFAULTS = (*_REMOTE_DEFAULTS, "refs/heads/main", "refs/heads/master")


class BranchRegistries(NamedTuple):
    """Other remote branches do not count: a teammate's experiment must not hide documents."""

    registries: list[bytes]  # Of the local branches and the default one.
    default: bytes = b""
    default_branch: str = ""


def load(project: Project) -> BranchRegistries:
    if not project.is_repository:
        return BranchRegistries([])
    path = os.path.join(project.cache_folder, "branch-registries")
    return BranchRegistries(*cached(path, _signatures(project), lambda: tuple(_read(project))))


def _signatures(project: Project) -> list[str]:
    """The branch that is checked out is left out, so that a commit costs the next hook nothing."""
    common, current = git_dir.common(project.root), _target(f"{git_dir.own(project.root)}/HEAD")
    names = ["packed-refs", "reftable/tables.list", *_REMOTE_DEFAULTS]
    names.append(_target(f"{common}/{_REMOTE_DEFAULTS[0]}"))
    files = [f"{common}/{name}" for name in names if name]
    for folder, _, branches in os.walk(f"{common}/refs/heads"):
        files += [f"{folder}/{name}" for name in sorted(branches)]
    return [current, *(signature(file) for file in files if file != f"{common}/{current}")]


def _target(symbolic_ref: str) -> str:
    with suppress(OSError), open(symbolic_ref, "rb") as file:
        return os.fsdecode(file.readline(4096)).strip().partition("ref: ")[2]
    return ""


def _read(project: Project) -> BranchRegistries:
    from truelore.git.runner import Git

    git = Git(project.root)  # To the project's own, a missing file is a sign of a partial clone.
    columns = "--format=%(refname) %(objectname) %(symref)"
    listed = git.run("for-each-ref", columns, "refs/heads", *_REMOTE_DEFAULTS)
    rows = (line.split(" ") for line in listed.split("\n") if line)
    tips = {ref: (commit, target or ref) for ref, commit, target in rows}
    default = next((ref for ref in _DEFAULTS if ref in tips), "")
    tips.pop(f"refs/heads/{paths.branch(project)}", None)  # Its registry is in the work tree.
    blobs = git.blobs([f"{commit}:{REGISTRY}" for commit, _ in tips.values()])
    found = {ref: data for ref, data in zip(tips, blobs, strict=True) if data} if tips else {}
    name = tips[default][1] if default in tips else ""
    name = name.removeprefix("refs/remotes/origin/").removeprefix("refs/heads/")
    return BranchRegistries(sorted(set(found.values())), found.get(default, b""), name)
