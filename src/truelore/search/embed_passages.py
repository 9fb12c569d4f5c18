"""Give a store's passages their vectors. Work is cached by content, so it resumes anywhere."""

import time
from collections.abc import Callable
from contextlib import closing

from truelore.models.embedding import Embedder
from truelore.models.embedding_cache import VectorCache
from truelore.search.store import Embeddable

_DOCUMENTS_PER_ROUND = 8
_TEXTS_PER_SAVE = 32


def fill(
    store: Embeddable,
    model: Embedder,
    threads: int = 1,
    seconds: float = float("inf"),
    newest_first: bool = True,
    on_progress: Callable[[], object] = lambda: None,
) -> None:
    """Embed until every passage has a vector, or `seconds` have passed."""
    from concurrent.futures import ThreadPoolExecutor

    deadline = time.monotonic() + seconds
    step = _TEXTS_PER_SAVE if seconds > 1 else threads
    with closing(VectorCache()) as known, ThreadPoolExecutor(threads) as pool:
        while documents := store.unembedded(_DOCUMENTS_PER_ROUND, newest_first):
            texts = dict.fromkeys(gist for document in documents for gist in document.gists)
            vectors = {text: vector for text in texts if (vector := known.get(text))}
            missing = [text for text in texts if text not in vectors]
            while missing and time.monotonic() < deadline:
                batch, missing = missing[:step], missing[step:]
                new = dict(zip(batch, pool.map(model.embed, batch), strict=True))
                known.put(new)
                vectors |= new
            for document in documents:
                if all(gist in vectors for gist in document.gists):
                    store.add_vectors(document.document, [vectors[gist] for gist in document.gists])
            on_progress()
            if time.monotonic() >= deadline:
                return
