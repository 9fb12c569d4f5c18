"""Split the output of `git diff --no-renames` by file."""

import os
import re

_START = re.compile(r"(?m)^(?=diff --git )")


def split(diff: str) -> list[str]:
    """Return whatever precedes the first file's patch, and then each patch."""
    return _START.split(diff)


def path_of(patch: str) -> str:
    """The header names one file twice. Git quotes an unusual name as C does."""
    names = patch.partition("\n")[0].removeprefix("diff --git ")
    name = names[: len(names) // 2]
    if name.startswith('"'):
        name = os.fsdecode(name[1:-1].encode().decode("unicode_escape").encode("latin-1"))
    return name.removeprefix("a/")
