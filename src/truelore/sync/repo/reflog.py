"""How HEAD has moved since the last look, from its reflog."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from truelore.sync.repo.git_dir import GitDir
from truelore.system.stat import signature

MESSAGE = "truelore: sync"

_AUTHORED = re.compile(r"commit(?: \(amend\))?:|revert:")


class Move(NamedTuple):
    old: str
    new: str
    message: str

    @property
    def verb(self) -> str:
        return self.message.partition(" ")[0].rstrip(":")

    @property
    def is_authored(self) -> bool:
        return bool(_AUTHORED.match(self.message))

    @property
    def branch_left(self) -> str:
        return "".join(re.findall(r"^checkout: moving from (\S+)", self.message))

    @property
    def leaves_files(self) -> bool:
        """Say whether the files changed only as their person meant them to."""
        return self.is_authored or self.message == MESSAGE


def size(site: GitDir) -> int:
    with suppress(OSError):
        return os.path.getsize(f"{site.git_folder}/logs/HEAD")
    return 0


def stash_mark(site: GitDir) -> str:
    return signature(f"{site.common_folder}/logs/refs/stash")


def since(site: GitDir, offset: int, start: str, end: str) -> list[Move] | None:
    """Return the entries after `offset`, or None if they do not lead from `start` to `end`."""
    text, moves = b"", []
    with suppress(OSError), open(f"{site.git_folder}/logs/HEAD", "rb") as file:
        file.seek(offset)
        text = file.read()
    for line in os.fsdecode(text).split("\n")[:-1]:
        old, new, _ = f"{line}  ".split(" ", 2)
        move = Move(old, new, line.partition("\t")[2])
        if old != start:
            return None
        moves += [move] * (old != new or move.verb != "checkout")
        start = new
    return moves if start == end else None
