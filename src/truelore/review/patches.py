"""A compact, reversible difference between two versions of a file."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from truelore.core.errors import DocumentError
from truelore.review.changeset import Changeset, current_bytes, locate
from truelore.system.cache import digest
from truelore.system.files import write_atomically

_CHANGED = "it changed while truelore ran; run the command again"


def _checksum(data: bytes | None) -> str | None:
    return None if data is None else digest(data)


class Patch(NamedTuple):
    """At `offset`, `old` became `new`. Both are whole lines, as Latin-1 so that any bytes fit."""

    name: str
    before: str | None  # The file's checksum; None if there is no file.
    after: str | None
    offset: int
    old: str
    new: str

    @classmethod
    def between(cls, name: str, before: bytes | None, after: bytes | None) -> "Patch":
        old, new = ((data or b"").splitlines(keepends=True) for data in (before, after))
        head = _common_prefix(old, new)
        tail = _common_prefix(old[head:][::-1], new[head:][::-1])
        middles = (
            b"".join(lines[head : len(lines) - tail]).decode("latin-1") for lines in (old, new)
        )
        return cls(name, _checksum(before), _checksum(after), sum(map(len, old[:head])), *middles)

    def reversed(self) -> "Patch":
        return Patch(self.name, self.after, self.before, self.offset, self.new, self.old)

    def fits(self, data: bytes | None) -> bool:
        return _checksum(data) == self.before

    def applied_to(self, data: bytes | None) -> bytes | None:
        """Return the patched bytes. In a file edited since, the old lines must occur once."""
        old, new = self.old.encode("latin-1"), self.new.encode("latin-1")
        if self.fits(data):
            data = data or b""
            patched = data[: self.offset] + new + data[self.offset + len(old) :]
            return None if self.after is None else patched
        if _checksum(data) == self.after:
            return data
        if data and self.before and self.after:
            for hunks in ([(old, new)], _hunks(old, new)):
                if (replaced := _replaced(data, hunks)) is not None:
                    return replaced
        raise DocumentError(self.name, "it was edited since, in the same place; change it by hand")


def _hunks(old: bytes, new: bytes) -> Iterator[tuple[bytes, bytes]]:
    from difflib import SequenceMatcher

    first, second = old.splitlines(keepends=True), new.splitlines(keepends=True)
    for change, a, b, c, d in SequenceMatcher(None, first, second).get_opcodes():
        if change != "equal":
            yield b"".join(first[a:b]), b"".join(second[c:d])


def _replaced(data: bytes, hunks: Iterable[tuple[bytes, bytes]]) -> bytes | None:
    """Return None unless the old lines of each hunk occur once. No hunk at all is no match."""
    result = None
    for old, new in hunks:
        if not old.strip() or data.count(old) != 1:
            return None
        head, _, tail = data.partition(old)
        if tail and new and not new.endswith((b"\n", b"\r")):  # It was the file's last line.
            new += old[len(old.rstrip(b"\r\n")) :]
        data = result = head + new + tail
    return result


def _common_prefix(first: list[bytes], second: list[bytes]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


def can_revert_exactly(made: Iterable[Patch], changeset: Changeset) -> bool:
    return all(patch.reversed().fits(changeset.read(patch.name)) for patch in made)


def revert(made: Iterable[Patch], changeset: Changeset) -> None:
    for patch in made:
        changeset.write(patch.name, patch.reversed().applied_to(changeset.read(patch.name)))


def write(root: str, patch: Patch, keep_time: bool = False) -> None:
    """Apply a patch on disk, unless that is done already. Refuse if the file has changed."""
    data, path = current_bytes(root, patch.name), locate(root, patch.name)
    if patch.reversed().fits(data):
        return

    def require_unchanged() -> None:
        if not patch.fits(current_bytes(root, patch.name)):
            raise DocumentError(patch.name, _CHANGED)

    if not patch.fits(data):
        raise DocumentError(patch.name, _CHANGED)
    if data is not None and not os.access(path, os.W_OK):
        raise DocumentError(patch.name, "it is read-only; make it writable to change it")
    try:
        if (patched := patch.applied_to(data)) is None:
            os.unlink(path)
            _remove_empty_folders(root, os.path.dirname(path))
        else:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            write_atomically(path, patched, keep_time, require_unchanged)
    except OSError as error:
        _remove_empty_folders(root, os.path.dirname(path))
        raise DocumentError(patch.name, f"cannot write it ({error.strerror})") from None


def roll_back(root: str, patch: Patch) -> bool:
    """Revert a patch, unless the file was edited since. Return False if it stays applied."""
    with suppress(DocumentError):
        write(root, patch.reversed())
        return True
    with suppress(DocumentError):
        return not patch.reversed().fits(current_bytes(root, patch.name))
    return True


def _remove_empty_folders(root: str, folder: str) -> None:
    with suppress(OSError):
        while folder.startswith(root + os.sep):
            os.rmdir(folder)
            folder = os.path.dirname(folder)
