"""Run the NLI model through a disk cache, keyed by the text of each pair."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cached_property

from truelore.models.nli import MODEL, NliModel, NliScores
from truelore.system import cache, sqlite_cache
from truelore.system.dirs import cache_home
from truelore.system.parallel import cores

Pair = tuple[str, str]
_VERSION = 2


def _key(pair: Pair) -> str:
    return cache.digest("\0".join(pair).encode(errors="replace"))


class CachedNliModel:
    @cached_property
    def _model(self) -> NliModel:
        return NliModel()

    def both_ways(self, pairs: Sequence[Pair]) -> list[tuple[NliScores, NliScores]]:
        """Return the scores of each pair in its given order, and in reverse."""
        path = os.path.join(cache_home(), f"inferences-{MODEL.revision[:8]}.db")
        wanted = dict.fromkeys(each for pair in pairs for each in (pair, pair[::-1]))
        with closing(sqlite_cache.Memo(path, _VERSION)) as memo:
            known = {pair: NliScores(*row) for pair in wanted if (row := memo.get(_key(pair)))}
            if missing := [pair for pair in wanted if pair not in known]:
                with ThreadPoolExecutor(min(cores(), 8)) as pool:
                    answers = pool.map(self._model.infer, *zip(*missing, strict=True))
                    known |= zip(missing, answers, strict=True)
                for pair in missing:
                    memo.put(_key(pair), tuple(known[pair]))
        return [(known[pair], known[pair[::-1]]) for pair in pairs]
