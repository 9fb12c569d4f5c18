"""Read the releases in a SQLite file. Unlike the index it is no cache, and is never rebuilt."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from truelore.core.findings import Claim
from truelore.releases import stored_claims
from truelore.releases.store import Age, CorpusError, age_from
from truelore.search.columns import ENTRY_COLUMNS, encode_path, entry_from
from truelore.search.sqlite_tables import SqliteTables
from truelore.search.store import DocumentEntry, View

FORMAT_VERSION = 2  # Version 1 differs only in its claims, and is read as it is.
_BUSY_SECONDS = 60


@contextmanager
def corpus_errors(path: str) -> Iterator[None]:
    """Turn SQLite's errors into CorpusError, or the command would take them for a damaged cache."""
    try:
        yield
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "")
        advice = "The live release is unchanged. Check the disk's space and rights, and try again"
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
            advice = "Restore it, or move it away and run `truelore refresh`"
        raise CorpusError(f"cannot use the releases in {path}: {error}. {advice}.") from None


class SqliteReader(SqliteTables):
    def __init__(self, path: str) -> None:
        self.path = name = path
        self._release: int | None = None
        can_lock = os.access(os.path.dirname(path), os.W_OK) or os.path.exists(f"{path}-wal")
        if not can_lock:  # In a read-only folder, SQLite cannot create its shared-memory file.
            from urllib.parse import quote

            name = f"file:{quote(os.fsencode(path))}?immutable=1"
        with corpus_errors(path):
            database = sqlite3.connect(
                name, _BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=not can_lock
            )
        super().__init__(database)

    def format_version(self) -> int:
        """Return the file's version, which is 0 if it is new. A later version is refused."""
        with corpus_errors(self.path):
            version: int = self._value("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise CorpusError(
                f"{self.path} has version {version}, which is later than this truelore's. "
                f"Upgrade truelore."
            )
        return version

    def _encode_claims(self, claims: Sequence[Claim]) -> str:
        return stored_claims.encode(claims)

    def _decode_claims(self, stored: str | bytes) -> list[Claim]:
        return stored_claims.decode(stored)

    def _setting(self, key: str) -> Any:
        return self._value("SELECT value FROM settings WHERE key = ?", key)

    def live(self) -> int | None:
        return int(self._setting("live") or 0) or None

    def last_run(self) -> float:
        return float(self._value("SELECT time FROM receipts ORDER BY run DESC") or 0)

    @contextmanager
    def pinned(self, release: int | None = None) -> Iterator[int | None]:
        try:
            with corpus_errors(self.path):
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

    def find(self, path: str, view: View) -> tuple[int, DocumentEntry] | None:
        condition, values = self._visible(view)
        query = f"SELECT number, {ENTRY_COLUMNS} FROM documents WHERE path = ? AND {condition}"
        row = self._database.execute(query, (encode_path(path), *values)).fetchone()
        return (row[0], entry_from(row[1:])) if row else None

    def text(self, document: int) -> str:
        return str(self._value("SELECT text FROM texts WHERE number = ?", document) or "")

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
    reader = SqliteReader(path)
    if reader.format_version():
        return reader
    reader.close()
    return None
