"""Atomic writes, and reads with a size limit."""

import os
import stat
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6)


def write_atomically(
    path: str,
    data: bytes | Iterable[bytes],
    keep_time: bool = False,
    check: Callable[[], None] | None = None,
) -> None:
    """Replace `path` with `data`, so that a crash leaves either the old bytes or the new.

    A symlink is written through, and an existing file keeps its permissions and owner.
    `check` runs after the slow part, and keeps the old file by raising.
    """
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    try:
        with _temporary_for(target) as temporary:
            with open(temporary, "r+b") as file:
                with suppress(FileNotFoundError):
                    _copy_permissions(os.stat(target), temporary)
                file.writelines([data] if isinstance(data, bytes) else data)
                file.flush()
                os.fsync(file.fileno())
            if keep_time and os.path.exists(target):
                before = os.stat(target)
                os.utime(temporary, ns=(before.st_atime_ns, before.st_mtime_ns))
            if check:
                check()
            replace(temporary, target)
    except OSError as error:
        if error.errno and (not error.filename or str(error.filename).endswith(".tmp")):
            raise OSError(error.errno, error.strerror, path) from None
        raise
    with suppress(OSError):  # Not every platform can sync a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def replace(source: str, target: str) -> None:
    """Like `os.replace`. Windows refuses while a reader or a virus scanner has either file open."""
    for pause in _PAUSES if sys.platform == "win32" else ():
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(pause)
    return os.replace(source, target)


@contextmanager
def _temporary_for(target: str) -> Iterator[str]:
    """Yield an empty file beside `target`.

    Its name follows from the target's, so the next write clears away what a killed one left.
    """
    folder, name = os.path.split(target)
    path = os.path.join(folder, f".truelore-{zlib.crc32(os.fsencode(name)):012x}.tmp")
    if (descriptor := _create_locked(path)) is None:
        path = os.path.join(folder, f".truelore-{os.urandom(6).hex()}.tmp")
        os.close(os.open(path, _CREATE, 0o666))
    try:
        yield path
    except BaseException:
        with suppress(OSError):
            if descriptor is None or os.path.samestat(os.fstat(descriptor), os.lstat(path)):
                if sys.platform == "win32":  # It will not delete a read-only file.
                    os.chmod(path, stat.S_IWRITE)
                os.unlink(path)
        raise
    finally:
        if descriptor is not None:
            os.close(descriptor)


def _create_locked(path: str) -> int | None:
    """Create and lock a file, replacing an abandoned one. Return None if it is in use."""
    if sys.platform == "win32":
        return None
    import fcntl

    for flags in (os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, _CREATE):
        try:
            descriptor = os.open(path, flags, 0o666)
        except OSError:
            continue
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            if flags == _CREATE and not isinstance(error, BlockingIOError):
                os.unlink(path)  # This disk has no locks.
        else:
            with suppress(OSError):
                if os.path.samestat(os.fstat(descriptor), os.lstat(path)):
                    if flags == _CREATE:
                        return descriptor
                    os.unlink(path)
        os.close(descriptor)
    return None


def _copy_permissions(original: os.stat_result, path: str) -> None:
    if sys.platform != "win32":
        with suppress(PermissionError):
            os.chown(path, original.st_uid, original.st_gid)
    os.chmod(path, stat.S_IMODE(original.st_mode))


def read_at_most(file: BinaryIO, megabytes: int) -> bytes:
    """Raise ValueError for more, without reading it all."""
    data = bytearray()
    while chunk := file.read(1 << 20):
        data += chunk
        if len(data) > megabytes << 20:
            raise ValueError(f"it is larger than {megabytes} MB")
    return bytes(data)
