"""Find the nearest documents: pgvector makes a shortlist, which is ranked as in the SQLite store.

That ranks a document by the cosine of its mean plus that of its best passage. So what is indexed
is the sum of the two directions, by inner product, with a few passages to one section.
"""

import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from truelore.releases.postgres.access_filter import AccessFilter
from truelore.releases.postgres.connection import Connection
from truelore.search.store import Similarity
from truelore.search.vectors import VectorIndex, pack, unit_rows

_SECTION_PASSAGES = 4
_SHORTLIST_FACTOR = 2  # Documents on the shortlist for each that is asked for.
_SECTIONS_PER_DOCUMENT = 6  # Sections fetched for each document on the shortlist.
# Up to this many sections are compared one by one. That is exact, and quick enough.
MAX_EXACT_SECTIONS = 50_000
STEP_COST = 10  # The cost of one section from the HNSW graph, in such comparisons.
_BUILD_MEMORY = "1GB"
_HNSW = "m = 32, ef_construction = 200"  # With pgvector's defaults, recall is about 0.85.


def _literal(vector: NDArray[np.float32]) -> str:
    return str(np.round(vector.astype(np.float64), 4).tolist())


def _halfvec(vector: NDArray[np.float32]) -> bytes:
    """Return pgvector's binary form: the length, two spare bytes, and the values."""
    return struct.pack(">hh", len(vector), 0) + vector.astype(">f2").tobytes()


def _sections(matrix: bytes) -> Iterator[bytes]:
    rows = unit_rows(matrix)
    mean, passages = rows[0], rows[1:]
    for section in np.add.reduceat(passages, np.arange(0, len(passages), _SECTION_PASSAGES)):
        yield _halfvec(mean + section / max(np.linalg.norm(section), 1e-9))


def store(database: Connection, vectors: Mapping[int, Sequence[bytes]]) -> None:
    """Store each document's vectors, if it still lacks them and has that many passages."""
    query = """
        DELETE FROM unembedded WHERE (number, size) IN (SELECT * FROM unnest(%s::int[], %s::int[]))
        RETURNING number
    """
    waiting = database.column(query, list(vectors), list(map(len, vectors.values())))
    if matrices := {number: pack(vectors[number]) for number in waiting}:
        database.copy("matrices", matrices.items(), ("int4", "bytea"))
        sections = ((n, each) for n, matrix in matrices.items() for each in _sections(matrix))
        database.copy("sections", sections, ("int4", "bytea"))


def index_if_large(database: Connection) -> None:
    """Building the graph at once is far faster than row by row. Readers go on meanwhile."""
    query = "SELECT to_regclass('nearest') IS NULL AND (SELECT count(*) FROM sections) > %s"
    if database.value(query, MAX_EXACT_SECTIONS):
        database.configure({"maintenance_work_mem": _BUILD_MEMORY})
        database.run(
            f"CREATE INDEX nearest ON sections USING hnsw (vector halfvec_ip_ops) WITH ({_HNSW})"
        )


def nearest(
    database: Connection, access: AccessFilter, vector: bytes, limit: int, also: Iterable[int]
) -> dict[int, Similarity]:
    also, wanted = list(also), limit * _SHORTLIST_FACTOR
    if access.documents <= wanted:
        shortlist = access.numbers.tolist()
    else:
        literal = _literal(unit_rows(vector)[0])
        shortlist = _by_graph(database, access, literal, wanted)
        if len(shortlist) < limit:
            shortlist = _by_exact_scan(database, access, literal, wanted)
    query = "SELECT number, matrix FROM matrices WHERE number = ANY(%s) ORDER BY number"
    return VectorIndex(database.rows(query, [*shortlist, *also])).nearest(vector, limit, also, ())


def _by_graph(database: Connection, access: AccessFilter, vector: str, wanted: int) -> list[int]:
    """Return nothing if so little is visible that an exact scan is the cheaper way."""
    shown = int(np.ceil(access.sizes / _SECTION_PASSAGES).sum())
    rows = wanted * _SECTIONS_PER_DOCUMENT
    query = "SELECT reltuples FROM pg_class WHERE oid = to_regclass('nearest')"
    if shown <= MAX_EXACT_SECTIONS or not (total := database.value(query)):
        return []
    if rows * total / shown * STEP_COST > shown:
        return []
    settings = {
        "hnsw.iterative_scan": "relaxed_order",
        "hnsw.ef_search": str(min(rows, 1000)),
        "hnsw.max_scan_tuples": str(max(shown // 4, rows)),
        "hnsw.scan_mem_multiplier": "8",
        "enable_sort": "off",
    }
    database.configure(settings)
    query = """
        SELECT vector <#> %s::halfvec AS distance, number FROM sections
        WHERE get_bit(%b, least(number, %s)) > 0 ORDER BY distance LIMIT %s
    """
    found = sorted(database.rows(query, vector, access.bitmap, len(access.is_shown) - 1, rows))
    database.configure({"enable_sort": "on"})
    # With fewer, the walk was cut short among hidden documents.
    return list(dict.fromkeys(row[1] for row in found))[:wanted] if len(found) == rows else []


def _by_exact_scan(
    database: Connection, access: AccessFilter, vector: str, wanted: int
) -> list[int]:
    query = """
        SELECT number FROM sections WHERE number = ANY(%s::int[])
        GROUP BY number ORDER BY min(vector <#> %s::halfvec) LIMIT %s
    """
    return database.column(query, access.array_literal, vector, wanted)
