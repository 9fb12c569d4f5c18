"""Versioned JSON files that cannot be rebuilt: a bad one is reported, never overwritten."""

import json
import os
import zlib
from typing import Any

from truelore.core.encoding import decode
from truelore.core.errors import DocumentError
from truelore.system.cache import cached
from truelore.system.dirs import cache_home
from truelore.system.files import write_atomically
from truelore.system.stat import stat_key

MAX_BYTES = 64 * 1024 * 1024


def parse(name: str, data: bytes, any_encoding: bool = False) -> dict[str, Any]:
    """Return the JSON object in `data`. A file that people edit may be in `any_encoding`."""
    if len(data) > MAX_BYTES:
        raise DocumentError(name, f"it is larger than {MAX_BYTES >> 20} MB; make it smaller")
    try:
        value = json.loads(decode(data)[0] if any_encoding else data)
        json.dumps(value, ensure_ascii=False).encode()  # Half a surrogate pair cannot be saved.
    except (ValueError, RecursionError) as error:
        raise DocumentError(name, f"it is not valid JSON ({error}); correct or remove it") from None
    if not isinstance(value, dict):
        raise DocumentError(name, "it must hold one JSON object; correct or remove it")
    return value


def load(
    path: str, version: int | None = None, any_encoding: bool = False
) -> dict[str, Any] | None:
    """Return the object in a file, or None if there is no file."""
    try:
        with open(path, "rb") as file:
            size = min(os.fstat(file.fileno()).st_size, MAX_BYTES)
            record = parse(path, file.read(size + 1), any_encoding)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise DocumentError(path, f"cannot read it ({error.strerror})") from None
    if version is not None:
        require_version(path, record.get("version"), version)
    return record


def load_settings(path: str, version: int | None = None) -> dict[str, Any] | None:
    """Like `load`, for a file that people edit. The cache spares hooks the encoding detector."""
    if (key := stat_key(path)) is None:
        return load(path, version, any_encoding=True)
    copy = os.path.join(cache_home(), "settings", f"{zlib.crc32(os.fsencode(path)):08x}")
    record: dict[str, Any] | None = cached(
        copy, (path, key, version), lambda: load(path, version, True)
    )
    return record


def require_version(name: str, found: object, known: int) -> None:
    if found in (known, str(known)):
        return
    if isinstance(found, int) and found > known:
        cause = f"it has version {found}, and this truelore reads {known}; upgrade truelore"
        raise DocumentError(name, cause)
    raise DocumentError(name, f"its `version` must be {known}; correct or remove it")


def encode(record: dict[str, Any], indent: int | None = 2) -> bytes:
    return (json.dumps(record, ensure_ascii=False, indent=indent) + "\n").encode(errors="replace")


def save(path: str, record: dict[str, Any], indent: int | None = 2) -> None:
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    write_atomically(path, encode(record, indent))
