"""An inverted index from words to statements, which finds the few pairs worth comparing.

It is built in memory when a document has changed, which is quicker than keeping it on disk.
"""

import os
import zlib
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from truelore.conflicts.statements import Statement
from truelore.text import statement_diff

_COMMON = 400  # A word in more statements than this is looked up only if there is no rarer one,
_TOO_COMMON = 5000  # and past this never.
_CANDIDATES = 30
_PARTNERS = 5
Numbers = NDArray[np.int64]
Row = tuple[bytes, bytes, bytes]  # A path, each statement's word count, and all the words' hashes.


def hashes_of(statement: Statement) -> list[int]:
    """Rules cannot judge a fragment, so it has no words here."""
    if statement.is_fragment:
        return []
    return sorted({zlib.crc32(word.encode()) for word in statement_diff.subject(statement.prose)})


class Postings:
    def __init__(self, statements_of: Callable[[str], list[Statement]], rows: list[Row]) -> None:
        self._statements_of = statements_of
        self._paths = [os.fsdecode(path) for path, _, _ in rows]
        self._numbers = {path: number for number, path in enumerate(self._paths)}
        # Statements are numbered across all documents. These are each document's first numbers.
        self._offsets = np.cumsum([0, *(len(sizes) // 2 for _, sizes, _ in rows)])
        sizes = np.frombuffer(b"".join(sizes for _, sizes, _ in rows), np.uint16)
        self._words = np.frombuffer(b"".join(words for _, _, words in rows), np.uint32)
        self._starts = np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
        # One sort of word and statement together is several times quicker than an argsort.
        keys = self._words.astype(np.uint64) << np.uint64(32)
        keys |= np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes)
        keys.sort()
        self._postings = keys.astype(np.uint32)
        hashes = (keys >> np.uint64(32)).astype(np.uint32)
        bounds = np.flatnonzero(np.diff(hashes, prepend=~hashes[:1]))
        self._vocabulary, self._bounds = hashes[bounds], np.append(bounds, len(keys))
        self._weights = np.log(2 + len(sizes) / np.maximum(np.diff(self._bounds), 1))

    def _words_of(self, number: int) -> NDArray[np.uint32]:
        return self._words[self._starts[number] : self._starts[number + 1]]

    def _word_ids(self, words: NDArray[np.uint32]) -> Numbers:
        return np.minimum(np.searchsorted(self._vocabulary, words), len(self._vocabulary) - 1)

    def partners(
        self, statement: Statement, position: int, minimum: float
    ) -> Iterator[tuple[Statement, float]]:
        """Yield statements of other documents, each with the share of rarer words in common.

        `position` is the statement's among those of its document.
        """
        if (own_document := self._numbers.get(statement.file)) is None:
            words = np.array(hashes_of(statement), np.uint32)
        else:
            words = self._words_of(self._offsets[own_document] + position)
        if not (len(words) and len(self._vocabulary)):
            return
        ids = self._word_ids(words)
        is_known = self._vocabulary[ids] == words
        ids = ids[is_known]
        own = self._weights[ids].sum() + np.count_nonzero(~is_known) * self._weights.max()
        numbers = self._candidates(ids, own_document)
        if not len(numbers):
            return
        spans = list(map(self._words_of, numbers))
        theirs, cuts = np.concatenate(spans), np.cumsum([0, *map(len, spans[:-1])])
        weights = self._weights[self._word_ids(theirs)]
        is_shared = words[np.minimum(np.searchsorted(words, theirs), len(words) - 1)] == theirs
        shared = np.add.reduceat(np.where(is_shared, weights, 0), cuts)
        total = np.add.reduceat(weights, cuts)
        # The shorter statement counts most, but one that is lost in a long one counts less.
        shares = shared / (np.minimum(own, total) ** 0.75 * np.maximum(own, total) ** 0.25)
        for best in np.argsort(-shares, kind="stable")[:_PARTNERS]:
            if shares[best] >= minimum:
                document = int(np.searchsorted(self._offsets, numbers[best], "right")) - 1
                found = self._statements_of(self._paths[document])
                yield found[numbers[best] - self._offsets[document]], round(float(shares[best]), 3)

    def _candidates(self, ids: Numbers, document: int | None) -> Numbers:
        """Return the statements outside `document` that share most weight with these words."""
        counts = self._bounds[ids + 1] - self._bounds[ids]
        rarest = np.argsort(counts, kind="stable")
        own = 0 if document is None else 1  # An indexed statement is in its own words' postings.
        useful = [at for at in rarest if own < counts[at] <= _TOO_COMMON]
        useful = [at for rank, at in enumerate(useful) if rank < 2 or counts[at] <= _COMMON]
        if not useful:
            return ids[:0]
        postings = np.concatenate(
            [self._postings[self._bounds[p] : self._bounds[p + 1]] for p in ids[useful]]
        )
        numbers, inverse = np.unique(postings, return_inverse=True)
        scores = np.bincount(inverse, np.repeat(self._weights[ids[useful]], counts[useful]))
        if document is not None:
            first, end = self._offsets[document : document + 2]
            scores[(numbers >= first) & (numbers < end)] = 0
        best = np.arange(len(scores))
        if len(scores) > _CANDIDATES:
            best = np.argpartition(-scores, _CANDIDATES)[:_CANDIDATES]
        found: Numbers = np.sort(numbers[best[scores[best] > 0]]).astype(np.int64)
        return found
