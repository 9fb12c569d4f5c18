"""Documents, passages, terms and vectors in SQLite: what the index and the releases share."""

import os
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from math import log
from typing import TYPE_CHECKING, Any, NamedTuple

from truelore.core.findings import Claim
from truelore.search.store import Entry, Frequencies, Key, Passage, Similarity, Unembedded, View
from truelore.search.tokenize import NEIGHBOUR_WEIGHT, Query, indexable

if TYPE_CHECKING:
    from truelore.search.vectors import Matrix

_TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
TERM_COLUMNS = f"head, prose, code, content='', tokenize=\"{_TOKENIZER}\""
# A document's number is never used again, so whatever is keyed by it cannot go stale.
SCHEMA = f"""
CREATE TABLE documents (
    number INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT, path BLOB, version BLOB, access TEXT,
    title TEXT, description TEXT, genre TEXT, verified REAL, problem TEXT, size INTEGER
);
CREATE TABLE passages (
    key INTEGER PRIMARY KEY, id TEXT, line INTEGER, end_line INTEGER, heading TEXT, text TEXT,
    context TEXT, prose TEXT, code TEXT, claims BLOB
);
CREATE TABLE vectors (document INTEGER PRIMARY KEY, matrix BLOB);
CREATE TABLE unembedded (document INTEGER PRIMARY KEY, size INTEGER);
CREATE VIRTUAL TABLE document_terms USING fts5({TERM_COLUMNS});
CREATE VIRTUAL TABLE passage_terms USING fts5({TERM_COLUMNS})
"""
_PLACE_BITS = 24
_COUNTS_KEPT = 10_000
COLUMN_WEIGHTS = (3.0, 1.0, 0.5)
_LISTED = "SELECT value FROM json_each(?)"
_PASSAGE_COLUMNS = "id, line, end_line, heading, text, context, prose, code"
ENTRY_COLUMNS = ", ".join(Entry._fields)
TERM_TABLES = ("document_terms", "passage_terms")


class _Sight(NamedTuple):
    """What one view leaves of the tables."""

    hidden: str  # The numbers of the other documents, as JSON.
    documents: int
    passages: int


class Tables(ABC):
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._matrix: Matrix | None = None
        self._sights: dict[tuple[Any, ...], _Sight] = {}
        self._sizes: dict[str, int] = {}
        self._counts: dict[tuple[str, str, str], int] = {}  # By table, phrase and what is hidden.
        self._state: object = None

    @abstractmethod
    def _encode_claims(self, claims: Sequence[Claim]) -> str | bytes: ...

    @abstractmethod
    def _decode_claims(self, stored: Any) -> list[Claim]: ...

    def _passage(self, row: Sequence[Any]) -> Passage:
        return Passage._make([*row[:-1], self._decode_claims(row[-1])])

    def _forget_outdated(self) -> None:
        state = (
            self._database.execute("PRAGMA data_version").fetchone(),
            self._database.total_changes,
        )
        if state != self._state:
            self._state, self._matrix = state, None
            self._sights, self._sizes, self._counts = {}, {}, {}

    def _visible(self, view: View) -> tuple[str, list[Any]]:
        condition = f"access IN ({', '.join('?' * len(view.access))})"
        if not view.folder:
            return condition, list(view.access)
        bounds = [encoded(view.folder + "/"), encoded(view.folder + "0")]
        return f"{condition} AND path >= ? AND path < ?", [*view.access, *bounds]

    def _sight(self, view: View) -> _Sight:
        self._forget_outdated()
        condition, values = self._visible(view)
        if (key := (condition, *values)) not in self._sights:
            query = f"""
                SELECT (SELECT json_group_array(number) FROM documents
                        WHERE size AND NOT ({condition})), count(*), total(size)
                FROM documents WHERE size AND {condition}
            """
            hidden, *counts = self._database.execute(query, values * 2).fetchone()
            self._sights[key] = _Sight(hidden, *map(int, counts))
        return self._sights[key]

    def is_empty(self, view: View) -> bool:
        condition, values = self._visible(view)
        query = f"SELECT 1 FROM documents WHERE size AND {condition} LIMIT 1"
        return self._database.execute(query, values).fetchone() is None

    def frequencies(self, phrases: Sequence[str], view: View, by_passage: bool) -> Frequencies:
        sight, table = self._sight(view), TERM_TABLES[by_passage]
        shown = f"FILTER (WHERE rowid >> {_PLACE_BITS * by_passage} NOT IN ({_LISTED}))"
        shown = "" if sight.hidden == "[]" else shown
        query = f"SELECT count(*), count(*) {shown} FROM {table} WHERE {table} MATCH ?2"
        if len(self._counts) > _COUNTS_KEPT:
            self._counts = {}
        for phrase in phrases:
            if (table, phrase, sight.hidden) not in self._counts:
                both = self._database.execute(query, (sight.hidden, _quoted(phrase))).fetchone()
                self._counts[table, phrase, "[]"], self._counts[table, phrase, sight.hidden] = both
        counts = {phrase: self._counts[table, phrase, sight.hidden] for phrase in phrases}
        return Frequencies(sight.passages if by_passage else sight.documents, counts)

    def match_documents(self, query: Query, view: View, limit: int) -> dict[int, float]:
        if query.rarity is None:
            condition, values = self._visible(view)
            same = "number = document_terms.rowid"
            visible = f"EXISTS (SELECT 1 FROM documents WHERE {same} AND {condition})"
        else:
            visible, values = f"+rowid NOT IN ({_LISTED})", [self._sight(view).hidden]
        scores = self._scores("document_terms", query, visible, values)
        return dict(sorted(scores.items(), key=lambda item: -item[1])[:limit])

    def match_passages(self, query: Query, documents: Iterable[int]) -> dict[Key, float]:
        among = f"rowid >> {_PLACE_BITS} IN ({', '.join(map(str, documents))})"
        scores = self._scores("passage_terms", query, among, [])
        return {divmod(key, 1 << _PLACE_BITS): score for key, score in scores.items()}

    def _scores(
        self, table: str, query: Query, condition: str, values: list[Any]
    ) -> dict[int, float]:
        select = (
            f"SELECT rowid, -bm25({table}, {', '.join(map(str, COLUMN_WEIGHTS))}) FROM {table} "
            f"WHERE {table} MATCH ? AND {condition}"
        )
        scores: dict[int, float] = {}
        for phrases, weight in ((query.terms, 1.0), (query.neighbours, NEIGHBOUR_WEIGHT)):
            if query.rarity is None:
                searches = [(" OR ".join(map(_quoted, phrases)), weight)] * bool(phrases)
            else:
                searches = [
                    (_quoted(phrase), weight * rarity / self._own_rarity(table, phrase))
                    for phrase in phrases
                    if (rarity := query.rarity.get(phrase))
                ]
            for expression, factor in searches:
                for key, score in self._database.execute(select, (expression, *values)):
                    scores[key] = scores.get(key, 0.0) + factor * score
        return scores

    def _own_rarity(self, table: str, phrase: str) -> float:
        """Return the IDF that FTS5 puts into its score, so that it can be taken out again."""
        self._forget_outdated()
        if not self._sizes:
            sizes = self._database.execute("SELECT total(size > 0), total(size) FROM documents")
            self._sizes = dict(zip(TERM_TABLES, sizes.fetchone(), strict=True))
        if (count := self._counts.get((table, phrase, "[]"))) is None:
            query = f"SELECT count(*) FROM {table} WHERE {table} MATCH ?"
            (count,) = self._database.execute(query, (_quoted(phrase),)).fetchone()
        rarity = log((max(self._sizes[table] - count, 0) + 0.5) / (count + 0.5))
        return rarity if rarity > 0 else 1e-6

    def nearest(
        self, vector: bytes, view: View, limit: int, also: Iterable[int]
    ) -> dict[int, Similarity]:
        from truelore.search.vectors import Matrix

        hidden = map(int, filter(None, self._sight(view).hidden.strip("[]").split(",")))
        self._matrix = self._matrix or Matrix(self._database.execute("SELECT * FROM vectors"))
        return self._matrix.nearest(vector, limit, also, hidden)

    def fetch(self, key: Key) -> tuple[Entry, Passage] | None:
        query = (
            f"SELECT {ENTRY_COLUMNS}, {_PASSAGE_COLUMNS}, claims "
            f"FROM documents, passages WHERE number = ? AND key = ?"
        )
        row = self._database.execute(query, (key[0], (key[0] << _PLACE_BITS) + key[1])).fetchone()
        split = len(Entry._fields)
        return (entry_from(row[:split]), self._passage(row[split:])) if row else None

    def coverage(self) -> tuple[int, int]:
        query = "SELECT (SELECT total(size) FROM documents), (SELECT total(size) FROM unembedded)"
        total, waiting = map(int, self._database.execute(query).fetchone())
        return total - waiting, total

    def unembedded(self, limit: int, newest_first: bool) -> list[Unembedded]:
        query = f"SELECT document FROM unembedded ORDER BY document {'DESC' * newest_first} LIMIT ?"
        numbers = [number for (number,) in self._database.execute(query, (limit,))]
        return [Unembedded(n, [passage.gist for passage in self._passages(n)]) for n in numbers]

    def add_vectors(self, document: int, vectors: Sequence[bytes]) -> None:
        with self._database as database:
            database.execute("BEGIN IMMEDIATE")
            self._store_vectors(document, vectors)

    def _store_vectors(self, document: int, vectors: Sequence[bytes]) -> None:
        from truelore.search.vectors import pack

        done = "DELETE FROM unembedded WHERE document = ? AND size = ?"
        if self._database.execute(done, (document, len(vectors))).rowcount:
            self._database.execute("INSERT INTO vectors VALUES (?, ?)", (document, pack(vectors)))

    def _passages(self, number: int) -> list[Passage]:
        query = f"SELECT {_PASSAGE_COLUMNS}, claims FROM passages WHERE key BETWEEN ? AND ?"
        return list(map(self._passage, self._database.execute(query, _keys(number))))

    def _insert(self, entry: Entry, passages: Sequence[Passage], number: int | None = None) -> int:
        database = self._database
        values = (number, entry.source, encoded(entry.path), encoded(entry.version), *entry[3:])
        insert = (
            f"INSERT INTO documents (number, {ENTRY_COLUMNS}, size) VALUES ({'?, ' * len(values)}?)"
        )
        number = database.execute(insert, (*values, len(passages))).lastrowid or 0
        if passages:
            first = number << _PLACE_BITS
            rows = [
                (first + n, *passage[:-1], self._encode_claims(passage.claims))
                for n, passage in enumerate(passages)
            ]
            database.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
            database.execute("INSERT INTO unembedded VALUES (?, ?)", (number, len(passages)))
            self._write_terms(None, number, entry, passages)
        return number

    def _delete(self, number: int, entry: Entry, passages: Sequence[Passage]) -> None:
        if passages:
            self._write_terms("delete", number, entry, passages)
        self._database.execute("DELETE FROM passages WHERE key BETWEEN ? AND ?", _keys(number))
        self._database.execute("DELETE FROM documents WHERE number = ?", (number,))
        for table in ("vectors", "unembedded"):
            self._database.execute(f"DELETE FROM {table} WHERE document = ?", (number,))

    def _write_terms(
        self, command: str | None, number: int, entry: Entry, passages: Sequence[Passage]
    ) -> None:
        """Add or delete index entries. The index keeps no text, so deleting needs it again."""
        rows = [(indexable(p.context), indexable(p.prose), indexable(p.code)) for p in passages]
        prose = [indexable(about(entry, passages)), *(row[1] for row in rows)]
        whole = indexable(entry.title), " ".join(prose), " ".join(row[2] for row in rows)
        insert = "INSERT INTO {0} ({0}, rowid, head, prose, code) VALUES (?, ?, ?, ?, ?)"
        self._database.execute(insert.format("document_terms"), (command, number, *whole))
        keyed = [(command, (number << _PLACE_BITS) + n, *row) for n, row in enumerate(rows)]
        self._database.executemany(insert.format("passage_terms"), keyed)

    def close(self) -> None:
        self._database.close()


def about(entry: Entry, passages: Sequence[Passage]) -> str:
    """Return what finds a document besides its title and its passages."""
    name = encoded(os.path.splitext(entry.path)[0]).decode(errors="replace").rpartition("/")[2]
    headings = dict.fromkeys(p.heading for p in passages if p.heading != entry.title)
    return " ".join((name, entry.description, *headings))


def _quoted(phrase: str) -> str:
    return '"' + phrase.replace('"', "") + '"'


def encoded(path: str) -> bytes:
    return path.encode("utf-8", "surrogateescape")  # A file name need not be valid text.


def decoded(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def _keys(number: int) -> tuple[int, int]:
    return number << _PLACE_BITS, ((number + 1) << _PLACE_BITS) - 1


def entry_from(row: Sequence[Any]) -> Entry:
    return Entry(row[0], decoded(row[1]), decoded(row[2]), *row[3:])
