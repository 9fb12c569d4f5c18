"""The inference model's answers, kept by content so that no pair is worked out twice."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cached_property

from truelore.models.nli import MODEL, Inference, InferenceModel
from truelore.system import cache, sqlite_cache
from truelore.system.parallel import cores

Pair = tuple[str, str]
_FORMAT_VERSION = 1


def _key(pair: Pair) -> str:
    return cache.digest("\0".join(pair).encode(errors="replace"))


class Inferences:
    @cached_property
    def _model(self) -> InferenceModel:
        return InferenceModel()

    def both_ways(self, pairs: Sequence[Pair]) -> list[tuple[Inference, Inference]]:
        path = os.path.join(cache.cache_home(), f"inferences-{MODEL.revision[:8]}.db")
        schema = "CREATE TABLE answers (id TEXT PRIMARY KEY, contradiction, entailment, neutral)"
        wanted = dict.fromkeys(each for pair in pairs for each in (pair, pair[::-1]))
        with closing(sqlite_cache.connect(path, schema, _FORMAT_VERSION)) as database:
            query = "SELECT * FROM answers WHERE id = ?"
            rows = ((pair, database.execute(query, (_key(pair),)).fetchone()) for pair in wanted)
            known = {pair: Inference(*row[1:]) for pair, row in rows if row}
            if missing := [pair for pair in wanted if pair not in known]:
                with ThreadPoolExecutor(min(cores(), 8)) as pool:
                    answers = pool.map(self._model.infer, *zip(*missing, strict=True))
                    known |= zip(missing, answers, strict=True)
                new = [(_key(pair), *known[pair]) for pair in missing]
                with database:
                    database.execute("BEGIN IMMEDIATE")
                    database.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?, ?, ?)", new)
        return [(known[pair], known[pair[::-1]]) for pair in pairs]
