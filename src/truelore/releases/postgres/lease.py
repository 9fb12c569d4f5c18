"""A worker's row in `workers`. It lists what the worker has claimed, so deleting it frees all that.

The worker's heartbeat deletes the row if the worker dies. If both go silent, another worker evicts
it. An evicted worker can write nothing more, so a wrong eviction costs a run and never a release.

Advisory locks would not do: a pooler may give each transaction another connection, and a lock held
in an open transaction would use up a small pool.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from subprocess import Popen, TimeoutExpired

from truelore.releases.postgres import heartbeat
from truelore.releases.postgres.connection import Connection
from truelore.releases.store import CorpusError

LEASE_SECONDS = 25
# An outage or a full pool delays every heartbeat. So an overdue one gets this much longer, counted
# from a moment at which the database answered.
GRACE_SECONDS = heartbeat.BEAT_SECONDS + 2
_CLAIM_LOCK = -1  # The second key of an advisory lock.


class Lease:
    def __init__(self, database: Connection) -> None:
        self._database = database
        self.worker = 0  # Until the first claim.
        self._heartbeat: Popen[bytes] | None = None

    @contextmanager
    def claiming(self) -> Iterator[Connection]:
        """Open a transaction in which no other worker claims anything."""
        database = self._database
        if not self.worker:
            self._begin()
        self._evict_silent_workers()
        with database.transaction():
            database.run(
                "SELECT pg_advisory_xact_lock(%s::int, %s::int)", database.key, _CLAIM_LOCK
            )
            self.hold()
            yield database

    def _begin(self) -> None:
        database = self._database
        self.worker = database.value("INSERT INTO workers DEFAULT VALUES RETURNING worker")
        try:
            self._heartbeat = heartbeat.start(database.url, database.company, self.worker)
        except OSError as error:
            raise CorpusError(
                f"cannot start the process that renews this worker's claims: {error.strerror}. "
                f"The live release is unchanged."
            ) from None

    def _evict_silent_workers(self) -> None:
        overdue = """
            SELECT worker FROM workers
            WHERE worker <> %s AND seen < clock_timestamp() - make_interval(secs => %s)
        """
        # A locked row is that of a worker in the middle of a write.
        database, free = self._database, "FOR UPDATE SKIP LOCKED"
        if suspects := database.column(f"{overdue} {free}", self.worker, LEASE_SECONDS):
            time.sleep(GRACE_SECONDS)
            evict = f"DELETE FROM workers WHERE worker IN ({overdue} AND worker = ANY(%s) {free})"
            database.run(evict, self.worker, LEASE_SECONDS, suspects)

    def hold(self) -> None:
        """Prevent an eviction until this transaction ends. Raise if there has been one."""
        query = "SELECT 1 FROM workers WHERE worker = %s FOR KEY SHARE"
        if self.worker and not self._database.value(query, self.worker):
            raise CorpusError(
                f"the database at {self._database.name} heard nothing from this worker for "
                f"{LEASE_SECONDS + GRACE_SECONDS} seconds, so another took over its work. "
                f"What it had saved is kept. Run the command again."
            )

    def end(self) -> None:
        if not self.worker:
            return
        process, self._heartbeat = self._heartbeat, None
        try:
            self._database.run(heartbeat.END_LEASE, self.worker)
        except CorpusError:
            if process:  # It has a connection of its own.
                with suppress(TimeoutExpired):
                    process.communicate(timeout=GRACE_SECONDS)
        finally:
            self.worker = 0
            if process:
                with process:
                    process.kill()
