"""A mirror of Codex's home without the user's AGENTS.md, which no setting leaves out."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import mkdtemp

from truelore.hosts.codex import HOST
from truelore.judge.programs.scratch import Scratch
from truelore.system.files import write_atomically

_INSTRUCTIONS = ("AGENTS.md", "AGENTS.override.md")
_STATE = re.compile(r".*\.sqlite.*|(?:archived_)?sessions|history\.jsonl|log|\.?tmp|skills")
_LOGIN = "auth.json"


def has_instructions() -> bool:
    return any(os.path.exists(os.path.join(HOST.home, name)) for name in _INSTRUCTIONS)


@contextmanager
def mirrored(folder: Scratch, is_wanted: bool) -> Iterator[dict[str, str]]:
    """Yield the variables that select the mirror. Without symbolic links, there are none."""
    mirror = _linked(folder) if is_wanted else None
    try:
        yield {"CODEX_HOME": mirror} if mirror else {}
    finally:
        # Renewing a login voids the old one, so it must reach the real home even past the link.
        login, real = os.path.join(mirror or HOST.home, _LOGIN), os.path.join(HOST.home, _LOGIN)
        if os.path.isfile(login) and os.path.isfile(real) and not os.path.samefile(login, real):
            with open(login, "rb") as file:
                write_atomically(real, file.read())


def _linked(folder: Scratch) -> str | None:
    mirror = mkdtemp(dir=folder.root)
    try:
        for name in os.listdir(HOST.home):
            if name not in _INSTRUCTIONS and not _STATE.fullmatch(name):
                os.symlink(os.path.join(HOST.home, name), os.path.join(mirror, name))
    except OSError:
        return None
    return mirror
