"""The documents of a release that a view shows. It is loaded once, and reused until a write."""

from functools import cached_property

import numpy as np

from truelore.releases.postgres.connection import Connection
from truelore.search.columns import folder_bounds
from truelore.search.store import View


def visible(release: int, view: View) -> tuple[str, list[object]]:
    """Return the SQL that follows `FROM` to select the visible documents, and its parameters."""
    clause = "documents JOIN members USING (number) WHERE release = %s AND access = ANY(%s)"
    if not view.folder:
        return clause, [release, list(view.access)]
    bounds = folder_bounds(view.folder)
    return f"{clause} AND path >= %s AND path < %s", [release, list(view.access), *bounds]


class AccessFilter:
    def __init__(self, database: Connection, release: int, view: View) -> None:
        clause, values = visible(release, view)
        packed = "int4send(number) || int4send(size) || int4send(words) || int4send(passage_words)"
        query = f"SELECT string_agg({packed}, '') FROM {clause} AND size > 0"
        rows = np.frombuffer(database.value(query, *values) or b"", ">i4").reshape(-1, 4)
        self.numbers, self.sizes, words, passage_words = rows.T.astype(np.int64)
        self.documents, self.passages = len(self.numbers), int(self.sizes.sum())
        self.mean_passage = max(float(passage_words.sum()), 1) / max(self.passages, 1)
        # These two are indexed by a document's number. The last slot covers all higher numbers.
        self.is_shown = np.zeros(self.numbers.max(initial=0) + 2, np.bool_)
        self.is_shown[self.numbers] = True
        self.relative_length = np.zeros(len(self.is_shown))
        self.relative_length[self.numbers] = words * self.documents / max(float(words.sum()), 1)

    @cached_property
    def bitmap(self) -> bytes:
        """`is_shown`, as PostgreSQL's `get_bit` reads it."""
        return np.packbits(self.is_shown, bitorder="little").tobytes()

    @cached_property
    def array_literal(self) -> str:
        """The visible numbers, as a PostgreSQL array literal."""
        return f"{{{','.join(map(str, np.sort(self.numbers).tolist()))}}}"
