"""Stage, switch and prune the releases of a shared corpus, and store their receipts."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from truelore.project.project import Project
from truelore.releases.postgres import documents, schema, vector_search
from truelore.releases.postgres.connection import Connection
from truelore.releases.postgres.job_locks import JobLocks
from truelore.releases.postgres.lease import Lease
from truelore.releases.postgres.reader import PostgresReader
from truelore.releases.store import Release, changes_between, release_from
from truelore.search import tokenize
from truelore.search.columns import decode_path

_WRITE_LOCK = -2  # The second key of an advisory lock.


class ReleaseWriter(PostgresReader):
    def __init__(self, database: Connection, project: Project) -> None:
        super().__init__(database, project)
        self._lease = Lease(database)
        self._locks = JobLocks(database, self._lease)

    def _begin_or_reconnect(self) -> int | None:
        return self._begin()  # A run that has lost its connection stops, and the next one resumes.

    def exists(self) -> bool:
        return self._has_schema or super().exists()

    def migrate(self) -> None:
        """Create the company's schema, or bring it up to date."""
        database = self.database
        with database.transaction():
            self._lock(exclusive=True)
            schema.migrate(database)
            if schema.versions(database)[1] != tokenize.VERSION:
                documents.compact(database, waste=-1)
                database.run("UPDATE state SET terms = %s", tokenize.VERSION)
            self._invalidate_filters()
        self._is_outdated = False

    def _migrate_if_outdated(self) -> None:
        if self._is_outdated:
            self.migrate()

    def _lock(self, exclusive: bool) -> None:
        function = "pg_advisory_xact_lock" if exclusive else "pg_advisory_xact_lock_shared"
        self.database.run(f"SELECT {function}(%s::int, %s::int)", self.database.key, _WRITE_LOCK)

    @contextmanager
    def writing(self, exclusive: bool = True) -> Iterator[Connection]:
        """Writes that only add versions or vectors need not be exclusive. Readers never wait."""
        self._migrate_if_outdated()
        with self.database.transaction():
            self._lock(exclusive)
            state = self.database.rows("SELECT version, terms FROM state")[0]
            schema.refuse_later(self.database, *state)
            self._lease.hold()
            yield self.database

    def close(self) -> None:
        self._lease.end()
        super().close()

    def _invalidate_filters(self) -> None:
        self.database.run("UPDATE state SET epoch = DEFAULT")

    def releases(self) -> list[Release]:
        query = """
            SELECT release, previous, promoted,
                   (SELECT count(*) FROM members WHERE release = releases.release), details
            FROM releases ORDER BY release
        """
        return list(map(release_from, self.database.rows(query)))

    def members(self, release: int) -> set[int]:
        query = "SELECT ARRAY(SELECT number FROM members WHERE release = %s)"
        return set(self.database.value(query, release))

    def difference(self, before: int, after: int) -> dict[str, list[str]]:
        query = """
            SELECT path FROM documents WHERE number IN (
                SELECT number FROM members WHERE release = %s
                EXCEPT SELECT number FROM members WHERE release = %s
            )
        """
        old, new = (
            set(map(decode_path, self.database.column(query, *pair)))
            for pair in ((before, after), (after, before))
        )
        return changes_between(old, new)

    def stage(self, documents: Iterable[int]) -> Release:
        with self.writing() as database:
            insert = """
                INSERT INTO releases SELECT coalesce(max(release), 0) + 1, %s, 0, '{}' FROM releases
                RETURNING release
            """
            previous = self.live()
            number = database.value(insert, previous)
            insert = "INSERT INTO members SELECT %s, number FROM documents WHERE number = ANY(%s)"
            count = database.run(insert, number, list(documents))
            self._invalidate_filters()  # A refused candidate may have had this number.
            self.tune()
        return Release(number, previous, 0.0, count, {})

    def tune(self) -> None:
        """Build the vector index and update statistics after a bulk write. Call it in `writing`."""
        vector_search.index_if_large(self.database)
        self.database.run("ANALYZE (SKIP_LOCKED) documents, members, sections, matrices")

    def switch(
        self,
        release: int,
        expected: int | None,
        receipt: Mapping[str, Any] | None,
        details: Mapping[str, Any] | None = None,
    ) -> bool:
        with self.writing() as database:
            database.run("SAVEPOINT dry_run")
            move = """
                UPDATE state SET live = release FROM releases
                WHERE release = %s AND live IS NOT DISTINCT FROM %s
            """
            if not database.run(move, release, expected):
                return False
            if details:
                update = "UPDATE releases SET promoted = %s, details = %s WHERE release = %s"
                database.run(update, time.time(), json.dumps(details), release)
            if receipt is None:
                database.run("ROLLBACK TO dry_run")
            else:
                self.add_receipt(receipt)
        return True

    def prune(self, releases: Iterable[int]) -> None:
        if self._locks.lost_lock:  # One of them may be the candidate of the lock's new holder.
            return
        with self.writing() as database:
            pruned = list(set(releases) - {self.live()})
            for table in ("members", "releases"):
                database.run(f"DELETE FROM {table} WHERE release = ANY(%s)", pruned)
            unneeded = """
                SELECT number FROM documents
                EXCEPT SELECT document FROM items EXCEPT SELECT number FROM members
            """
            documents.delete(database, database.column(unneeded))
            documents.compact(database)
            vector_search.index_if_large(database)

    def add_receipt(self, receipt: Mapping[str, Any]) -> None:
        with self.writing() as database:
            insert = "INSERT INTO receipts SELECT coalesce(max(run), 0) + 1, %s, %s FROM receipts"
            database.run(insert, time.time(), json.dumps(receipt, separators=(",", ":")))

    def receipts(self, limit: int, before: int | None = None) -> list[dict[str, Any]]:
        query = "SELECT run, receipt FROM receipts WHERE run < %s ORDER BY run DESC LIMIT %s"
        rows = self.database.rows(query, before or 1 << 62, limit)
        return [{"run": run} | json.loads(receipt) for run, receipt in rows]
