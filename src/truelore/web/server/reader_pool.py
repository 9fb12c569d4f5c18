"""A bounded pool of readers, each lent to one request with the live release pinned."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import NamedTuple, TypeVar

from truelore.project import tombstones
from truelore.project.project import Project
from truelore.releases import factory
from truelore.releases.sqlite import reader as sqlite_reader
from truelore.releases.store import CorpusError, ReleaseReader
from truelore.retrieval.remote.remote_store import RemoteStore
from truelore.retrieval.stores import SearchSnapshot
from truelore.search.multi_store import MultiStore
from truelore.web.server import log
from truelore.web.server.tokens import Token

Result = TypeVar("Result")

OUTAGES = (CorpusError, sqlite3.Error)
_LIFETIME_SECONDS = 300  # An open reader would not notice that a backup replaced its file.


class _PooledReader(NamedTuple):
    company: str
    reader: ReleaseReader
    expires: float


def _reader(project: Project, company: str) -> ReleaseReader | None:
    """The company is the token's, and not the one in the environment."""
    if factory.is_shared():
        from truelore.releases.postgres.connect import Database

        return Database(project, factory.database_url(), company).reader()
    folder = os.path.dirname(factory.embedded_path(project))
    return sqlite_reader.open_reader(os.path.join(folder, f"{company}.db"))


class ReaderPool:
    """At most `size` are open, as long as no more threads than that use them."""

    def __init__(self, project: Project, size: int) -> None:
        self._project, self._size = project, size
        self._idle: list[_PooledReader] = []
        self._open = 0
        self._lock = threading.Lock()
        self._retracted = tombstones.Tombstones()

    def use(self, token: Token, work: Callable[[SearchSnapshot], Result]) -> Result:
        """Run `work` on one whole release, as the token may see it."""
        if pooled := self._take(token.company):
            with suppress(*OUTAGES):  # The database may have restarted since its last use.
                return self._run(pooled, token, work)
        if not (reader := _reader(self._project, token.company)):
            return work(
                SearchSnapshot(RemoteStore(), token.view, None, None, tombstones.Tombstones())
            )
        with self._lock:
            self._open += 1
        pooled = _PooledReader(token.company, reader, time.monotonic() + _LIFETIME_SECONDS)
        return self._run(pooled, token, work)

    def _take(self, company: str) -> _PooledReader | None:
        """Return the company's latest idle reader, or make room for a new one."""
        with self._lock:
            pooled = next((each for each in reversed(self._idle) if each.company == company), None)
            is_fresh = pooled is not None and pooled.expires > time.monotonic()
            if not pooled and self._idle and self._open >= self._size:
                pooled = self._idle[0]
            if pooled:
                self._idle.remove(pooled)
        if pooled and not is_fresh:
            self._discard(pooled)
        return pooled if is_fresh else None

    def _run(
        self, pooled: _PooledReader, token: Token, work: Callable[[SearchSnapshot], Result]
    ) -> Result:
        reader, view, is_working = pooled.reader, token.view, True
        try:
            with reader.pinned() as release:
                retracted = self._tombstones()  # Pinning has synced those of a shared database.
                if not release:
                    return work(SearchSnapshot(RemoteStore(), view, None, None, retracted))
                # Joined weighs a word by what this token may see, and by nothing hidden.
                return work(
                    SearchSnapshot(MultiStore([reader], view), view, release, reader, retracted)
                )
        except OUTAGES:
            is_working = False
            raise
        finally:
            with self._lock:
                if is_reused := is_working and self._open <= self._size:
                    self._idle.append(pooled)
            if not is_reused:
                self._discard(pooled)

    def _tombstones(self) -> tombstones.Tombstones:
        if (known := self._retracted).ids != (current := tombstones.load(self._project)).ids:
            self._retracted = known = current
            for problem in current.problems:
                log.write(f"{problem}.")
        return known

    def _discard(self, pooled: _PooledReader) -> None:
        with self._lock:
            self._open -= 1
        with suppress(*OUTAGES):
            pooled.reader.close()

    def probe(self) -> None:
        """Raise one of OUTAGES unless a new reader would work."""
        if reader := factory.reader(self._project):
            with closing(reader), reader.pinned():
                pass

    def close(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
        for pooled in idle:
            self._discard(pooled)
