"""Search again and again in one process, with the index and the model kept open."""

import sqlite3
import time
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, NamedTuple

from truelore.core.errors import TrueloreError
from truelore.project import paths
from truelore.project.project import Project
from truelore.retrieval import indexer, stores
from truelore.retrieval.hits import Hit
from truelore.retrieval.search import MAX_HITS, Searcher
from truelore.search.store import PROJECT, View
from truelore.services.file_watch import Watch
from truelore.system import sqlite_cache
from truelore.system.stat import stat_key

if TYPE_CHECKING:
    from truelore.models.embedding import Embedder

# The kernel is not told of another machine's edits on a shared disk, or of new vectors.
_TRUSTED_SECONDS = 60
_TRUSTED_SECONDS_WHILE_EMBEDDING = 10
_INLINE_SECONDS = 0.1


class Results(NamedTuple):
    hits: list[Hit]
    mode: str  # "hybrid" or "keywords"
    notices: list[str]


class _Moment:
    """A project and its index, as they stood when this was made."""

    def __init__(self, folder: str, view: View, watch: Watch) -> None:
        self.notices: list[str] = []
        self.expires = time.monotonic() + _TRUSTED_SECONDS
        self.has_tried_model = False
        with ExitStack() as stack:
            self.project = project = stack.enter_context(Project(folder))
            if watch.cover(project):
                self.project = project = stack.enter_context(Project(folder))
                self.expires *= not watch.cover(project)
            self.personal = stores.versions(project)
            self.stamps = {
                p: stat_key(f"{project.root}/{p}") for p in indexer.own_documents(project)
            }
            searcher = Searcher(project, self.notices.append, view)
            self.searcher = stack.enter_context(closing(searcher))
            self.close = stack.pop_all().close

    def is_due(self) -> bool:
        return time.monotonic() > self.expires or stores.versions(self.project) != self.personal

    def has_moved(self, hit: Hit) -> bool:
        path = paths.path_of(self.project.root, hit.path)
        return hit.source == PROJECT and stat_key(path) != self.stamps.get(hit.path)


class WarmSearch:
    """It never gives a file in an old form. Use it from one thread at a time, and close it."""

    def __init__(self, folder: str, view: View) -> None:
        self._folder, self._view = folder, view
        self._watch = Watch()
        self._moment: _Moment | None = None
        self._model: Embedder | None = None

    @property
    def project(self) -> Project | None:
        """The one that the last search saw."""
        return self._moment.project if self._moment else None

    def search(self, query: str, limit: int, keywords: bool = False) -> Results:
        if not 1 <= limit <= MAX_HITS:
            raise TrueloreError(f"the limit must be from 1 to {MAX_HITS:,}.")
        try:
            return self._search(query, limit, keywords)
        except sqlite3.DatabaseError as error:
            self._forget()
            if not sqlite_cache.is_damage(error):
                raise
        with Project(self._folder) as project:
            sqlite_cache.discard_damaged(project.cache_folder)
        return self._search(query, limit, keywords)

    def _search(self, query: str, limit: int, keywords: bool) -> Results:
        moment = self._moment
        if not self._watch.has_news() and moment and not moment.is_due():
            results = self._ask(moment, query, limit, keywords)
            if not any(map(moment.has_moved, results.hits)):
                return results
        self._forget()
        self._moment = _Moment(self._folder, self._view, self._watch)
        return self._ask(self._moment, query, limit, keywords)

    def _ask(self, moment: _Moment, query: str, limit: int, keywords: bool) -> Results:
        searcher, ranks_by_meaning = moment.searcher, moment.project.config.embeddings
        if ranks_by_meaning and not (keywords or moment.has_tried_model):
            self._load_model(moment)
        searcher.model = self._model if ranks_by_meaning and not keywords else None
        hits = searcher.search(query, limit)
        searcher.look_ahead()
        return Results(hits, "hybrid" if searcher.model else "keywords", list(moment.notices))

    def _load_model(self, moment: _Moment) -> None:
        searcher, moment.has_tried_model = moment.searcher, True
        if self._model:
            from truelore.search import embed_passages

            embed_passages.fill(searcher.store, self._model, seconds=_INLINE_SECONDS)
        done, total = searcher.store.coverage()
        if done < total or not self._model:
            searcher.load_model()
            self._model = searcher.model
            done, total = searcher.store.coverage()
        if done < total:
            soon = time.monotonic() + _TRUSTED_SECONDS_WHILE_EMBEDDING
            moment.expires = min(moment.expires, soon)

    def _forget(self) -> None:
        moment, self._moment = self._moment, None
        if moment:
            moment.close()

    def close(self) -> None:
        self._forget()
        self._watch.close()
