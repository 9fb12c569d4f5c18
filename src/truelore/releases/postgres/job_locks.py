"""Share a refresh among workers, by advisory locks that end with each worker's connection."""

import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256

from truelore.releases.postgres.connection import Connection
from truelore.releases.store import CorpusError, FetchJob
from truelore.search.columns import encode_path

# The second key of an advisory lock. A positive one is the number of a document being embedded.
_BUILD_LOCK, WRITE_LOCK, _FIRST_SOURCE_LOCK = -1, -2, -3
_POLL_SECONDS = 0.1
_MIN_BATCH = 10


class JobLocks:
    def __init__(self, database: Connection) -> None:
        self._database = database
        self._has_lock = False
        self.lost_lock = False  # It released the build lock, and has not got it back.
        self._embedding: list[int] = []

    def _call(self, function: str, key: int) -> bool:
        query = f"SELECT pg_{function}(%s::int, %s::int)::text"
        return bool(self._database.value(query, self._database.key, key) == "true")

    def _acquire(self, deadline: float) -> None:
        while not self._call("try_advisory_lock", _BUILD_LOCK):
            if time.monotonic() >= deadline:
                self.lost_lock = True
                return
            time.sleep(_POLL_SECONDS)
        self._has_lock, self.lost_lock = True, False

    def _release(self) -> None:
        if self._has_lock:
            self._has_lock = False
            with suppress(CorpusError):  # A lost connection has released it already.
                self._call("advisory_unlock", _BUILD_LOCK)

    @contextmanager
    def lock(self, deadline: float) -> Iterator[bool]:
        self._acquire(deadline)
        try:
            yield self._has_lock
        finally:
            self._release()
            self.lost_lock = False

    @contextmanager
    def unlocked(self, deadline: float) -> Iterator[None]:
        self._release()
        self.lost_lock = True
        try:
            yield
        finally:
            with suppress(CorpusError):
                self._release_documents()
        self._acquire(deadline)

    def claim_jobs(
        self, jobs: Sequence[FetchJob], size: int, deadline: float
    ) -> Iterator[list[FetchJob]]:
        if not (keyed := {_key(job): job for job in jobs}):
            return
        database, locks = self._database, []
        try:
            for source in {job.source for job in jobs}:
                lock = _FIRST_SOURCE_LOCK - (zlib.crc32(source.encode()) >> 2)
                if self._call("try_advisory_lock", lock):  # No worker is on it: this is a new run.
                    database.run("DELETE FROM jobs WHERE source = %s", source)
                    self._call("advisory_unlock", lock)
                self._call("advisory_lock_shared", lock)
                locks.append(lock)
            insert = """
                INSERT INTO jobs SELECT *, 0, false FROM unnest(%s::bigint[], %s::text[])
                ON CONFLICT DO NOTHING
            """
            database.run(insert, list(keyed), [job.source for job in keyed.values()])
            with self.unlocked(deadline):
                yield from self._batches(keyed, size, deadline)
        finally:
            with suppress(CorpusError):
                for lock in locks:
                    self._call("advisory_unlock_shared", lock)

    def _batches(
        self, keyed: dict[int, FetchJob], size: int, deadline: float
    ) -> Iterator[list[FetchJob]]:
        database = self._database
        # A job is free unless its worker still holds a source's lock.
        claim = """
            UPDATE jobs SET worker = pg_backend_pid() WHERE key = ANY(ARRAY(
                SELECT key FROM jobs WHERE key = ANY(%s) AND NOT is_done AND worker NOT IN (
                    SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND classid = %s::int::oid
                    AND mode = 'ShareLock' AND pid <> pg_backend_pid()
                ) ORDER BY source, key LIMIT %s FOR UPDATE SKIP LOCKED
            )) RETURNING key
        """
        unfinished = "SELECT key FROM jobs WHERE key = ANY(%s) AND NOT is_done"
        pending = list(keyed)
        while (pending := database.column(unfinished, pending)) and time.monotonic() < deadline:
            # Batches shrink towards the end, so that workers finish together.
            count = min(size, max(_MIN_BATCH, len(pending) // 4))
            if keys := database.column(claim, pending, database.key, count):
                yield sorted(keyed[key] for key in keys)
                database.run("UPDATE jobs SET is_done = true WHERE key = ANY(%s)", keys)
            else:
                time.sleep(_POLL_SECONDS)

    def claim_unembedded(self, limit: int, newest_first: bool) -> list[int]:
        """Release the documents that were claimed before, and claim others to embed."""
        self._release_documents()
        order = "DESC" if newest_first else "ASC"
        query = f"""
            SELECT number FROM (SELECT number FROM unembedded ORDER BY number {order} OFFSET 0)
            AS waiting WHERE pg_try_advisory_lock(%s::int, number) LIMIT %s
        """
        self._embedding = self._database.column(query, self._database.key, limit)
        return self._embedding

    def _release_documents(self) -> None:
        if self._embedding:
            query = "SELECT pg_advisory_unlock(%s::int, number) FROM unnest(%s::int[]) number"
            self._database.run(query, self._database.key, self._embedding)
            self._embedding = []


def _key(job: FetchJob) -> int:
    return int.from_bytes(sha256(encode_path("\0".join(job))).digest()[:8], signed=True)
