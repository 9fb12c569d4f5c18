"""Caches in the user's cache folder. Any of them can be deleted, and is then rebuilt."""

import marshal
import os
import sqlite3
import sys
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache
from typing import Any

_BUSY_SECONDS = 120
_FILL_NO_CACHE = ("__pycache__", "cli", "hosts", "web")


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


def kept(path: str, tag: Any, compute: Callable[[], Any]) -> Any:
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


def connect(path: str, schema: str, version: int) -> sqlite3.Connection:
    """Open a cache database, starting afresh if it is of another version.

    Where the cache folder cannot be written, the database lives in memory for this run.
    """
    try:
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        return _open(path, schema, version)
    except (OSError, sqlite3.OperationalError):
        return _open(":memory:", schema, version)
    except sqlite3.DatabaseError:
        discard(path)
        return _open(path, schema, version)


def _open(path: str, schema: str, version: int) -> sqlite3.Connection:
    database = sqlite3.connect(
        path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )
    database.execute("PRAGMA synchronous = OFF")
    if database.execute("PRAGMA user_version").fetchone()[0] != version:
        database.execute("PRAGMA journal_mode = WAL")
        with database:
            database.execute("BEGIN IMMEDIATE")
            if database.execute("PRAGMA user_version").fetchone()[0] != version:
                _recreate(database, schema, version)
    return database


def _recreate(database: sqlite3.Connection, schema: str, version: int) -> None:
    # Virtual tables go first, and take their shadow tables with them.
    tables = (
        "SELECT name FROM sqlite_master WHERE type = 'table' "
        "AND name != 'sqlite_sequence' ORDER BY rootpage"
    )
    for (name,) in database.execute(tables).fetchall():
        database.execute(f'DROP TABLE IF EXISTS "{name}"')
    for statement in schema.split(";"):
        database.execute(statement)
    database.execute(f"PRAGMA user_version = {version}")


def discard(path: str) -> None:
    for suffix in ("", "-wal", "-shm"):
        with suppress(OSError):
            os.unlink(path + suffix)


def is_damage(error: sqlite3.Error) -> bool:
    """Tell a corrupt file from a full disk or a long wait, which rebuilding would not cure."""
    return not getattr(error, "sqlite_errorname", "").startswith(
        ("SQLITE_FULL", "SQLITE_BUSY", "SQLITE_IOERR")
    )


def discard_damaged(project_folder: str) -> None:
    """Delete a project's caches, and any shared one that fails its own check."""
    from glob import escape, glob

    for path in glob(f"{escape(project_folder)}/*.db"):
        discard(path)
    for path in glob(f"{escape(cache_home())}/*.db"):
        try:
            with closing(sqlite3.connect(path)) as database:
                is_sound = database.execute("PRAGMA quick_check").fetchone() == ("ok",)
        except sqlite3.DatabaseError:
            is_sound = False
        if not is_sound:
            discard(path)


class Memo:
    """Plain values kept between runs. Each is valid only under the tag it was stored with."""

    def __init__(self, path: str) -> None:
        schema = "CREATE TABLE memo (key BLOB PRIMARY KEY, tag BLOB, value BLOB)"
        self._database = connect(path, schema, code_version())
        self._unsaved: dict[bytes, tuple[bytes, bytes]] = {}

    def get(self, key: str, tag: str = "") -> Any:
        """Return the stored value, or None."""
        name = os.fsencode(key)
        query = "SELECT tag, value FROM memo WHERE key = ?"
        row = self._unsaved.get(name) or self._database.execute(query, (name,)).fetchone()
        if row is None or row[0] != os.fsencode(tag):
            return None
        try:
            return marshal.loads(row[1])
        except (ValueError, EOFError, TypeError):
            return None

    def has(self, key: str) -> bool:
        query = "SELECT 1 FROM memo WHERE key = ?"
        name = os.fsencode(key)
        return name in self._unsaved or bool(self._database.execute(query, (name,)).fetchone())

    def put(self, key: str, value: Any, tag: str = "") -> None:
        self._unsaved[os.fsencode(key)] = (os.fsencode(tag), marshal.dumps(value))

    def clear(self) -> None:
        self._database.execute("DELETE FROM memo")

    def save(self) -> None:
        rows, self._unsaved = [(key, *entry) for key, entry in self._unsaved.items()], {}
        if rows:
            with suppress(sqlite3.OperationalError), self._database:  # A full disk loses no answer.
                self._database.execute("BEGIN IMMEDIATE")
                self._database.executemany("INSERT OR REPLACE INTO memo VALUES (?, ?, ?)", rows)

    def close(self) -> None:
        self.save()
        self._database.close()
