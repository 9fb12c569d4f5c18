"""Check a file's contents before it is pushed or written: size, secrets and retracted text."""

import os
import re
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from truelore.core.encoding import decode_loosely
from truelore.project import tombstones
from truelore.sync.merge import conflict_markers, files
from truelore.sync.repo.branch_state import BranchState
from truelore.text import secrets
from truelore.text.credentials import file_names

MAX_BYTES = 50 * 1024 * 1024  # Hosts refuse larger files, and with them the whole push.
TOO_LARGE = f"it is larger than {MAX_BYTES >> 20} MB; commit and push it yourself"
NOT_A_SECRET = "truelore: not a secret"

_PRINTABLE = re.compile(rb"[ -~\n]{16,}")
_LARGE_FILE_POINTER = b"version https://git-lfs."
_SCRIPT = re.compile(
    r"\.(?:sh|bash|zsh|fish|ps1|bat|cmd|py|rb|pl|php|[mc]?js|ts|lua|command|exe|jar|vbs"
    r"|applescript)\Z"
)
# A round and its push each plan the same edits, which are scanned only once.
_without_secrets: set[tuple[str, str, str]] = set()


class Objection(NamedTuple):
    """Why a file is held back. The field names are keys in `sync status --json`."""

    reason: str
    detail: str
    line: int | None = None


def _searchable(data: bytes, codec: str = "") -> tuple[str, bool]:
    """Return the text in a file, and whether it is all text, so that line numbers apply."""
    if b"\0" not in data:
        return decode_loosely(data, codec), True
    if files.text_of(data[: 1 << 16]) is None:
        return b"\n".join(_PRINTABLE.findall(data)).decode(), False
    return decode_loosely(data), True


def secret_in(path: str, data: bytes, shared: Callable[[], bytes] = bytes) -> Objection | None:
    """Return the first secret in a file. Those in the `shared` copy do not count."""
    # A credential is ASCII, so which 8-bit encoding the file has makes no difference to it.
    text, has_lines = _searchable(data, "utf-8")
    if file_names.is_key_store(path) and not (has_lines and text.isascii()):
        advice = "move it out of the shared folders, or commit and push it yourself"
        return Objection("secret", f"its name is that of a key store; {advice}")
    if not (spans := secrets.real_spans(text, path)):
        return None
    before = _searchable(shared(), "utf-8")[0]
    known = {before[start:end] for start, end in secrets.spans(before, path)}
    for start, end in spans:
        value, rest = text[start:end], text[end : end + 1000].partition("\n")[0]
        if NOT_A_SECRET in rest or value in known or value in before:
            continue
        if not has_lines:
            return Objection("secret", "part of it looks like a secret; remove it")
        line = text.count("\n", 0, start) + 1
        advice = f"remove it, or end the line with `{NOT_A_SECRET}`"
        return Objection("secret", f"line {line} looks like a secret; {advice}", line)
    return None


class ContentFilter:
    def __init__(self, branches: BranchState) -> None:
        self._branches = branches
        self._objects = branches.objects

    @cached_property
    def _tombstones(self) -> tombstones.Tombstones:
        return tombstones.load(self._branches.project)

    def retracted(self, version: str) -> set[str]:
        if not self._tombstones:
            return set()
        text = _searchable(self._objects.read(version) or b"")[0]
        return {" ".join(text[start:end].split()) for start, end in self._tombstones.spans(text)}

    def objection(self, path: str, new: str, shared: str) -> Objection | None:
        """Return why `new` must not be pushed. What `shared` already has does not count."""
        data = self._objects.read(new)
        if data is None:
            return Objection("missing", "this clone lacks its contents; save the file again")
        if not new or new == shared:
            return None
        if len(data) > MAX_BYTES:
            return Objection("size", TOO_LARGE)
        if data.startswith(_LARGE_FILE_POINTER):
            return Objection("size", "it is kept in Git LFS; commit and push it yourself")
        if (path, new, shared) not in _without_secrets:
            if not shared and secrets.real_spans(os.path.basename(path)):
                return Objection("secret", "its name looks like a secret; rename it")
            if found := secret_in(path, data, lambda: self._objects.read(shared) or b""):
                return found
            _without_secrets.add((path, new, shared))
        if self.retracted(new) and self.retracted(new) - self.retracted(shared):
            return Objection("retracted", "it has retracted text; see `truelore review`")
        if conflict_markers.are_new(self._objects, new, shared):
            return Objection("markers", "it has conflict markers; finish that merge")
        return None

    def is_script(self, path: str, version: str) -> bool:
        return bool(version) and (
            version.startswith("100755")
            or bool(_SCRIPT.search(path.lower()))
            or os.path.basename(path) in ("Makefile", "justfile", "package.json", ".envrc")
            or (self._objects.read(version) or b"").startswith(b"#!")
        )
