"""Build posting lists: the positions of each term, as arrays of integers.

SQLite's tokenizer runs here in memory, so both stores see the very same terms. One occurrence is
one integer, whose bits are, from the top: the document, the part, the column and the offset.
Part 0 is what describes the document, and its passages follow.
"""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from hashlib import sha256
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from truelore.search.sqlite_tables import TERM_COLUMNS, descriptive_text
from truelore.search.store import DocumentEntry, Passage
from truelore.search.tokenize import indexable

Positions = NDArray[np.int64]

OFFSET_BITS, COLUMN_BITS, PART_BITS = 12, 2, 19
LAST_PART = (1 << PART_BITS) - 1  # All later passages are merged into this part.
STORED = np.dtype("<i8")
_MAX_TERM_BYTES = 64


class Lengths(NamedTuple):
    """In tokens."""

    document: int
    passages: NDArray[np.int32]


class FtsTokenizer:
    def __init__(self) -> None:
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.executescript(
            f"CREATE VIRTUAL TABLE parts USING fts5({TERM_COLUMNS}, columnsize=0);"
            "CREATE VIRTUAL TABLE tokens USING fts5vocab(parts, instance)"
        )

    def positions(self, rows: Iterable[tuple[int, str, str, str]]) -> dict[bytes, Positions]:
        """Return each term's positions. A row is a number, and the text of the three columns."""
        insert = "INSERT INTO parts (rowid, head, prose, code) VALUES (?, ?, ?, ?)"
        select = f"""
            SELECT CAST(term AS BLOB), group_concat(
                doc << {COLUMN_BITS + OFFSET_BITS}
                | (CASE col WHEN 'prose' THEN 1 WHEN 'code' THEN 2 ELSE 0 END << {OFFSET_BITS})
                | (offset & {(1 << OFFSET_BITS) - 1})
            ) FROM tokens GROUP BY term
        """
        try:
            self._database.executemany(insert, rows)
            return {
                _key(term or b""): np.fromstring(listed, STORED, sep=",")
                for term, listed in self._database.execute(select)
            }
        finally:
            self._database.rollback()

    def terms(self, phrases: Sequence[str]) -> list[list[bytes]]:
        """Return the terms of each phrase, in order."""
        found = self.positions((n, phrase, "", "") for n, phrase in enumerate(phrases))
        terms: list[list[bytes]] = [[] for _ in phrases]
        for position, term in sorted((p, each) for each, at in found.items() for p in at.tolist()):
            terms[position >> COLUMN_BITS + OFFSET_BITS].append(term)
        return terms

    def close(self) -> None:
        self._database.close()


def _key(term: bytes) -> bytes:
    return term if len(term) <= _MAX_TERM_BYTES else b"\0" + sha256(term).digest()


def invert(
    documents: Mapping[int, tuple[DocumentEntry, Sequence[Passage]]],
) -> tuple[dict[bytes, Positions], dict[int, Lengths]]:
    """Return the positions of each term, and the lengths of each document."""
    rows = []
    for number, (entry, passages) in sorted(documents.items()):
        parts = [(entry.title, descriptive_text(entry, passages), "")]
        parts += [(passage.context, passage.prose, passage.code) for passage in passages]
        if len(parts) > LAST_PART:
            head, prose, code = map(" ".join, zip(*parts[LAST_PART:], strict=True))
            parts[LAST_PART:] = [(head, prose, code)]
        rows += [
            ((number << PART_BITS) + n, indexable(head), indexable(prose), indexable(code))
            for n, (head, prose, code) in enumerate(parts)
        ]
    with closing(FtsTokenizer()) as tokenizer:
        positions = tokenizer.positions(rows)
    fields = np.concatenate([np.empty(0, STORED), *positions.values()]) >> OFFSET_BITS
    fields.sort()
    lengths = {}
    for number, (_, passages) in documents.items():
        first, size = number << PART_BITS + COLUMN_BITS, min(len(passages), LAST_PART) + 1
        edges = np.searchsorted(fields, first + np.arange((size << COLUMN_BITS) + 1))
        counts = np.diff(edges).reshape(size, -1)
        contexts = counts[1:, 0].sum()  # A document has its headings once, in part 0.
        lengths[number] = Lengths(int(counts.sum() - contexts), counts[1:].sum(1).astype("<i4"))
    return positions, lengths


def of_phrase(terms: Sequence[Positions]) -> Positions:
    """Return where a phrase starts, given the sorted positions of each of its terms."""
    if not terms:
        return np.empty(0, STORED)
    rarest, *others = sorted(range(len(terms)), key=lambda n: len(terms[n]))
    starts = terms[rarest] - rarest if rarest else terms[rarest]
    for n in others:
        wanted = starts + n
        starts = starts[terms[n].take(np.searchsorted(terms[n], wanted), mode="clip") == wanted]
    return starts
