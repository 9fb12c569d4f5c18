"""Which files a work tree, a commit or a plain folder holds."""

import os
from typing import NamedTuple

from truelore.core.git import Git

ON_DISK = ""
_SYMLINK, _SUBMODULE = "120000", "160000"
# What a folder with no ignore rules would list in them.
_TOOL_FOLDERS = frozenset(
    {".git", ".hg", ".svn", ".trash", ".tox", ".venv", "__pycache__", "node_modules"}
)


class Listing(NamedTuple):
    blobs: dict[str, str]  # Path to blob id; ON_DISK if git does not have the current bytes.
    symlinks: set[str]
    submodules: set[str]


def of_work_tree(git: Git) -> Listing:
    """List tracked and untracked files, less the ignored and the deleted."""
    # Three processes share the work; `diff-files` checks times in parallel.
    tracked = git.start("ls-files", "-z", "--stage")
    changed = git.start("diff-files", "-z", "--name-only", "--ignore-submodules")
    untracked = git.start("ls-files", "-z", "--others", "--exclude-standard")
    listing = _parse(git.finish(tracked), id_field=1)
    for path in (git.finish(changed) + git.finish(untracked)).split("\0")[:-1]:
        full = os.path.join(git.root, path)
        listing.symlinks.discard(path)
        if path.endswith("/"):  # A repository of its own.
            listing.submodules.add(path[:-1])
        elif os.path.islink(full):
            listing.symlinks.add(path)
            listing.blobs[path] = ON_DISK
        elif os.path.isfile(full):
            listing.blobs[path] = ON_DISK
        else:
            listing.blobs.pop(path, None)
    return listing


def of_commit(git: Git, commit: str) -> Listing:
    return _parse(git.run("ls-tree", "-r", "-z", commit), id_field=2)


def _parse(output: str, id_field: int) -> Listing:
    listing = Listing({}, set(), set())
    for entry in output.split("\0")[:-1]:
        details, _, path = entry.partition("\t")
        fields = details.split(" ")
        if fields[0] == _SUBMODULE:
            listing.submodules.add(path)
            continue
        listing.blobs[path] = fields[id_field]
        if fields[0] == _SYMLINK:
            listing.symlinks.add(path)
    return listing


def of_folder(root: str) -> Listing:
    listing = Listing({}, set(), set())
    pending = [""]
    while pending:
        prefix = pending.pop()
        try:
            entries = list(os.scandir(os.path.join(root, prefix)))
        except OSError:
            continue
        if prefix and any(entry.name == "pyvenv.cfg" for entry in entries):
            continue
        for entry in entries:
            path = prefix + entry.name
            if entry.is_dir(follow_symlinks=False):
                if entry.name not in _TOOL_FOLDERS:
                    pending.append(path + "/")
            elif entry.is_symlink():
                listing.symlinks.add(path)
                listing.blobs[path] = ON_DISK
            elif entry.is_file():
                listing.blobs[path] = ON_DISK
    return listing
