"""The embedded corpus: every release of one company, in one SQLite file."""

import json
import os
import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import chain
from typing import Any

from truelore.project.tombstones import Tombstones
from truelore.releases import stored_claims
from truelore.releases.sqlite.reader import (
    FORMAT_VERSION,
    SqliteReader,
    connect,
    format_version,
    translated,
)
from truelore.releases.store import (
    Content,
    Item,
    Job,
    Listing,
    Release,
    SourceStatus,
    Version,
    changes_between,
)
from truelore.search import sqlite_tables, tokenize
from truelore.search.sqlite_tables import ENTRY_COLUMNS, TERM_TABLES, decoded, encoded, entry_from
from truelore.search.store import Entry
from truelore.system.lock import locked, try_lock

_SCHEMA = f"""{sqlite_tables.SCHEMA};
CREATE INDEX by_path ON documents (path);
CREATE TABLE versions (
    number INTEGER PRIMARY KEY, name BLOB, place TEXT, checksum TEXT, parser TEXT, fetched REAL,
    checked REAL, digest TEXT, signature BLOB, tombstones TEXT
);
CREATE TABLE texts (number INTEGER PRIMARY KEY, text TEXT);
CREATE TABLE items (
    source TEXT, name BLOB, mark TEXT, validator TEXT, checksum TEXT, rules TEXT, checked REAL,
    document INTEGER, trouble TEXT, reason TEXT, PRIMARY KEY (source, name)
) WITHOUT ROWID;
CREATE INDEX by_document ON items (document);
CREATE TABLE standings (source TEXT PRIMARY KEY, access TEXT, listed REAL, problem TEXT);
CREATE TABLE releases (number INTEGER PRIMARY KEY, previous INTEGER, promoted REAL, details TEXT);
CREATE TABLE members (
    release INTEGER, document INTEGER, PRIMARY KEY (release, document)
) WITHOUT ROWID;
CREATE TABLE receipts (run INTEGER PRIMARY KEY AUTOINCREMENT, time REAL, receipt TEXT);
CREATE TABLE settings (key TEXT PRIMARY KEY, value);
INSERT INTO settings VALUES ('terms', {tokenize.VERSION})
"""
_VERSIONS = f"SELECT {', '.join(Version._fields)} FROM versions JOIN documents USING (number)"
_ERASE_MILLISECONDS = 10_000


class SqliteCorpus(SqliteReader):
    def __init__(self, path: str) -> None:
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        database, version = connect(path)
        super().__init__(path, database)
        with translated(path):
            database.execute("PRAGMA secure_delete = ON")
            database.execute("PRAGMA synchronous = NORMAL")
            if not version:
                self._create()
            if self._setting("terms") != tokenize.VERSION:
                self._index_again()

    def _create(self) -> None:
        with locked(f"{self.path}.new"):  # Changing the journal's mode does not wait.
            if not self._database.execute("PRAGMA user_version").fetchone()[0]:
                self._database.execute("PRAGMA journal_mode = WAL")
                with self._writing() as database:
                    for statement in _SCHEMA.split(";"):
                        database.execute(statement)
                    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _index_again(self) -> None:
        with self._writing() as database:
            for table in TERM_TABLES:
                database.execute(f"INSERT INTO {table} ({table}) VALUES ('delete-all')")
            for (number,) in database.execute("SELECT number FROM documents WHERE size").fetchall():
                self._write_terms(None, number, self._entry(number), self._passages(number))
            database.execute("REPLACE INTO settings VALUES ('terms', ?)", (tokenize.VERSION,))

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with translated(self.path), self._database as database:
            database.execute("BEGIN IMMEDIATE")
            if format_version(self.path, database) == 1:
                self._migrate_to_version_2()
            yield database

    def _migrate_to_version_2(self) -> None:
        """Name the claims' fields. It waits for a write, so that a read-only file still opens."""
        rows = self._database.execute("SELECT key, claims FROM passages WHERE length(claims)")
        upgraded = [(stored_claims.upgrade(claims), key) for key, claims in rows]
        self._database.executemany("UPDATE passages SET claims = ? WHERE key = ?", upgraded)
        self._database.execute("PRAGMA user_version = 2")

    def lock(self, deadline: float) -> AbstractContextManager[bool]:
        return try_lock(f"{self.path}.lock", deadline - time.monotonic())

    def claim_jobs(self, jobs: Sequence[Job], size: int, deadline: float) -> Iterator[list[Job]]:
        return (list(jobs[first : first + size]) for first in range(0, len(jobs), size))

    def unlocked(self, deadline: float) -> AbstractContextManager[None]:
        return nullcontext()

    def sync_tombstones(self, tombstones: Tombstones) -> None:
        """Its readers are this clone's, and have the same files."""

    def listings(self) -> list[Listing]:
        return []

    def set_listings(self, listings: Iterable[Listing]) -> None:
        """It has one repository, whose registry says it all."""

    def standings(self) -> dict[str, SourceStatus]:
        rows = self._database.execute("SELECT * FROM standings")
        return {row[0]: SourceStatus._make(row[1:]) for row in rows}

    def set_standing(self, source: str, standing: SourceStatus) -> None:
        with self._writing() as database:
            if self.standings().get(source, SourceStatus()).access != standing.access:
                update = "UPDATE documents SET access = ? WHERE source = ?"
                database.execute(update, (standing.access, source))
            database.execute("REPLACE INTO standings VALUES (?, ?, ?, ?)", (source, *standing))

    def items(self, source: str, names: Collection[str] | None = None) -> dict[str, Item]:
        query, execute = "SELECT * FROM items WHERE source = ?", self._database.execute
        named = (execute(f"{query} AND name = ?", (source, encoded(n))) for n in names or ())
        rows = execute(query, (source,)) if names is None else chain.from_iterable(named)
        return {(name := decoded(row[1])): Item(source, name, *row[2:]) for row in rows}

    def save(
        self, results: Iterable[tuple[Item, Content | None]], gone: Iterable[Item] = ()
    ) -> None:
        with self._writing() as database:
            for item in gone:
                self._supersede(item)
            for item, content in results:
                self._supersede(item)
                if content:
                    item = item._replace(document=self._put(content, None))
                # A retraction may have removed its last good version since the item was read.
                elif item.document and not self._holds(item.document):
                    item = item._replace(document=None, rules="")
                row = (item.source, encoded(item.name), *item[2:])
                database.execute("INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def _holds(self, document: int) -> bool:
        query = "SELECT 1 FROM versions WHERE number = ?"
        return bool(self._database.execute(query, (document,)).fetchone())

    def _supersede(self, item: Item) -> None:
        """Forget an item, and note in its version when that was last seen."""
        where, key = "WHERE source = ? AND name = ?", (item.source, encoded(item.name))
        if row := self._database.execute(f"SELECT document FROM items {where}", key).fetchone():
            if row[0] and (age := self.age(row[0])):
                update = "UPDATE versions SET checked = ? WHERE number = ?"
                self._database.execute(update, (age.checked, row[0]))
            self._database.execute(f"DELETE FROM items {where}", key)

    def _put(self, content: Content, number: int | None) -> int:
        number, version = self._insert(content.entry, content.passages, number), content.version
        row = (number, encoded(version.name), *version[5:])
        self._database.execute("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        self._database.execute("INSERT INTO texts VALUES (?, ?)", (number, content.text))
        if content.vectors:
            self._store_vectors(number, content.vectors)
        return number

    def _entry(self, number: int) -> Entry:
        query = f"SELECT {ENTRY_COLUMNS} FROM documents WHERE number = ?"
        return entry_from(self._database.execute(query, (number,)).fetchone())

    def _drop(self, number: int) -> None:
        self._delete(number, self._entry(number), self._passages(number))
        for table in ("versions", "texts"):
            self._database.execute(f"DELETE FROM {table} WHERE number = ?", (number,))

    def versions(self) -> dict[int, Version]:
        return {row[0]: _version(row) for row in self._database.execute(_VERSIONS)}

    def content(self, document: int) -> Content | None:
        from truelore.models.embedding import DIMENSIONS

        database = self._database
        if not (row := database.execute(f"{_VERSIONS} WHERE number = ?", (document,)).fetchone()):
            return None
        query = "SELECT matrix FROM vectors WHERE document = ?"
        (matrix,) = database.execute(query, (document,)).fetchone() or (b"",)
        vectors = [
            matrix[at : at + DIMENSIONS] for at in range(DIMENSIONS, len(matrix), DIMENSIONS)
        ]
        parts = self.text(document), self._entry(document), self._passages(document), vectors
        return Content(_version(row), *parts)

    def rewrite(self, contents: Iterable[Content], removed: Iterable[int]) -> None:
        with self._writing() as database:
            for content in contents:
                if self._holds(number := content.version.number):
                    self._drop(number)
                    self._put(content, number)
            for number in filter(self._holds, removed):
                self._drop(number)
                forget = "UPDATE items SET document = NULL, rules = '' WHERE document = ?"
                database.execute(forget, (number,))
            database.execute(
                "DELETE FROM members WHERE document NOT IN (SELECT number FROM versions)"
            )

    def mark_cleared(self, documents: Iterable[int], tombstones: str) -> None:
        with self._writing() as database:
            rows = [(tombstones, number) for number in documents]
            database.executemany("UPDATE versions SET tombstones = ? WHERE number = ?", rows)

    def erase(self) -> bool:
        with self._writing() as database:
            for table in TERM_TABLES:  # A deleted word stays in the index until it is merged.
                database.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
        with translated(self.path):
            database.execute("VACUUM")
            database.execute(f"PRAGMA busy_timeout = {_ERASE_MILLISECONDS}")
            return not database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def releases(self) -> list[Release]:
        query = """
            SELECT number, previous, promoted,
                   (SELECT count(*) FROM members WHERE release = number), details
            FROM releases ORDER BY number
        """
        return [Release._make((*r[:-1], json.loads(r[-1]))) for r in self._database.execute(query)]

    def members(self, release: int) -> set[int]:
        rows = self._database.execute("SELECT document FROM members WHERE release = ?", (release,))
        return {number for (number,) in rows}

    def difference(self, before: int, after: int) -> dict[str, list[str]]:
        query = """
            SELECT path FROM members ours JOIN documents ON number = document WHERE release = ?
            AND NOT EXISTS (SELECT 1 FROM members WHERE release = ? AND document = ours.document)
        """
        old, new = (
            {decoded(path) for (path,) in self._database.execute(query, pair)}
            for pair in ((before, after), (after, before))
        )
        return changes_between(old, new)

    def stage(self, documents: Iterable[int]) -> Release:
        with self._writing() as database:
            previous, insert = self.live(), "INSERT INTO releases VALUES (NULL, ?, 0, '{}')"
            number = database.execute(insert, (previous,)).lastrowid or 0
            insert = (
                "INSERT INTO members SELECT ?, number FROM versions "
                "WHERE number IN (SELECT value FROM json_each(?))"
            )
            count = database.execute(insert, (number, json.dumps(list(documents)))).rowcount
        return Release(number, previous, 0.0, count, {})

    def switch(
        self,
        release: int,
        expected: int | None,
        receipt: Mapping[str, Any] | None,
        details: Mapping[str, Any] | None = None,
    ) -> bool:
        self._database.execute("PRAGMA synchronous = FULL")  # Other writes can be done again.
        with self._writing() as database:
            query = "SELECT 1 FROM releases WHERE number = ?"
            if self.live() != expected or not database.execute(query, (release,)).fetchone():
                return False
            if details:
                update = "UPDATE releases SET promoted = ?, details = ? WHERE number = ?"
                database.execute(update, (time.time(), json.dumps(details), release))
            database.execute("REPLACE INTO settings VALUES ('live', ?)", (release,))
            is_switched = self.live() == release
            if receipt is None:
                database.rollback()
            else:
                self._add_receipt(receipt)
        return is_switched

    def prune(self, releases: Iterable[int]) -> None:
        with self._writing() as database:
            for number in set(releases) - {self.live()}:
                database.execute("DELETE FROM members WHERE release = ?", (number,))
                database.execute("DELETE FROM releases WHERE number = ?", (number,))
            unneeded = """
                SELECT number FROM documents
                WHERE NOT EXISTS (SELECT 1 FROM items WHERE document = documents.number)
                AND NOT EXISTS (SELECT 1 FROM releases CROSS JOIN members
                                WHERE release = releases.number AND document = documents.number)
            """
            for (number,) in database.execute(unneeded).fetchall():
                self._drop(number)

    def _add_receipt(self, receipt: Mapping[str, Any]) -> None:
        row = time.time(), json.dumps(receipt, separators=(",", ":"))
        self._database.execute("INSERT INTO receipts VALUES (NULL, ?, ?)", row)

    def add_receipt(self, receipt: Mapping[str, Any]) -> None:
        with self._writing():
            self._add_receipt(receipt)

    def receipts(self, limit: int, before: int | None = None) -> list[dict[str, Any]]:
        query = "SELECT run, receipt FROM receipts WHERE run < ? ORDER BY run DESC LIMIT ?"
        rows = self._database.execute(query, (before or 1 << 62, limit))
        return [{"run": run} | json.loads(receipt) for run, receipt in rows]

    def stored_receipts(self) -> Iterator[tuple[int, float, str]]:
        return self._database.execute("SELECT * FROM receipts")

    def sizes(self) -> list[tuple[int, int]]:
        """Return each version's number, and how many passages it has."""
        return self._database.execute("SELECT number, size FROM documents").fetchall()

    def sources(self) -> list[str]:
        return [name for (name,) in self._database.execute("SELECT DISTINCT source FROM items")]


def _version(row: Sequence[Any]) -> Version:
    return Version(row[0], row[1], decoded(row[2]), decoded(row[3]), *row[4:])
