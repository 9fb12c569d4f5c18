"""Find a work tree's git directories by following its pointer files, without running git."""

import os


def own(root: str) -> str:
    """Return the directory that holds this work tree's HEAD and index."""
    entry = os.path.join(root, ".git")
    return _follow(entry) or entry


def common(root: str) -> str:
    """Return the directory that all work trees of the clone share."""
    directory = own(root)
    return _follow(os.path.join(directory, "commondir")) or directory


def _follow(pointer: str) -> str:
    if not os.path.isfile(pointer):
        return ""
    with open(pointer, "rb") as file:
        target = os.fsdecode(file.readline(4096)).strip().removeprefix("gitdir: ")
    return target and os.path.normpath(os.path.join(os.path.dirname(pointer), target))
