"""Embeddings that were already worked out, by the hash of their text."""

import os
from collections.abc import Iterable

from truelore.models.embedding import MODEL
from truelore.system import cache, sqlite_cache

_FORMAT_VERSION = 1


class VectorCache:
    """Shared by all projects, so a second clone or worktree embeds nothing again."""

    def __init__(self) -> None:
        path = os.path.join(cache.cache_home(), f"vectors-{MODEL.revision[:8]}.db")
        schema = "CREATE TABLE vectors (id TEXT PRIMARY KEY, vector BLOB)"
        self._database = sqlite_cache.connect(path, schema, _FORMAT_VERSION)

    def get(self, text: str) -> bytes | None:
        query = "SELECT vector FROM vectors WHERE id = ?"
        row = self._database.execute(query, (cache.digest(text.encode()),)).fetchone()
        return row[0] if row else None

    def put(self, vectors: dict[str, bytes]) -> None:
        rows = [(cache.digest(text.encode()), vector) for text, vector in vectors.items()]
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")
            self._database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    def forget(self, texts: Iterable[str]) -> None:
        rows = [(cache.digest(text.encode()),) for text in texts]
        self._database.execute("PRAGMA secure_delete = ON")
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")
            self._database.executemany("DELETE FROM vectors WHERE id = ?", rows)

    def close(self) -> None:
        self._database.close()
