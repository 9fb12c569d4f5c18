"""Read the shared releases. It needs no right but to select, and outlives an outage."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from truelore.releases import stored_claims
from truelore.releases.postgres import postings, schema, vector_search
from truelore.releases.postgres.access_filter import AccessFilter, visible
from truelore.releases.postgres.bm25 import Keywords
from truelore.releases.postgres.connection import Connection, Row
from truelore.releases.store import Age, CorpusError, age_from
from truelore.search.sqlite_tables import ENTRY_COLUMNS, encoded, entry_from
from truelore.search.store import Entry, Frequencies, Key, Passage, Similarity, View
from truelore.search.tokenize import Query

PASSAGE_COLUMNS = ", ".join(Passage._fields)
_SIGHTS_KEPT = 16


class Keeper(NamedTuple):
    """Where a reader keeps the database's tombstones."""

    known: Callable[[], Collection[str]]
    keep: Callable[[bytes], object]


class PostgresReader:
    def __init__(self, database: Connection, keeper: Keeper) -> None:
        self.database, self._keeper = database, keeper
        self._tokenizer = postings.Tokenizer()
        self._has_schema = False
        self._is_outdated = False  # The schema can be read, but needs a migration to be written.
        self._release = 0
        self._epoch: object = None  # It changes with each write that could change a sight.
        self._sights: dict[tuple[int, View], AccessFilter] = {}
        self._keywords: dict[View, Keywords] = {}
        self._view: View | None = None  # The last one asked about.

    def exists(self) -> bool:
        if not self.database.is_open:
            self.database.open()
            self._has_schema = False
        if not self._has_schema and (versions := schema.versions(self.database))[0]:
            schema.require_readable(self.database, *versions)
            self.database.set_search_path()
            self._has_schema = True
        return self._has_schema

    def _begin(self) -> int | None:
        """Take a snapshot, and return the live release."""
        if not self.exists():
            return None
        self.database.run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        query = "SELECT version, terms, live, epoch, ARRAY(SELECT id FROM tombstones) FROM state"
        version, indexed, live, epoch, tombstones = self.database.rows(query)[0]
        schema.require_readable(self.database, version, indexed)
        self._is_outdated = (version, indexed) != schema.current()
        if epoch != self._epoch:
            self._epoch, self._sights = epoch, {}
        self._learn(tombstones)
        return int(live) if live else None

    def _begin_or_reconnect(self) -> int | None:
        was_open = self.database.is_open
        try:
            return self._begin()
        except CorpusError:
            if self.database.is_open or not was_open:
                raise
        return self._begin()  # The server may have been restarted since the last query.

    def _learn(self, tombstones: Collection[str]) -> None:
        if missing := tombstones and list(set(tombstones) - set(self._keeper.known())):
            query = "SELECT record FROM tombstones WHERE id = ANY(%s)"
            for record in self.database.column(query, missing):
                self._keeper.keep(record)

    @contextmanager
    def pinned(self, release: int | None = None) -> Iterator[int | None]:
        try:
            live = self._begin_or_reconnect()
            self._release = release or live or 0
            yield self._release or None
        finally:
            self._release, self._keywords, self._view = 0, {}, None
            if self._has_schema and self.database.is_open:
                with suppress(CorpusError):
                    self.database.run("COMMIT")  # A rollback would drop the prepared statements.

    def _sight(self, view: View) -> AccessFilter:
        self._view, key = view, (self._release, view)
        sight = self._sights.pop(key, None) or AccessFilter(self.database, *key)
        self._sights = dict([*self._sights.items(), (key, sight)][-_SIGHTS_KEPT:])
        return sight

    def _index(self, view: View) -> Keywords:
        sight = self._sight(view)
        if view not in self._keywords:
            self._keywords[view] = Keywords(self.database, self._tokenizer, sight)
        return self._keywords[view]

    def is_empty(self, view: View) -> bool:
        return not (self._release and self._sight(view).documents)

    def frequencies(self, phrases: Sequence[str], view: View, by_passage: bool) -> Frequencies:
        if not self._release:
            return Frequencies(0, dict.fromkeys(phrases, 0))
        return self._index(view).frequencies(phrases, by_passage)

    def match_documents(self, query: Query, view: View, limit: int) -> dict[int, float]:
        return self._index(view).documents(query, limit) if self._release else {}

    def match_passages(self, query: Query, documents: Iterable[int]) -> dict[Key, float]:
        """The documents are among those that the last view showed."""
        return self._index(self._view or View()).passages(query, documents) if self._release else {}

    def nearest(
        self, vector: bytes, view: View, limit: int, also: Iterable[int]
    ) -> dict[int, Similarity]:
        if not self._release:
            return {}
        return vector_search.nearest(self.database, self._sight(view), vector, limit, also)

    def fetch(self, key: Key) -> tuple[Entry, Passage] | None:
        query = (
            f"SELECT {ENTRY_COLUMNS}, {PASSAGE_COLUMNS} FROM documents "
            f"JOIN passages USING (number) WHERE number = %s AND place = %s"
        )
        rows, split = self.database.rows(query, *key), len(Entry._fields)
        return (entry_from(rows[0][:split]), passage_from(rows[0][split:])) if rows else None

    def find(self, path: str, view: View) -> tuple[int, Entry] | None:
        clause, values = visible(self._release, view)
        query = f"SELECT number, {ENTRY_COLUMNS} FROM {clause} AND path = %s ORDER BY number"
        rows = self.database.rows(query, *values, encoded(path)) if self._release else []
        return (rows[0][0], entry_from(rows[0][1:])) if rows else None

    def text(self, document: int) -> str:
        return str(self.database.value("SELECT text FROM texts WHERE number = %s", document) or "")

    def live(self) -> int | None:
        return self.database.value("SELECT live FROM state") if self.exists() else None

    def last_run(self) -> float:
        query = "SELECT time FROM receipts ORDER BY run DESC LIMIT 1"
        return float((self.exists() and self.database.value(query)) or 0)

    def coverage(self) -> tuple[int, int]:
        """A reader counts the pinned release alone, or it would take on a refresh's work."""
        if not self.exists():
            return 0, 0
        among = "JOIN members USING (number) WHERE release = %s" if self._release else ""
        query = "SELECT " + ", ".join(
            f"(SELECT coalesce(sum(size), 0) FROM {table} {among})"
            for table in ("documents", "unembedded")
        )
        total, waiting = self.database.rows(query, *[self._release] * 2 * bool(among))[0]
        return total - waiting, total

    def age(self, document: int) -> Age | None:
        return self._ages([document]).get(document)

    def _ages(self, documents: list[int]) -> dict[int, Age]:
        query = """
            SELECT number, fetched, versions.checked, items.checked, mark, trouble, reason, listed,
                   problem
            FROM versions LEFT JOIN items ON document = number LEFT JOIN standings USING (source)
            WHERE number = ANY(%s)
        """
        return {row[0]: age_from(row[1:]) for row in self.database.rows(query, documents)}

    def close(self) -> None:
        self._tokenizer.close()
        self.database.close()


def passage_from(row: Row) -> Passage:
    return Passage._make([*row[:-1], stored_claims.decode(row[-1])])
