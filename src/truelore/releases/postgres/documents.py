"""Write versions with their passages, terms and vectors. Call these within a transaction.

Documents that are stored together share a segment of the keyword index. A removed document stays
in its segment, where no release shows it, until that is built again from the others.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence

from truelore.models.embedding import DIMENSIONS
from truelore.releases import stored_claims
from truelore.releases.postgres import postings, vector_search
from truelore.releases.postgres.connection import Connection
from truelore.releases.postgres.reader import PASSAGE_COLUMNS, passage_from
from truelore.releases.store import Content, Version
from truelore.search.sqlite_tables import ENTRY_COLUMNS, decoded, encoded, entry_from
from truelore.search.store import Entry, Passage

_SEGMENT = 10_000  # Passages. Smaller segments are joined up to this size,
_SMALL_SEGMENTS = 16  # once there are this many.
_WASTE = 0.25  # A segment with this share of removed passages is built again.
_TABLES = ("documents", "versions", "texts", "passages", "unembedded", "matrices", "sections")
_LENGTH_COLUMNS = "segment, words, passage_words, lengths"

Parsed = Mapping[int, tuple[Entry, Sequence[Passage]]]


def insert(database: Connection, contents: Mapping[int, Content]) -> None:
    if not contents:
        return
    parsed = {n: (each.entry, each.passages) for n, each in contents.items() if each.passages}
    indexed = _index(database, parsed)
    database.copy(
        f"documents (number, size, {_LENGTH_COLUMNS}, {ENTRY_COLUMNS})",
        (
            (n, len(passages), *indexed.get(n, (None,) * 4), *_entry_row(entry))
            for n, (_, _, entry, passages, _) in contents.items()
        ),
    )
    database.copy(
        "versions", ((n, encoded(c.version.name), *c.version[5:]) for n, c in contents.items())
    )
    database.copy("texts", ((n, content.text) for n, content in contents.items()))
    database.copy(
        "passages",
        (
            (n, place, *passage[:-1], stored_claims.encode(passage.claims))
            for n, (_, passages) in parsed.items()
            for place, passage in enumerate(passages)
        ),
    )
    database.copy("unembedded", ((n, len(passages)) for n, (_, passages) in parsed.items()))
    vector_search.store(database, {n: each.vectors for n, each in contents.items() if each.vectors})


def _entry_row(entry: Entry) -> tuple[object, ...]:
    return entry.source, encoded(entry.path), encoded(entry.version), *entry[3:]


def _index(database: Connection, parsed: Parsed) -> dict[int, tuple[int, int, int, bytes]]:
    """Write a segment, and return the length columns of each of its documents."""
    if not parsed:
        return {}
    places, lengths = postings.invert(parsed)
    size = sum(len(passages) for _, passages in parsed.values())
    segment = database.value("INSERT INTO segments (size) VALUES (%s) RETURNING segment", size)
    rows = ((term, segment, at.tobytes()) for term, at in places.items())
    database.copy("postings", rows, ("bytea", "int4", "bytea"))
    return {
        number: (segment, whole, int(parts.sum()), parts.tobytes())
        for number, (whole, parts) in lengths.items()
    }


def delete(database: Connection, numbers: Collection[int]) -> None:
    for table in _TABLES if numbers else ():
        database.run(f"DELETE FROM {table} WHERE number = ANY(%s)", list(numbers))


def parsed(database: Connection, numbers: list[int]) -> Parsed:
    query = f"SELECT number, {ENTRY_COLUMNS} FROM documents WHERE number = ANY(%s)"
    entries = {row[0]: entry_from(row[1:]) for row in database.rows(query, numbers)}
    passages: dict[int, list[Passage]] = {number: [] for number in entries}
    query = f"SELECT number, {PASSAGE_COLUMNS} FROM passages WHERE number = ANY(%s) ORDER BY place"
    for row in database.rows(query, list(entries)):
        passages[row[0]].append(passage_from(row[1:]))
    return {number: (entry, passages[number]) for number, entry in entries.items()}


def versions(database: Connection, only: int | None = None) -> dict[int, Version]:
    query = f"SELECT {', '.join(Version._fields)} FROM versions JOIN documents USING (number)"
    where = ("WHERE number = %s", only) if only else ("ORDER BY number",)
    return {
        row[0]: Version(row[0], row[1], decoded(row[2]), decoded(row[3]), *row[4:])
        for row in database.rows(f"{query} {where[0]}", *where[1:])
    }


def vectors(database: Connection, number: int) -> list[bytes]:
    matrix = database.value("SELECT matrix FROM matrices WHERE number = %s", number) or b""
    return [matrix[at : at + DIMENSIONS] for at in range(DIMENSIONS, len(matrix), DIMENSIONS)]


def compact(database: Connection, waste: float = _WASTE) -> None:
    """Build wasteful segments again, and join small ones. Below 0, `waste` selects them all."""
    query = """
        SELECT segment, segments.size, coalesce(sum(documents.size), 0)
        FROM segments LEFT JOIN documents USING (segment) GROUP BY segment ORDER BY segment
    """
    rows = database.rows(query)
    small = {segment for segment, size, _ in rows if size < _SEGMENT / 2}
    chosen = {segment for segment, size, kept in rows if size - kept > waste * size}
    if not (chosen := chosen | (small if len(small) > _SMALL_SEGMENTS else set())):
        return
    query = "SELECT number, size FROM documents WHERE segment = ANY(%s) ORDER BY number"
    sizes = database.rows(query, list(chosen))
    for table in ("postings", "segments"):
        database.run(f"DELETE FROM {table} WHERE segment = ANY(%s)", list(chosen))
    update = f"UPDATE documents SET ({_LENGTH_COLUMNS}) = (%s, %s, %s, %s) WHERE number = %s"
    for numbers in batches(sizes):
        indexed = _index(database, parsed(database, numbers))
        database.run_many(update, [(*columns, number) for number, columns in indexed.items()])


def batches(sizes: Sequence[tuple[int, ...]]) -> Iterator[list[int]]:
    """Group documents, given with their sizes, into segments."""
    numbers, total = [], 0
    for number, size in sizes:
        numbers.append(number)
        if (total := total + size) >= _SEGMENT:
            yield numbers
            numbers, total = [], 0
    if numbers:
        yield numbers
