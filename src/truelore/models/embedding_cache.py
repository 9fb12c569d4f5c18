"""A disk cache of embeddings, keyed by the hash of their text.

Unlike other caches it is tied to the model and not to the code, as vectors are slow to make.
"""

import os
from collections.abc import Iterable

from truelore.models.embedding import MODEL
from truelore.system.cache import digest
from truelore.system.dirs import cache_home
from truelore.system.sqlite_cache import Memo

_VERSION = 2


class VectorCache:
    """Shared by all projects, so a second clone or worktree embeds nothing again."""

    def __init__(self) -> None:
        path = os.path.join(cache_home(), f"vectors-{MODEL.revision[:8]}.db")
        self._memo = Memo(path, _VERSION)

    def get(self, text: str) -> bytes | None:
        vector: bytes | None = self._memo.get(digest(text.encode()))
        return vector

    def put(self, vectors: dict[str, bytes]) -> None:
        for text, vector in vectors.items():
            self._memo.put(digest(text.encode()), vector)
        self._memo.save()

    def forget(self, texts: Iterable[str]) -> None:
        self._memo.erase(digest(text.encode()) for text in texts)

    def close(self) -> None:
        self._memo.close()
