"""Caches in SQLite: a database that rebuilds itself, and a key-value store on top of it."""

import marshal
import os
import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from typing import Any

from truelore.system import dry_run
from truelore.system.cache import code_version
from truelore.system.dirs import cache_home

_BUSY_SECONDS = 120
# Even a dry run keeps a judge's answers, or the real run would pay again, and get other ones.
_PAID_FOR = "judge.db"


def connect(path: str, schema: str, version: int, read_only: bool = False) -> sqlite3.Connection:
    """Open a cache database, starting afresh if it is of another version.

    Where the cache folder cannot be written, the database lives in memory for this run.
    With `read_only` or in a dry run, a copy of it does, and the file stays as it is.
    """
    if read_only or (dry_run.is_active() and os.path.basename(path) != _PAID_FOR):
        return _copy_in_memory(path, schema, version)
    try:
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        return _open(path, schema, version)
    except (OSError, sqlite3.OperationalError):
        return _open(":memory:", schema, version)
    except sqlite3.DatabaseError:
        discard(path)
        return _open(path, schema, version)


def _copy_in_memory(path: str, schema: str, version: int) -> sqlite3.Connection:
    database = _open(":memory:", schema, version)
    if os.path.isfile(path) and not dry_run.ignores_caches():
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(path)) as stored:
            if stored.execute("PRAGMA user_version").fetchone()[0] == version:
                stored.backup(database)
    return database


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

    if dry_run.is_active():
        dry_run.ignore_caches()
        return
    for path in glob(f"{escape(project_folder)}/*.db"):
        discard(path)
    for path in glob(f"{escape(cache_home())}/*.db"):
        try:
            with closing(sqlite3.connect(path)) as database:
                is_intact = database.execute("PRAGMA quick_check").fetchone() == ("ok",)
        except sqlite3.DatabaseError:
            is_intact = False
        if not is_intact:
            discard(path)


class Memo:
    """A persistent key-value cache. A value is valid only under the tag it was stored with."""

    def __init__(self, path: str, version: int = 0) -> None:
        """The values last as long as `version` does; by default, as long as the installed code."""
        schema = "CREATE TABLE memo (key BLOB PRIMARY KEY, tag BLOB, value BLOB)"
        self._database = connect(path, schema, version or code_version())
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

    def erase(self, keys: Iterable[str]) -> None:
        """Delete values, and overwrite their bytes in the file."""
        self.save()
        self._database.execute("PRAGMA secure_delete = ON")
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")
            rows = [(os.fsencode(key),) for key in keys]
            self._database.executemany("DELETE FROM memo WHERE key = ?", rows)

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
