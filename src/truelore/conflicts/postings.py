"""From words to the statements that hold them: this finds the few pairs worth comparing.

It is put together in memory when a document has changed, which is quicker than keeping it on disk.
"""

import os
import zlib
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from truelore.conflicts.statements import Statement
from truelore.text import statement_diff

_COMMON = 400  # A word in more statements than this is followed only for want of a rarer one,
_TOO_COMMON = 5000  # and past this never.
_CANDIDATES = 30
_PARTNERS = 5
Numbers = NDArray[np.int64]


def hashes_of(statement: Statement) -> list[int]:
    return sorted({zlib.crc32(word.encode()) for word in statement_diff.subject(statement.prose)})


class Postings:
    def __init__(
        self,
        statements_of: Callable[[str], list[Statement]],
        rows: list[tuple[bytes, bytes, bytes]],
    ) -> None:
        self._statements_of = statements_of
        self._paths = [os.fsdecode(path) for path, _, _ in rows]
        self._numbers = {path: number for number, path in enumerate(self._paths)}
        self._firsts = np.cumsum([0, *(len(sizes) // 2 for _, sizes, _ in rows)])
        sizes = np.frombuffer(b"".join(sizes for _, sizes, _ in rows), np.uint16)
        self._words = np.frombuffer(b"".join(words for _, _, words in rows), np.uint32)
        self._starts = np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
        # One sort of word and statement together is several times quicker than an argsort.
        keys = self._words.astype(np.uint64) << np.uint64(32)
        keys |= np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes)
        keys.sort()
        self._holders = keys.astype(np.uint32)
        self._sorted = (keys >> np.uint64(32)).astype(np.uint32)
        self._bounds = np.flatnonzero(np.diff(self._sorted, prepend=~self._sorted[:1]))
        self._sorted, self._bounds = self._sorted[self._bounds], np.append(self._bounds, len(keys))
        self._weights = np.log(2 + len(sizes) / np.maximum(np.diff(self._bounds), 1))

    def _places(self, words: NDArray[np.uint32]) -> Numbers:
        return np.minimum(np.searchsorted(self._sorted, words), len(self._sorted) - 1)

    def partners(self, statement: Statement, least: float) -> Iterator[tuple[Statement, float]]:
        """Yield statements of other documents, each with the share of rarer words in common."""
        if not self._paths:
            return
        words = np.array(hashes_of(statement), np.uint32)
        places = self._places(words)
        is_known = self._sorted[places] == words
        places = places[is_known]
        own = self._weights[places].sum() + (~is_known).sum() * self._weights.max()
        numbers = self._candidates(places, self._numbers.get(statement.file))
        if not len(numbers):
            return
        spans = [self._words[self._starts[number] : self._starts[number + 1]] for number in numbers]
        theirs, cuts = np.concatenate(spans), np.cumsum([0, *map(len, spans[:-1])])
        weights = self._weights[self._places(theirs)]
        is_shared = words[np.minimum(np.searchsorted(words, theirs), len(words) - 1)] == theirs
        shared, total = np.add.reduceat(weights * is_shared, cuts), np.add.reduceat(weights, cuts)
        # The shorter statement counts most, but one that is lost in a long one counts less.
        shares = shared / (np.minimum(own, total) ** 0.75 * np.maximum(own, total) ** 0.25)
        for best in np.argsort(-shares, kind="stable")[:_PARTNERS]:
            if shares[best] >= least:
                document = int(np.searchsorted(self._firsts, numbers[best], "right")) - 1
                found = self._statements_of(self._paths[document])
                yield found[numbers[best] - self._firsts[document]], round(float(shares[best]), 3)

    def _candidates(self, places: Numbers, document: int | None) -> Numbers:
        counts = self._bounds[places + 1] - self._bounds[places]
        rarest = np.argsort(counts, kind="stable")
        useful = [
            at
            for at in rarest
            if 1 < counts[at] <= _TOO_COMMON or (counts[at] == 1 and document is None)
        ]
        useful = [at for rank, at in enumerate(useful) if rank < 2 or counts[at] <= _COMMON]
        if not useful:
            return places[:0]
        holders = np.concatenate(
            [self._holders[self._bounds[p] : self._bounds[p + 1]] for p in places[useful]]
        )
        numbers, inverse = np.unique(holders, return_inverse=True)
        scores = np.bincount(inverse, np.repeat(self._weights[places[useful]], counts[useful]))
        if document is not None:
            scores[(numbers >= self._firsts[document]) & (numbers < self._firsts[document + 1])] = 0
        best = (
            np.argpartition(-scores, _CANDIDATES)[:_CANDIDATES]
            if len(scores) > _CANDIDATES
            else np.arange(len(scores))
        )
        found: Numbers = np.sort(numbers[best[scores[best] > 0]]).astype(np.int64)
        return found
