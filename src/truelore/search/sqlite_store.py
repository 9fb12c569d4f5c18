"""The embedded store: one SQLite file, with FTS5 for keywords and exact search over vectors."""

import marshal
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from truelore.core import cache
from truelore.core.findings import Claim
from truelore.search.store import Entry, Key, Passage, Similarity, Unembedded, View
from truelore.search.terms import Query, indexable

if TYPE_CHECKING:
    from truelore.search.vectors import Matrix

_TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
_TERM_COLUMNS = f"head, prose, code, content='', tokenize=\"{_TOKENIZER}\""
# A document's number is never used again, so whatever is keyed by it cannot go stale.
_SCHEMA = f"""
CREATE TABLE documents (
    number INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT, path BLOB, version BLOB, access TEXT,
    title TEXT, description TEXT, genre TEXT, verified REAL, problem TEXT, size INTEGER
);
CREATE UNIQUE INDEX by_path ON documents (source, path, version);
CREATE INDEX unreadable ON documents (path) WHERE problem != '';
CREATE TABLE passages (
    key INTEGER PRIMARY KEY, id TEXT, line INTEGER, end_line INTEGER, heading TEXT, text TEXT,
    context TEXT, prose TEXT, code TEXT, claims BLOB
);
CREATE TABLE vectors (document INTEGER PRIMARY KEY, matrix BLOB);
CREATE TABLE unembedded (document INTEGER PRIMARY KEY, size INTEGER);
CREATE VIRTUAL TABLE document_terms USING fts5({_TERM_COLUMNS});
CREATE VIRTUAL TABLE passage_terms USING fts5({_TERM_COLUMNS})
"""
_PLACE_BITS = 24
_COLUMN_WEIGHTS = "3.0, 1.0, 0.5"
_NEIGHBOUR_WEIGHT = 0.2
_PASSAGE_COLUMNS = "id, line, end_line, heading, text, context, prose, code"
_ENTRY_COLUMNS = ", ".join(Entry._fields)


class SqliteStore:
    def __init__(self, path: str) -> None:
        self._database = cache.connect(path, _SCHEMA, cache.code_version())
        self._matrix: Matrix | None = None

    def versions(self, source: str) -> dict[str, str]:
        rows = self._database.execute(
            "SELECT path, version FROM documents WHERE source = ?", (source,)
        )
        return {_decoded(path): _decoded(version) for path, version in rows}

    def update(
        self,
        source: str,
        changed: Iterable[tuple[Entry, Sequence[Passage]]],
        removed: Iterable[str],
    ) -> None:
        self._matrix = None
        with self._database as database:
            database.execute("BEGIN IMMEDIATE")
            for table in ("document_terms", "passage_terms"):  # Fewer, larger flushes.
                database.execute(
                    f"INSERT INTO {table} ({table}, rank) VALUES ('hashsize', 16777216)"
                )
            for path in removed:
                self._remove(source, path)
            for entry, passages in changed:
                if not self._restamp(entry, passages):
                    self._remove(source, entry.path)
                    self._insert(entry, passages)

    def _stored(self, source: str, path: str) -> tuple[int, Entry, list[Passage]] | None:
        query = f"SELECT number, {_ENTRY_COLUMNS} FROM documents WHERE source = ? AND path = ?"
        row = self._database.execute(query, (source, _encoded(path))).fetchone()
        return (row[0], _entry(row[1:]), self._passages(row[0])) if row else None

    def _passages(self, number: int) -> list[Passage]:
        query = f"SELECT {_PASSAGE_COLUMNS}, claims FROM passages WHERE key BETWEEN ? AND ?"
        return list(map(_passage, self._database.execute(query, _keys(number))))

    def _restamp(self, entry: Entry, passages: Sequence[Passage]) -> bool:
        """Record the new version of a file that was only touched, and keep its vectors."""
        stored = self._stored(entry.source, entry.path)
        if not stored or (stored[1]._replace(version=entry.version), stored[2]) != (
            entry,
            passages,
        ):
            return False
        self._database.execute(
            "UPDATE documents SET version = ? WHERE number = ?",
            (_encoded(entry.version), stored[0]),
        )
        return True

    def _insert(self, entry: Entry, passages: Sequence[Passage]) -> None:
        database = self._database
        values = (
            entry.source,
            _encoded(entry.path),
            _encoded(entry.version),
            *entry[3:],
            len(passages),
        )
        insert = (
            f"INSERT INTO documents ({_ENTRY_COLUMNS}, size) "
            f"VALUES ({', '.join('?' * len(values))})"
        )
        number = database.execute(insert, values).lastrowid or 0
        if not passages:
            return
        first = number << _PLACE_BITS
        rows = [
            (first + n, *p[:-1], marshal.dumps(list(map(tuple, p.claims))))
            for n, p in enumerate(passages)
        ]
        database.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        database.execute("INSERT INTO unembedded VALUES (?, ?)", (number, len(passages)))
        self._write_terms(None, number, entry, passages)

    def _remove(self, source: str, path: str) -> None:
        if stored := self._stored(source, path):
            number, _, passages = stored
            if passages:
                self._write_terms("delete", *stored)
            self._database.execute("DELETE FROM passages WHERE key BETWEEN ? AND ?", _keys(number))
            self._database.execute("DELETE FROM documents WHERE number = ?", (number,))
            for table in ("vectors", "unembedded"):
                self._database.execute(f"DELETE FROM {table} WHERE document = ?", (number,))

    def _write_terms(
        self, command: str | None, number: int, entry: Entry, passages: Sequence[Passage]
    ) -> None:
        """Add or delete index entries. The index keeps no text, so deleting needs it again."""
        name = _encoded(os.path.splitext(entry.path)[0]).decode(errors="replace").rpartition("/")[2]
        rows = [(indexable(p.context), indexable(p.prose), indexable(p.code)) for p in passages]
        headings = dict.fromkeys(p.heading for p in passages if p.heading != entry.title)
        prose = [
            indexable(" ".join((name, entry.description, *headings))),
            *(row[1] for row in rows),
        ]
        whole = indexable(entry.title), " ".join(prose), " ".join(row[2] for row in rows)
        insert = "INSERT INTO {0} ({0}, rowid, head, prose, code) VALUES (?, ?, ?, ?, ?)"
        self._database.execute(insert.format("document_terms"), (command, number, *whole))
        keyed = [(command, (number << _PLACE_BITS) + n, *row) for n, row in enumerate(rows)]
        self._database.executemany(insert.format("passage_terms"), keyed)

    def problems(self) -> dict[str, str]:
        rows = self._database.execute("SELECT path, problem FROM documents WHERE problem != ''")
        return {_decoded(path): problem for path, problem in rows}

    def is_empty(self, view: View) -> bool:
        condition, values = _visible(view)
        query = f"SELECT 1 FROM documents WHERE size > 0 AND {condition} LIMIT 1"
        return self._database.execute(query, values).fetchone() is None

    def match_documents(self, query: Query, view: View, limit: int) -> dict[int, float]:
        condition, values = _visible(view)
        visible = (
            f"EXISTS (SELECT 1 FROM documents WHERE number = document_terms.rowid AND {condition})"
        )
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
            f"SELECT rowid, -bm25({table}, {_COLUMN_WEIGHTS}) FROM {table} "
            f"WHERE {table} MATCH ? AND {condition}"
        )
        scores: dict[int, float] = {}
        for phrases, weight in ((query.terms, 1.0), (query.neighbours, _NEIGHBOUR_WEIGHT)):
            expression = " OR ".join('"' + phrase.replace('"', "") + '"' for phrase in phrases)
            for key, score in (
                self._database.execute(select, (expression, *values)) if phrases else ()
            ):
                scores[key] = scores.get(key, 0.0) + weight * score
        return scores

    def nearest(
        self, vector: bytes, view: View, limit: int, also: Iterable[int]
    ) -> dict[int, Similarity]:
        from truelore.search.vectors import Matrix

        self._matrix = self._matrix or Matrix(self._database.execute("SELECT * FROM vectors"))
        condition, values = _visible(view)
        hidden = self._database.execute(
            f"SELECT number FROM documents WHERE NOT ({condition})", values
        )
        return self._matrix.nearest(vector, limit, also, [number for (number,) in hidden])

    def fetch(self, key: Key) -> tuple[Entry, Passage] | None:
        query = (
            f"SELECT {_ENTRY_COLUMNS}, {_PASSAGE_COLUMNS}, claims "
            f"FROM documents, passages WHERE number = ? AND key = ?"
        )
        row = self._database.execute(query, (key[0], (key[0] << _PLACE_BITS) + key[1])).fetchone()
        split = len(Entry._fields)
        return (_entry(row[:split]), _passage(row[split:])) if row else None

    def with_claims(self, source: str) -> Iterator[tuple[Entry, Passage]]:
        for path in self.versions(source):
            if stored := self._stored(source, path):
                yield from ((stored[1], passage) for passage in stored[2] if passage.claims)

    def coverage(self) -> tuple[int, int]:
        query = "SELECT (SELECT total(size) FROM documents), (SELECT total(size) FROM unembedded)"
        total, waiting = map(int, self._database.execute(query).fetchone())
        return total - waiting, total

    def unembedded(self, limit: int, newest_first: bool) -> list[Unembedded]:
        query = f"SELECT document FROM unembedded ORDER BY document {'DESC' * newest_first} LIMIT ?"
        numbers = [number for (number,) in self._database.execute(query, (limit,))]
        return [Unembedded(n, [passage.gist for passage in self._passages(n)]) for n in numbers]

    def add_vectors(self, document: int, vectors: Sequence[bytes]) -> None:
        from truelore.search.vectors import pack

        self._matrix = None
        with self._database as database:
            database.execute("BEGIN IMMEDIATE")
            if database.execute("DELETE FROM unembedded WHERE document = ?", (document,)).rowcount:
                database.execute("INSERT INTO vectors VALUES (?, ?)", (document, pack(vectors)))

    def close(self) -> None:
        self._database.close()


def _encoded(path: str) -> bytes:
    return path.encode("utf-8", "surrogateescape")  # A file name need not be valid text.


def _decoded(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def _keys(number: int) -> tuple[int, int]:
    return number << _PLACE_BITS, ((number + 1) << _PLACE_BITS) - 1


def _entry(row: Sequence[Any]) -> Entry:
    return Entry(row[0], _decoded(row[1]), _decoded(row[2]), *row[3:])


def _passage(row: Sequence[Any]) -> Passage:
    return Passage._make([*row[:-1], list(map(Claim._make, marshal.loads(row[-1])))])


def _visible(view: View) -> tuple[str, list[Any]]:
    condition = f"access IN ({', '.join('?' * len(view.access))})"
    if not view.folder:
        return condition, list(view.access)
    bounds = [_encoded(view.folder + "/"), _encoded(view.folder + "0")]
    return f"{condition} AND path >= ? AND path < ?", [*view.access, *bounds]
