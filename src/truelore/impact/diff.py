"""The files that a change edited, each whole, with its lines marked as in a unified diff."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from truelore.documents.parsers import is_document
from truelore.git import file_listing, patches
from truelore.git.process import GitError
from truelore.git.runner import Git
from truelore.project.project import Project
from truelore.text.credentials.file_names import holds_credentials
from truelore.verify.code.filetypes import is_code
from truelore.verify.code.usages import is_product
from truelore.verify.filters.document_type import is_agent_file

MAX_FILES = 200  # Of code, and as many documents.
MAX_FILE_BYTES = 1 << 20
_WHOLE_FILE = f"--unified={MAX_FILE_BYTES}"
_EMPTY_TREE = ("hash-object", "-t", "tree", os.devnull)


class FileDiff(NamedTuple):
    path: str
    lines: list[str]  # Each starts with "-" if it was removed, "+" if added, and else a space.

    @property
    def is_new(self) -> bool:
        return all(line[0] == "+" for line in self.lines)

    @property
    def is_deleted(self) -> bool:
        return all(line[0] == "-" for line in self.lines)

    def edited_lines(self) -> set[int]:
        """Return the numbers of the added lines, and of those that follow a removal."""
        number, edited = 1, set()
        for line in self.lines:
            if line[0] != " ":
                edited.add(number)
            number += line[0] != "-"
        return edited


class Diff(NamedTuple):
    code: list[FileDiff]
    documents: list[FileDiff]
    unread: Sequence[str] = ()  # Files of code that are too large, too many, or not in this clone.


def since(project: Project, base: str | None, only: Collection[str] | None = None) -> Diff:
    """Compare the work tree with a commit, or with nothing. `only` limits the files of code."""
    assert project.git
    git, files = project.git, project.files
    command = ("diff-index", base or git.run(*_EMPTY_TREE).strip())
    tracked = _changed_paths(git, command)
    untracked = {path for path, version in files.versions.items() if file_listing.on_disk(version)}
    # An instruction file that git ignores is not new, though git has never seen it.
    untracked = {path for path in untracked - tracked - files.symlinks if not is_agent_file(path)}
    paths = [p for p in tracked | untracked if only is None or p in only or is_document(p)]
    chosen, unread = _choose(paths)
    found = [*_patches(git, command, [path for path in chosen if path in tracked], unread)]
    found += _new_files(project.root, [path for path in chosen if path in untracked], unread)
    return _sorted(found, unread)


def of_commit(git: Git, parent: str, commit: str) -> Diff:
    command = ("diff-tree", "-r", parent, commit)
    chosen, unread = _choose(_changed_paths(git, command))
    return _sorted(list(_patches(git, command, chosen, unread)), unread)


def _changed_paths(git: Git, command: Sequence[str]) -> set[str]:
    options = ("--name-only", "-z", "--no-renames", "--ignore-submodules", "--")
    return set(git.run(*command, *options).split("\0")[:-1])


def _choose(paths: Collection[str]) -> tuple[list[str], list[str]]:
    """Return the files to read, and the files of code that are left out."""
    code = [path for path in paths if is_code(path) and not holds_credentials(path)]
    code.sort(key=lambda path: (not is_product(path), path))
    return [*code[:MAX_FILES], *sorted(filter(is_document, paths))[:MAX_FILES]], code[MAX_FILES:]


def _sorted(found: list[FileDiff], unread: list[str]) -> Diff:
    found.sort()
    code = [each for each in found if not is_document(each.path)]
    documents = [each for each in found if is_document(each.path)]
    return Diff(code, documents, sorted(path for path in unread if not is_document(path)))


def _patches(
    git: Git, command: Sequence[str], paths: list[str], unread: list[str]
) -> Iterator[FileDiff]:
    """Git calls a file past the size limit binary, and gives none of its lines."""
    if not paths:
        return
    settings = ("-c", f"core.bigFileThreshold={MAX_FILE_BYTES}", "--literal-pathspecs")
    options = ("--patch", _WHOLE_FILE, "--no-renames", "--ignore-space-at-eol")
    try:
        output = git.run(*settings, "-c", "core.quotePath=true", *command, *options, "--", *paths)
    except GitError:  # A partial clone lacks some file's old version. Find out which.
        if len(paths) == 1:
            unread.extend(paths)
            return
        for half in (paths[: len(paths) // 2], paths[len(paths) // 2 :]):
            yield from _patches(git, command, half, unread)
        return
    wanted = set(paths)  # A path that has become a folder also matches the files in it.
    for patch in patches.split(os.fsencode(output).decode(errors="replace"))[1:]:
        if (path := patches.path_of(patch)) not in wanted:
            continue
        header, _, body = patch.partition("\n@@ ")
        lines = [line.rstrip("\r") or " " for line in body.split("\n")[1:-1] if line[:1] != "\\"]
        if lines:
            yield FileDiff(path, lines)
        elif "\nBinary files" in header and _is_large(f"{git.root}/{path}"):
            unread.append(path)


def _is_large(path: str) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) > MAX_FILE_BYTES


def _new_files(root: str, paths: Iterable[str], unread: list[str]) -> Iterator[FileDiff]:
    for path in paths:
        try:
            with open(f"{root}/{path}", "rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
        except OSError:
            unread.append(path)
            continue
        if b"\0" in data[:8000]:
            continue
        if len(data) > MAX_FILE_BYTES:
            unread.append(path)
        elif data:
            lines = data.decode(errors="replace").removesuffix("\n").split("\n")
            yield FileDiff(path, ["+" + line.rstrip("\r") for line in lines])
