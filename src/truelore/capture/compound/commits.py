"""Read finished work from git: its commits, their files and their diff."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from truelore.capture.compound import descriptions
from truelore.core.errors import DocumentError, TrueloreError
from truelore.documents.document import read_bytes
from truelore.git import patches
from truelore.git.runner import Git
from truelore.git.sync_trailer import LOCAL_TRAILER
from truelore.judge.base import Excerpt
from truelore.project import tombstones
from truelore.project.access_classes import Restrictions
from truelore.project.project import Project
from truelore.verify.code.filetypes import is_test

MAX_COMMITS = 50
_MAX_DIFF_BYTES = 1024 * 1024
TRUNKS = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
# A repository's settings can name programs to run for a diff or a signature.
_SAFE_DIFF = (
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--no-renames",
    "--src-prefix=a/",
    "--dst-prefix=b/",
)
_NOT_SYNCS = ("--invert-grep", "--fixed-strings", f"--grep={LOCAL_TRAILER}")
_LOG = ("log", "--no-show-signature", f"-{MAX_COMMITS}", *_NOT_SYNCS, *_SAFE_DIFF)
_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{40,})")
_BLOBS = re.compile(r"(?m)^index ([0-9a-f]+)\.\.([0-9a-f]+)")
_COMMENT = re.compile(r"(?m)(?:^\+\s*(?:#|//|/?\*|--|\"\"\").*\n?)+")


class FinishedWork(NamedTuple):
    commits: list[Excerpt]  # Merges that carry a description, then the rest; the newest first.
    branch: str
    head: str
    diff: str
    uncommitted: list[str]
    is_guess: bool = False  # Nothing marks off the work, so the last commit stands for it.

    @property
    def paths(self) -> list[str]:
        changed = (path for commit in self.commits for path in commit.paths)
        return list(dict.fromkeys([*changed, *self.uncommitted]))

    @property
    def added_comments(self) -> list[tuple[str, str]]:
        """Return each one after its file's path."""
        files = patches.split(self.diff)
        return [(patches.path_of(each), text) for each in files for text in _COMMENT.findall(each)]

    @property
    def removed_lines(self) -> str:
        return "\n".join(re.findall(r"(?m)^-.*", self.diff))


def gather(
    project: Project, since: str | None, commit: str | None, with_edits: bool
) -> FinishedWork:
    """By default the work is what this branch adds to the trunk, or else the last commit."""
    git, head = project.git, project.head.commit
    if not (git and head):
        if since or commit or not with_edits:
            raise TrueloreError(
                f"{project.root} has no commits to learn from. Describe the work with --note."
            )
        return FinishedWork([], "", "", "", [])
    marked = _marked_revisions(git, head, since, commit)
    revisions = marked or _with_parent(git, _last_own_commit(git, head))
    merges = _messages(git, descriptions.of_merge, "--merges", "-m", "--first-parent", *revisions)
    commits = _messages(git, descriptions.of_commit, "--no-merges", *revisions)
    commits = [*(each for each in merges if each.text), *_without_reverted(commits)]
    diff = _truncated_output(git, *_LOG, "--no-merges", *revisions, "--patch", "--format=", "--")
    edited = []
    if with_edits and not commit:
        edited = git.run("diff-index", "--name-only", "-z", "HEAD", "--").split("\0")[:-1]
        diff = _truncated_output(git, "diff-index", "--patch", *_SAFE_DIFF, "HEAD", "--") + diff
    return FinishedWork(commits, git.branch(), head, diff, edited, not marked)


def _messages(git: Git, authored: Callable[[str], str], *selection: str) -> list[Excerpt]:
    form = ("--encoding=UTF-8", "-z", "--name-only", "--format=%x01%H%x00%B")
    listed, found = git.run(*_LOG, *selection, *form, "--"), []
    for entry in f"\0{listed}".split("\0\x01")[1:]:
        name, message, *paths = entry.encode(errors="replace").decode().split("\0")
        paths = [path.lstrip("\n") for path in paths if path.strip()]
        text = authored(message)[: descriptions.MAX_CHARACTERS]
        found.append(Excerpt("commit", name, text, 1, paths, list(filter(is_test, paths))))
    return found


def without_restricted(work: FinishedWork, restrictions: Restrictions) -> FinishedWork:
    """Leave out the files that have an access class: a candidate is a file that anyone may read."""
    if not restrictions:
        return work

    def public(paths: Sequence[str]) -> list[str]:
        return [path for path in paths if not restrictions.classes_of(path)]

    commits = [c._replace(paths=public(c.paths), tests=public(c.tests)) for c in work.commits]
    diff = "".join(patch for patch in patches.split(work.diff) if public([patches.path_of(patch)]))
    return work._replace(commits=commits, diff=diff, uncommitted=public(work.uncommitted))


def without_retracted(diff: str, project: Project) -> str:
    """Leave out each file that holds retracted text, before or after its change.

    A hunk cuts sentences and mixes two versions of them, so the diff alone does not show that.
    """
    if not (retracted := tombstones.load(project)):
        return diff
    files = patches.split(diff)
    return "".join(p for p in files if not any(map(retracted.covers, _versions(p, project))))


def _versions(patch: str, project: Project) -> Iterator[str]:
    if not (project.git and (blobs := _BLOBS.search(patch))) or "\n@@ " not in patch:
        return
    for name in blobs.groups():
        data = project.git.blob(name) if name.strip("0") else b""
        if data is None:  # An edit that is not staged.
            with suppress(DocumentError):
                data = read_bytes(project.root, os.path.join(project.root, patches.path_of(patch)))
        yield (data or b"").decode(errors="replace")


def _without_reverted(commits: list[Excerpt]) -> list[Excerpt]:
    """Reverted work solved nothing, and a revert counts only if it says why."""
    remaining, reverted = [], set[str]()
    for commit in commits:
        if commit.source not in reverted:
            undone = _REVERTS.findall(commit.text)
            reverted.update(undone)
            if not undone or _REVERTS.sub("", commit.text).partition("\n")[2].strip(" .\n"):
                remaining.append(commit)
    return remaining


def _marked_revisions(git: Git, head: str, since: str | None, commit: str | None) -> list[str]:
    if since:
        return [head, f"^{_resolve(git, since)}"]
    if commit:
        return _with_parent(git, _resolve(git, commit))
    trunk = next(filter(None, map(git.commit_id, TRUNKS)), None)
    if trunk and git.run("rev-list", "-1", "--no-merges", *_NOT_SYNCS, head, f"^{trunk}", "--"):
        return [head, f"^{trunk}"]
    return []


def _last_own_commit(git: Git, head: str) -> str:
    return git.run("rev-list", "-1", "--first-parent", *_NOT_SYNCS, head, "--").strip() or head


def _with_parent(git: Git, tip: str) -> list[str]:
    parent = git.commit_id(f"{tip}^")  # A merge stands for the commits that it brought in.
    return [tip, f"^{parent}"] if parent else [tip]


def _resolve(git: Git, revision: str) -> str:
    if found := git.commit_id(revision):
        return found
    raise TrueloreError(f"{revision} is not a commit in this clone. Check the name, or fetch it.")


def _truncated_output(git: Git, *arguments: str) -> str:
    with git.start(*arguments) as process:
        assert process.stdout
        data = process.stdout.read(_MAX_DIFF_BYTES)
        process.kill()
    return data.decode(errors="replace")
