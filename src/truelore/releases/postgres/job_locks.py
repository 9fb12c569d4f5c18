"""Share a refresh among workers. Each records what it has claimed under its lease."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256

from truelore.releases.postgres.connection import Connection
from truelore.releases.postgres.lease import Lease
from truelore.releases.store import CorpusError, FetchJob
from truelore.search.columns import encode_path

_POLL_SECONDS = 0.1
_MIN_BATCH = 10


class JobLocks:
    def __init__(self, database: Connection, lease: Lease) -> None:
        self._database, self._lease = database, lease
        self._has_lock = False
        self.lost_lock = False  # It released the build lock, and has not got it back.

    def _try_lock(self) -> bool:
        take = """
            UPDATE workers SET is_building = true
            WHERE worker = %s AND NOT EXISTS (SELECT FROM workers WHERE is_building)
        """
        with self._lease.claiming() as database:
            return bool(database.run(take, self._lease.worker))

    def _give_up(self, column: str) -> None:
        update = f"UPDATE workers SET {column} = DEFAULT WHERE worker = %s"
        self._database.run(update, self._lease.worker)

    def _acquire(self, deadline: float) -> None:
        while not self._try_lock():
            if time.monotonic() >= deadline:
                self.lost_lock = True
                return
            time.sleep(_POLL_SECONDS)
        self._has_lock, self.lost_lock = True, False

    def _release(self) -> None:
        if self._has_lock:
            self._give_up("is_building")
            self._has_lock = False

    @contextmanager
    def lock(self, deadline: float) -> Iterator[bool]:
        self._acquire(deadline)
        try:
            yield self._has_lock
        finally:
            self._has_lock = self.lost_lock = False
            self._lease.end()

    @contextmanager
    def unlocked(self, deadline: float) -> Iterator[None]:
        self._release()
        self.lost_lock = True
        try:
            yield
        finally:
            with suppress(CorpusError):  # The end of the lease frees them too.
                self._give_up("documents")
        self._acquire(deadline)

    def claim_jobs(
        self, jobs: Sequence[FetchJob], size: int, deadline: float
    ) -> Iterator[list[FetchJob]]:
        if not (keyed := {_key(job): job for job in jobs}):
            return
        sources = sorted({job.source for job in jobs})
        # If no worker is on a source, this is a new run, and its old jobs say nothing.
        clear = """
            DELETE FROM jobs
            WHERE source = ANY(%s) AND source NOT IN (SELECT unnest(sources) FROM workers)
        """
        join = "UPDATE workers SET sources = %s WHERE worker = %s"
        insert = """
            INSERT INTO jobs SELECT *, 0, false FROM unnest(%s::bigint[], %s::text[])
            ON CONFLICT DO NOTHING
        """
        with self._lease.claiming() as database:
            database.run(clear, sources)
            database.run(join, sources, self._lease.worker)
            database.run(insert, list(keyed), [job.source for job in keyed.values()])
        try:
            with self.unlocked(deadline):
                yield from self._batches(keyed, size, deadline)
        finally:
            with suppress(CorpusError):
                self._give_up("sources")

    def _batches(
        self, keyed: dict[int, FetchJob], size: int, deadline: float
    ) -> Iterator[list[FetchJob]]:
        database, worker = self._database, self._lease.worker
        # A job is free unless its worker is still fetching.
        claim = """
            UPDATE jobs SET worker = %s WHERE key = ANY(ARRAY(
                SELECT key FROM jobs WHERE key = ANY(%s) AND NOT is_done AND worker NOT IN (
                    SELECT worker FROM workers WHERE sources <> '{}' AND worker <> %s
                ) ORDER BY source, key LIMIT %s FOR UPDATE SKIP LOCKED
            )) RETURNING key
        """
        unfinished = "SELECT key FROM jobs WHERE key = ANY(%s) AND NOT is_done"
        finish = "UPDATE jobs SET is_done = true WHERE key = ANY(%s) AND worker = %s"
        pending = list(keyed)
        while (pending := database.column(unfinished, pending)) and time.monotonic() < deadline:
            # Batches shrink towards the end, so that workers finish together.
            count = min(size, max(_MIN_BATCH, len(pending) // 4))
            with self._lease.claiming():
                keys = database.column(claim, worker, pending, worker, count)
            if keys:
                yield sorted(keyed[key] for key in keys)
                database.run(finish, keys, worker)
            else:
                time.sleep(_POLL_SECONDS)

    def claim_unembedded(self, limit: int, newest_first: bool) -> list[int]:
        """Release the documents that were claimed before, and claim others to embed."""
        claim = f"""
            UPDATE workers SET documents = ARRAY(
                SELECT number FROM unembedded
                WHERE number NOT IN (SELECT unnest(documents) FROM workers WHERE worker <> %s)
                ORDER BY number {"DESC" if newest_first else "ASC"} LIMIT %s
            ) WHERE worker = %s RETURNING documents
        """
        with self._lease.claiming() as database:
            return list(database.value(claim, self._lease.worker, limit, self._lease.worker))


def _key(job: FetchJob) -> int:
    return int.from_bytes(sha256(encode_path("\0".join(job))).digest()[:8], signed=True)
