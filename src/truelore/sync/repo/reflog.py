"""How HEAD has moved since the last round, from its reflog."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from truelore.sync.repo.git_dir import GitDir

MESSAGE = "truelore: sync"

_AUTHORED = re.compile(r"commit(?: \(amend\))?:|revert:")


class ReflogEntry(NamedTuple):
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
    def is_reset(self) -> bool:
        return self.verb == "reset" and self.old != self.new


def size(git_dir: GitDir) -> int:
    with suppress(OSError):
        return os.path.getsize(f"{git_dir.git_folder}/logs/HEAD")
    return 0


def since(git_dir: GitDir, offset: int, start: str, end: str) -> list[ReflogEntry] | None:
    """Return the entries after `offset`, or None if they do not lead from `start` to `end`."""
    text, moves = b"", []
    with suppress(OSError), open(f"{git_dir.git_folder}/logs/HEAD", "rb") as file:
        file.seek(offset)
        text = file.read()
    for line in os.fsdecode(text).split("\n")[:-1]:
        old, new, _ = f"{line}  ".split(" ", 2)
        move = ReflogEntry(old, new, line.partition("\t")[2])
        if old != start:
            return None
        if old != new or move.verb != "checkout":
            moves.append(move)
        start = new
    return moves if start == end else None
