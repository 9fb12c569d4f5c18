"""What one view leaves of one release. It is read once, and filters every query until a write."""

from functools import cached_property

import numpy as np

from truelore.releases.postgres.connection import Connection
from truelore.search.sqlite_tables import encoded
from truelore.search.store import View


def visible(release: int, view: View) -> tuple[str, list[object]]:
    """Return what follows `FROM`, and its values."""
    clause = "documents JOIN members USING (number) WHERE release = %s AND access = ANY(%s)"
    if not view.folder:
        return clause, [release, list(view.access)]
    bounds = encoded(view.folder + "/"), encoded(view.folder + "0")
    return f"{clause} AND path >= %s AND path < %s", [release, list(view.access), *bounds]


class AccessFilter:
    def __init__(self, database: Connection, release: int, view: View) -> None:
        clause, values = visible(release, view)
        packed = " || ".join(
            f"int4send({column})" for column in ("number", "size", "words", "passage_words")
        )
        data = database.value(
            f"SELECT string_agg({packed}, '') FROM {clause} AND size > 0", *values
        )
        self.numbers, self.sizes, words, passage_words = (
            np.frombuffer(data or b"", ">i4").reshape(-1, 4).T.astype(np.int64)
        )
        self.documents, self.passages = len(self.numbers), int(self.sizes.sum())
        self.mean_passage = max(float(passage_words.sum()), 1) / max(self.passages, 1)
        # These two are indexed by a document's number. The last stands for all that are higher.
        self.is_shown = np.zeros(self.numbers.max(initial=0) + 2, np.bool_)
        self.is_shown[self.numbers] = True
        self.relative_length = np.zeros(len(self.is_shown))
        self.relative_length[self.numbers] = words * self.documents / max(float(words.sum()), 1)

    @cached_property
    def bitmap(self) -> bytes:
        """For `get_bit`."""
        return np.packbits(self.is_shown, bitorder="little").tobytes()

    @cached_property
    def listed(self) -> str:
        """The numbers, as an array's text."""
        return f"{{{','.join(map(str, np.sort(self.numbers).tolist()))}}}"
