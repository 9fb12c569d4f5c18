"""How workers share a run. Every claim is a session's lock, so it ends with its worker."""

import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256

from truelore.releases.postgres.connection import Connection
from truelore.releases.store import CorpusError, Job
from truelore.search.sqlite_tables import encoded

# The second half of a lock's key. Above 0 it is a document that is being embedded.
_TURN, WRITING, _FIRST_SOURCE = -1, -2, -3
_PAUSE = 0.1
_SMALLEST_SHARE = 10


class Worker:
    def __init__(self, database: Connection) -> None:
        self._database = database
        self.has_turn = False
        self.is_late = False  # It gave up its turn, and did not get it back.
        self._embedding: list[int] = []

    def _lock(self, function: str, key: int) -> bool:
        query = f"SELECT pg_{function}(%s::int, %s::int)::text"
        return bool(self._database.value(query, self._database.key, key) == "true")

    def _take_turn(self, deadline: float) -> None:
        while not (taken := self._lock("try_advisory_lock", _TURN)) and time.monotonic() < deadline:
            time.sleep(_PAUSE)
        self.has_turn, self.is_late = taken, not taken

    def _leave_turn(self) -> None:
        if self.has_turn:
            self.has_turn = False
            with suppress(CorpusError):  # Then the lock went with the connection.
                self._lock("advisory_unlock", _TURN)

    @contextmanager
    def lock(self, deadline: float) -> Iterator[bool]:
        self._take_turn(deadline)
        try:
            yield self.has_turn
        finally:
            self._leave_turn()
            self.is_late = False

    @contextmanager
    def unlocked(self, deadline: float) -> Iterator[None]:
        self._leave_turn()
        self.is_late = True
        try:
            yield
        finally:
            with suppress(CorpusError):
                self._leave_documents()
        self._take_turn(deadline)

    def claim_jobs(self, jobs: Sequence[Job], size: int, deadline: float) -> Iterator[list[Job]]:
        if not (left := {_key(job): job for job in jobs}):
            return
        database, locks = self._database, []
        try:
            for source in {job.source for job in jobs}:
                lock = _FIRST_SOURCE - (zlib.crc32(source.encode()) >> 2)
                if self._lock("try_advisory_lock", lock):  # Nobody is at it, so a new run begins.
                    database.run("DELETE FROM jobs WHERE source = %s", source)
                    self._lock("advisory_unlock", lock)
                self._lock("advisory_lock_shared", lock)
                locks.append(lock)
            insert = """
                INSERT INTO jobs SELECT *, 0, false FROM unnest(%s::bigint[], %s::text[])
                ON CONFLICT DO NOTHING
            """
            database.run(insert, list(left), [job.source for job in left.values()])
            with self.unlocked(deadline):
                yield from self._shares(left, size, deadline)
        finally:
            with suppress(CorpusError):
                for lock in locks:
                    self._lock("advisory_unlock_shared", lock)

    def _shares(self, left: dict[int, Job], size: int, deadline: float) -> Iterator[list[Job]]:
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
        pending, unfinished = list(left), "SELECT key FROM jobs WHERE key = ANY(%s) AND NOT is_done"
        while (pending := database.column(unfinished, pending)) and time.monotonic() < deadline:
            # Shares shrink towards the end, so that workers finish together.
            share = min(size, max(_SMALLEST_SHARE, len(pending) // 4))
            if keys := database.column(claim, pending, database.key, share):
                yield sorted(left[key] for key in keys)
                database.run("UPDATE jobs SET is_done = true WHERE key = ANY(%s)", keys)
            else:
                time.sleep(_PAUSE)

    def to_embed(self, limit: int, newest_first: bool) -> list[int]:
        """Claim documents in place of the last ones."""
        self._leave_documents()
        query = f"""
            SELECT number FROM (
                SELECT number FROM unembedded ORDER BY number {"DESC" * newest_first} OFFSET 0
            ) waiting WHERE pg_try_advisory_lock(%s::int, number) LIMIT %s
        """
        self._embedding = self._database.column(query, self._database.key, limit)
        return self._embedding

    def _leave_documents(self) -> None:
        if self._embedding:
            query = "SELECT pg_advisory_unlock(%s::int, number) FROM unnest(%s::int[]) number"
            self._database.run(query, self._database.key, self._embedding)
            self._embedding = []


def _key(job: Job) -> int:
    return int.from_bytes(sha256(encoded("\0".join(job))).digest()[:8], signed=True)
