"""Write versions with their passages, terms and vectors. Call these within a transaction.

Documents that are stored together share a segment of the keyword index. A removed document stays
in its segment, where no release shows it, until the segment is rebuilt.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence

from truelore.releases import stored_claims
from truelore.releases.postgres import postings, vector_search
from truelore.releases.postgres.connection import Connection
from truelore.releases.postgres.reader import passage_from
from truelore.releases.store import DocumentContent, version_row
from truelore.search.columns import ENTRY_COLUMNS, PASSAGE_COLUMNS, entry_from, entry_row
from truelore.search.store import DocumentEntry, Passage

_SEGMENT_PASSAGES = 10_000
_MAX_SMALL_SEGMENTS = 16  # Beyond this many, the segments that are under half full are merged.
_MAX_WASTE = 0.25  # A segment with a larger share of removed passages is rebuilt.
_TABLES = ("documents", "versions", "texts", "passages", "unembedded", "matrices", "sections")
_LENGTH_COLUMNS = "segment, words, passage_words, lengths"

Parsed = Mapping[int, tuple[DocumentEntry, Sequence[Passage]]]


def insert(database: Connection, contents: Mapping[int, DocumentContent]) -> None:
    if not contents:
        return
    parsed = {n: (each.entry, each.passages) for n, each in contents.items() if each.passages}
    indexed = _write_segment(database, parsed)
    rows = (
        (n, len(each.passages), *indexed.get(n, (None,) * 4), *entry_row(each.entry))
        for n, each in contents.items()
    )
    database.copy(f"documents (number, size, {_LENGTH_COLUMNS}, {ENTRY_COLUMNS})", rows)
    database.copy("versions", (version_row(n, each.version) for n, each in contents.items()))
    database.copy("texts", ((n, each.text) for n, each in contents.items()))
    passage_rows = (
        (n, position, *passage[:-1], stored_claims.encode(passage.claims))
        for n, each in contents.items()
        for position, passage in enumerate(each.passages)
    )
    database.copy("passages", passage_rows)
    database.copy("unembedded", ((n, len(passages)) for n, (_, passages) in parsed.items()))
    vector_search.store(database, {n: each.vectors for n, each in contents.items() if each.vectors})


def _write_segment(database: Connection, parsed: Parsed) -> dict[int, tuple[int, int, int, bytes]]:
    """Index the documents, and return the length columns of each of its documents."""
    if not parsed:
        return {}
    positions, lengths = postings.invert(parsed)
    size = sum(len(passages) for _, passages in parsed.values())
    segment = database.value("INSERT INTO segments (size) VALUES (%s) RETURNING segment", size)
    rows = ((term, segment, at.tobytes()) for term, at in positions.items())
    database.copy("postings", rows, ("bytea", "int4", "bytea"))
    return {
        number: (segment, whole, int(parts.sum()), parts.tobytes())
        for number, (whole, parts) in lengths.items()
    }


def delete(database: Connection, numbers: Collection[int]) -> None:
    if not numbers:
        return
    for table in _TABLES:
        database.run(f"DELETE FROM {table} WHERE number = ANY(%s)", list(numbers))


def load(database: Connection, numbers: list[int]) -> Parsed:
    query = f"SELECT number, {ENTRY_COLUMNS} FROM documents WHERE number = ANY(%s)"
    entries = {row[0]: entry_from(row[1:]) for row in database.rows(query, numbers)}
    passages: dict[int, list[Passage]] = {number: [] for number in entries}
    query = f"SELECT number, {PASSAGE_COLUMNS} FROM passages WHERE number = ANY(%s) ORDER BY place"
    for row in database.rows(query, list(entries)):
        passages[row[0]].append(passage_from(row[1:]))
    return {number: (entry, passages[number]) for number, entry in entries.items()}


def compact(database: Connection, waste: float = _MAX_WASTE) -> None:
    """Rebuild wasteful segments, and merge small ones. A negative `waste` rebuilds them all."""
    query = """
        SELECT segment, segments.size, coalesce(sum(documents.size), 0)
        FROM segments LEFT JOIN documents USING (segment) GROUP BY segment ORDER BY segment
    """
    rows = database.rows(query)
    small = {segment for segment, size, _ in rows if size < _SEGMENT_PASSAGES / 2}
    chosen = {segment for segment, size, remaining in rows if size - remaining > waste * size}
    if len(small) > _MAX_SMALL_SEGMENTS:
        chosen |= small
    if not chosen:
        return
    query = "SELECT number, size FROM documents WHERE segment = ANY(%s) ORDER BY number"
    sizes = database.rows(query, list(chosen))
    for table in ("postings", "segments"):
        database.run(f"DELETE FROM {table} WHERE segment = ANY(%s)", list(chosen))
    update = f"UPDATE documents SET ({_LENGTH_COLUMNS}) = (%s, %s, %s, %s) WHERE number = %s"
    for numbers in batches(sizes):
        indexed = _write_segment(database, load(database, numbers))
        database.run_many(update, [(*columns, number) for number, columns in indexed.items()])


def batches(sizes: Sequence[tuple[int, ...]]) -> Iterator[list[int]]:
    """Group documents, given with their sizes, into segments."""
    numbers, total = [], 0
    for number, size in sizes:
        numbers.append(number)
        if (total := total + size) >= _SEGMENT_PASSAGES:
            yield numbers
            numbers, total = [], 0
    if numbers:
        yield numbers
