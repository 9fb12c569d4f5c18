"""Open and read the embedded releases. Unlike the index they are a record, and never rebuilt."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from truelore.core.findings import Claim
from truelore.releases import stored_claims
from truelore.releases.store import Age, CorpusError, age_from
from truelore.search.sqlite_tables import ENTRY_COLUMNS, Tables, encoded, entry_from
from truelore.search.store import Entry, View

FORMAT_VERSION = 2  # Version 1 differs only in its claims, and is read as it is.
_BUSY_SECONDS = 60


def failure(path: str, error: sqlite3.Error) -> CorpusError:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
        advice = "Restore it, or move it away and run `truelore refresh`"
    else:
        advice = "The live release is unchanged. Check the disk's space and rights, and try again"
    return CorpusError(f"cannot use the releases in {path}: {error}. {advice}.")


@contextmanager
def translated(path: str) -> Iterator[None]:
    """The command would take SQLite's own error for a damaged cache."""
    try:
        yield
    except sqlite3.Error as error:
        raise failure(path, error) from None


def connect(path: str) -> tuple[sqlite3.Connection, int]:
    """Return the database and its format's version, which is 0 if it is new."""
    name, folder = path, os.path.dirname(path)
    if is_frozen := not (os.access(folder, os.W_OK) or os.path.exists(f"{path}-wal")):
        from urllib.parse import quote

        name = f"file:{quote(os.fsencode(path))}?immutable=1"  # It could not make its lock file.
    with translated(path):
        database = sqlite3.connect(
            name, _BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=is_frozen
        )
        return database, format_version(path, database)


def format_version(path: str, database: sqlite3.Connection) -> int:
    """Return the file's version, or raise CorpusError if a later truelore wrote it."""
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise CorpusError(
            f"{path} has version {version}, which is later than this truelore's. Upgrade it."
        )
    return version


class SqliteReader(Tables):
    def __init__(self, path: str, database: sqlite3.Connection) -> None:
        super().__init__(database)
        self.path = path
        self._release: int | None = None

    def _encode_claims(self, claims: Sequence[Claim]) -> str:
        return stored_claims.encode(claims)

    def _decode_claims(self, stored: str | bytes) -> list[Claim]:
        return stored_claims.decode(stored)

    def _setting(self, key: str) -> Any:
        row = self._database.execute("SELECT value FROM settings WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def live(self) -> int | None:
        return int(self._setting("live") or 0) or None

    def last_run(self) -> float:
        row = self._database.execute("SELECT time FROM receipts ORDER BY run DESC").fetchone()
        return float(row[0]) if row else 0.0

    @contextmanager
    def pinned(self, release: int | None = None) -> Iterator[int | None]:
        try:
            with translated(self.path):
                self._database.execute("BEGIN")  # The first read takes the snapshot.
                live = self.live()
            self._release = release or live
            yield self._release
        finally:
            self._release = None
            self._database.rollback()

    def _visible(self, view: View) -> tuple[str, list[Any]]:
        condition, values = super()._visible(view)
        member = "EXISTS (SELECT 1 FROM members WHERE release = ? AND document = number)"
        return f"{condition} AND {member}", [*values, self._release or 0]

    def find(self, path: str, view: View) -> tuple[int, Entry] | None:
        condition, values = self._visible(view)
        query = f"SELECT number, {ENTRY_COLUMNS} FROM documents WHERE path = ? AND {condition}"
        row = self._database.execute(query, (encoded(path), *values)).fetchone()
        return (row[0], entry_from(row[1:])) if row else None

    def text(self, document: int) -> str:
        row = self._database.execute(
            "SELECT text FROM texts WHERE number = ?", (document,)
        ).fetchone()
        return str(row[0]) if row else ""

    def age(self, document: int) -> Age | None:
        query = """
            SELECT fetched, versions.checked, items.checked, mark, trouble, reason, listed, problem
            FROM versions LEFT JOIN items ON items.document = number
            LEFT JOIN standings ON standings.source = items.source WHERE number = ?
        """
        row = self._database.execute(query, (document,)).fetchone()
        return age_from(row) if row else None


def open_reader(path: str) -> SqliteReader | None:
    if not os.path.exists(path):
        return None
    database, version = connect(path)
    if not version:
        database.close()
    return SqliteReader(path, database) if version else None
