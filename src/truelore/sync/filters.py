"""What must not leave this machine, and what must not be written on it."""

import os
import re
from functools import cached_property
from typing import NamedTuple

from truelore.core.encoding import decode_loosely
from truelore.project import tombstones
from truelore.sync.merge import conflict_markers, files
from truelore.sync.repo.branch_state import BranchState
from truelore.text import secrets

MAX_BYTES = 50 * 1024 * 1024  # Hosts refuse larger files, and with them the whole push.
TOO_LARGE = f"it is larger than {MAX_BYTES >> 20} MB; commit and push it yourself"
NOT_A_SECRET = "truelore: not a secret"

_PRINTABLE = re.compile(rb"[ -~\n]{16,}")
_LARGE_FILE_POINTER = b"version https://git-lfs."
_SCRIPTS = tuple(
    f".{suffix}"
    for suffix in """
    sh bash zsh fish ps1 bat cmd py rb pl php js mjs cjs ts lua command exe jar vbs applescript
    """.split()
)


class Objection(NamedTuple):
    reason: str
    detail: str
    line: int | None = None


def _searchable(data: bytes) -> tuple[str, bool]:
    """Return the text in a file, and whether its lines are the file's own."""
    if b"\0" in data and files.text_of(data[: 1 << 16]) is None:
        return b"\n".join(_PRINTABLE.findall(data)).decode(), False
    return decode_loosely(data), True


class Screen:
    def __init__(self, situation: BranchState) -> None:
        self._situation = situation
        self._contents = situation.contents

    @cached_property
    def _tombstones(self) -> tombstones.Tombstones:
        return tombstones.load(self._situation.project)

    def retracted(self, version: str) -> set[str]:
        if not self._tombstones:
            return set()
        text = _searchable(self._contents.read(version) or b"")[0]
        return {" ".join(text[start:end].split()) for start, end in self._tombstones.spans(text)}

    def objection(self, path: str, new: str, shared: str) -> Objection | None:
        """Say why `new` must stay here. What `shared` has already is no news to anyone."""
        data = self._contents.read(new)
        if data is None:
            return Objection("missing", "this clone lacks its contents; save the file again")
        if not new or new == shared:
            return None
        if len(data) > MAX_BYTES:
            return Objection("size", TOO_LARGE)
        if data.startswith(_LARGE_FILE_POINTER):
            return Objection("size", "it is kept in Git LFS; commit and push it yourself")
        if not shared and secrets.spans(os.path.basename(path)):
            return Objection("secret", "its name looks like a secret; rename it")
        if found := self._secret(data, shared):
            return found
        if self.retracted(new) and self.retracted(new) - self.retracted(shared):
            return Objection("retracted", "it has retracted text; see `truelore review`")
        if conflict_markers.are_new(self._contents, new, shared):
            return Objection("markers", "it has conflict markers; finish that merge")
        return None

    def _secret(self, data: bytes, shared: str) -> Objection | None:
        text, has_lines = _searchable(data)
        spans = secrets.spans(text)
        before = _searchable(self._contents.read(shared) or b"")[0] if spans else ""
        for start, end in spans:
            rest = text[end : end + 1000].partition("\n")[0]
            if text[start:end] not in before and NOT_A_SECRET not in rest:
                line = text.count("\n", 0, start) + 1 if has_lines else None
                place = f"line {line}" if line else "part of it"
                advice = (
                    f"remove it, or end the line with `{NOT_A_SECRET}`" if line else "remove it"
                )
                return Objection("secret", f"{place} looks like a secret; {advice}", line)
        return None

    def is_script(self, path: str, version: str) -> bool:
        return bool(version) and (
            version.startswith("100755")
            or path.lower().endswith(_SCRIPTS)
            or os.path.basename(path) in ("Makefile", "justfile", "package.json", ".envrc")
            or (self._contents.read(version) or b"").startswith(b"#!")
        )
