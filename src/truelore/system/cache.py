"""Caches in the user's cache folder. Any of them can be deleted, and is then rebuilt."""

import marshal
import os
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

_FILL_NO_CACHE = ("__pycache__", "cli", "mcp_server", "web")


def cache_home() -> str:
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(os.path.abspath(base), "truelore")


def digest(data: bytes) -> str:
    from hashlib import blake2b

    return blake2b(data, digest_size=16).hexdigest()


@cache
def code_version() -> int:
    """Identify this installation's code, so that no cache outlives the logic that filled it."""
    folders, parts = [os.path.dirname(os.path.dirname(__file__))], [sys.version]
    for folder in folders:
        for entry in os.scandir(folder):
            if not entry.is_dir():
                status = entry.stat()
                parts.append(f"{entry.name} {status.st_size} {status.st_mtime_ns}")
            elif entry.name not in _FILL_NO_CACHE:
                folders.append(entry.path)
    return zlib.crc32("\n".join(sorted(parts)).encode()) >> 1 or 1


def cached(path: str, tag: Any, compute: Callable[[], Any]) -> Any:
    """Return `compute()`, a plain value that is kept in a file for as long as `tag` is the same."""
    tag = code_version(), tag
    with suppress(OSError, ValueError, EOFError, TypeError), open(path, "rb") as file:
        checksum, data = file.read(4), file.read()
        if checksum == _checksum(data) and (stored := marshal.loads(data))[0] == tag:
            return stored[1]
    value = compute()
    with suppress(OSError, ValueError):
        data = marshal.dumps((tag, value))
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        with open(path, "wb") as target:  # A torn write fails its checksum.
            target.write(_checksum(data) + data)
    return value


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)
