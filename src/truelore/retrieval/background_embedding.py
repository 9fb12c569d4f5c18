"""Decide whether a search can use embeddings now, and keep them coming without making it wait."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress

from truelore.models import embedding
from truelore.models.download import ModelError, may_download
from truelore.models.embedding import Embedder
from truelore.project.project import Project
from truelore.releases import factory as corpora
from truelore.releases.store import CorpusError
from truelore.retrieval.indexer import open_store
from truelore.search.store import Embeddable, Store
from truelore.system import process
from truelore.system.dirs import cache_home
from truelore.system.files import write_atomically
from truelore.system.lock import try_lock

# Below this share of embedded passages, meaning would favour whatever came first.
_ENOUGH = 0.9
_INLINE_PASSAGES = 200
_INLINE_SECONDS = 0.1
_BACKGROUND_SECONDS = 600
_RETRY_SECONDS = 3600

Notify = Callable[[str], None]
Progress = Callable[[int, int], None]


def _failure_file() -> str:
    return os.path.join(cache_home(), "model-failure.txt")


def _obstacle(retry: bool) -> str | None:
    """Return why the model cannot be had, if that is known without trying."""
    if embedding.MODEL.is_installed():
        return None
    if not may_download():
        return "the embedding model is not installed, and downloads are off"
    with suppress(OSError):
        if not retry and time.time() - os.path.getmtime(_failure_file()) < _RETRY_SECONDS:
            with open(_failure_file(), encoding="utf-8") as file:
                return f"{file.read()}. `truelore index` tries again"
    return None


def complete(store: Embeddable, notify: Notify, progress: Progress) -> Embedder:
    """Embed everything in the foreground. Raise ModelError if the model cannot be had."""
    from truelore.search import embed_passages
    from truelore.system.parallel import cores

    if obstacle := _obstacle(retry=True):
        raise ModelError(obstacle)
    if not embedding.MODEL.is_installed():
        notify(embedding.announcement())
        embedding.MODEL.download()
    model = Embedder()
    embed_passages.fill(
        store, model, min(cores(), 8), on_progress=lambda: progress(*store.coverage())
    )
    return model


def complete_all(
    project: Project, store: Store, released: tuple[int, int], notify: Notify, progress: Progress
) -> Embedder:
    """Also embed a release that was built without the model. `released` is its coverage."""
    if released[0] < released[1]:
        try:
            with corpora.opened(project) as corpus:
                complete(corpus, notify, progress)
        except CorpusError as error:  # A reader of a shared database may not write to it.
            notify(f"A part of the release stays without vectors: {error}")
    return complete(store, notify, progress)


def ready(
    project: Project, store: Store, notify: Notify, released: tuple[int, int] = (0, 0)
) -> Embedder | None:
    """Return the model if enough is embedded, and start background work on what is not."""
    if obstacle := _obstacle(retry=False):
        raise ModelError(obstacle)
    installed, (done, total), model = embedding.MODEL.is_installed(), store.coverage(), None
    if installed and 0 < total - done <= _INLINE_PASSAGES:
        from truelore.search import embed_passages

        model = Embedder()
        embed_passages.fill(store, model, seconds=_INLINE_SECONDS)
        done, total = store.coverage()
    done, total = done + released[0], total + released[1]
    if (done < total or not installed) and os.access(project.cache_folder, os.W_OK):
        if not installed:
            notify(embedding.announcement())
        process.start(work_in_background, project.root, detach=True)
    if installed and done >= _ENOUGH * total:
        return model or Embedder()
    notify(
        f"Ranked by keywords for now: {done:,} of {total:,} passages are embedded, "
        f"and the rest follow in the background."
    )
    return None


def work_in_background(folder: str) -> None:
    """Embed for a bounded time at low priority. One such job runs at a time for each user."""
    from truelore.search import embed_passages
    from truelore.system.parallel import cores

    with try_lock(os.path.join(cache_home(), "embedding.lock")) as taken:
        if not taken:
            return
        process.yield_to_others()
        try:
            embedding.MODEL.download()
        except ModelError as error:
            write_atomically(_failure_file(), str(error).encode())
            return
        with Project(folder) as project, ExitStack() as stack:
            stores: list[Embeddable] = [stack.enter_context(closing(open_store(project)))]
            if corpora.exists(project):
                stores.append(stack.enter_context(corpora.opened(project)))
            for store in stores:
                # A foreground run starts from the newest, so the two meet halfway.
                embed_passages.fill(
                    store,
                    Embedder(),
                    threads=min(max(cores() // 2, 1), 4),
                    seconds=_BACKGROUND_SECONDS / len(stores),
                    newest_first=False,
                    # Stop if either is deleted.
                    on_progress=lambda: (os.stat(folder), os.stat(project.cache_folder)),
                )
