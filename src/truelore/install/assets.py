"""The files that are wholly truelore's: the skills, and OpenCode's plugin.

Each ends with a checksum of itself, so any clone can tell whether someone has edited it.
"""

import os
import re

import truelore
from truelore.core.encoding import decode_loosely
from truelore.hosts.registry import Host
from truelore.system.cache import digest

_SKILLS = ("compound", "distill", "pulse")
_SEAL = re.compile(r"\n(?:<!--|//) truelore:1 (\w+) [^\n]*\n*\Z")
_NOTE = "(`truelore init` keeps this file current until you edit it)"


def of(host: Host) -> dict[str, bytes]:
    """Return what each of a host's files should hold, by its path in the project."""
    files = {
        f"{host.skills}/truelore-{name}/SKILL.md": _sealed(
            f"install/skills/{name}.md", "<!-- {} -->"
        )
        for name in _SKILLS
    }
    return files | ({host.plugin: _sealed("hosts/opencode.js", "// {}")} if host.plugin else {})


def _sealed(name: str, comment: str) -> bytes:
    with open(os.path.join(os.path.dirname(truelore.__file__), name), "rb") as file:
        text = _plain(file.read())
    seal = comment.format(f"truelore:1 {_checksum(text)} {_NOTE}")
    return f"{text}\n{seal}\n".encode()


def _plain(data: bytes) -> str:
    return decode_loosely(data).replace("\r\n", "\n")  # Git may check a file out with either.


def _checksum(text: str) -> str:
    return digest(text.encode())[:12]


def is_untouched(data: bytes) -> bool:
    text = _plain(data)
    seal = _SEAL.search(text)
    return bool(seal and seal[1] == _checksum(text[: seal.start()]))


def is_same(data: bytes, other: bytes) -> bool:
    return _plain(data) == _plain(other)
