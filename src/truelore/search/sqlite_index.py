"""The index of the project's own files: a cache in one SQLite file."""

import marshal
from collections.abc import Iterable, Iterator, Sequence

from truelore.core.findings import Claim
from truelore.search.sqlite_tables import (
    ENTRY_COLUMNS,
    SCHEMA,
    TERM_TABLES,
    Tables,
    decoded,
    encoded,
    entry_from,
)
from truelore.search.store import Entry, Passage
from truelore.system import cache, sqlite_cache

_SCHEMA = f"""{SCHEMA};
CREATE UNIQUE INDEX by_path ON documents (source, path, version);
CREATE INDEX sizes ON documents (access, size);
CREATE INDEX unreadable ON documents (path) WHERE problem != ''
"""


class SqliteStore(Tables):
    def __init__(self, path: str) -> None:
        super().__init__(sqlite_cache.connect(path, _SCHEMA, cache.code_version()))

    def _encode_claims(self, claims: Sequence[Claim]) -> bytes:
        """Marshal is the fastest, and safe here: other code, or another Python, starts afresh."""
        return marshal.dumps(list(map(tuple, claims))) if claims else b""

    def _decode_claims(self, stored: bytes) -> list[Claim]:
        return list(map(Claim._make, marshal.loads(stored))) if stored else []

    def versions(self, source: str) -> dict[str, str]:
        rows = self._database.execute(
            "SELECT path, version FROM documents WHERE source = ?", (source,)
        )
        return {decoded(path): decoded(version) for path, version in rows}

    def update(
        self,
        source: str,
        changed: Iterable[tuple[Entry, Sequence[Passage]]],
        removed: Iterable[str],
    ) -> None:
        with self._database as database:
            database.execute("BEGIN IMMEDIATE")
            for table in TERM_TABLES:  # Fewer, larger flushes.
                database.execute(
                    f"INSERT INTO {table} ({table}, rank) VALUES ('hashsize', 16777216)"
                )
            for path in removed:
                self._remove(source, path)
            for entry, passages in changed:
                if not self._restamp(entry, passages):
                    self._remove(source, entry.path)
                    self._insert(entry, passages)

    def _stored(self, source: str, path: str) -> tuple[int, Entry, list[Passage]] | None:
        query = f"SELECT number, {ENTRY_COLUMNS} FROM documents WHERE source = ? AND path = ?"
        row = self._database.execute(query, (source, encoded(path))).fetchone()
        return (row[0], entry_from(row[1:]), self._passages(row[0])) if row else None

    def _restamp(self, entry: Entry, passages: Sequence[Passage]) -> bool:
        """Record the new version of a file that was only touched, and keep its vectors."""
        stored = self._stored(entry.source, entry.path)
        if not stored or (stored[1]._replace(version=entry.version), stored[2]) != (
            entry,
            passages,
        ):
            return False
        self._database.execute(
            "UPDATE documents SET version = ? WHERE number = ?",
            (encoded(entry.version), stored[0]),
        )
        return True

    def _remove(self, source: str, path: str) -> None:
        if stored := self._stored(source, path):
            self._delete(*stored)

    def problems(self) -> dict[str, str]:
        rows = self._database.execute("SELECT path, problem FROM documents WHERE problem != ''")
        return {decoded(path): problem for path, problem in rows}

    def with_claims(self, source: str) -> Iterator[tuple[Entry, Passage]]:
        for path in self.versions(source):
            if stored := self._stored(source, path):
                yield from ((stored[1], passage) for passage in stored[2] if passage.claims)
