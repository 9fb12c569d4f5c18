"""Each document's statements, the suspect pairs among them, and the verdicts, kept between runs."""

import marshal
import os
import sqlite3
from collections.abc import Iterable, Mapping
from functools import lru_cache

import numpy as np

from truelore.conflicts import statements
from truelore.conflicts.candidates import Suspect
from truelore.conflicts.postings import Postings, hashes_of
from truelore.conflicts.statements import Statement
from truelore.core.errors import DocumentError
from truelore.documents.document import Document, read_bytes
from truelore.system import cache, sqlite_cache
from truelore.system.parallel import map_in_order

_SCHEMA = """
    CREATE TABLE documents (path BLOB PRIMARY KEY, version BLOB, digest TEXT, is_scanned,
                            problem TEXT, sizes BLOB, words BLOB, statements BLOB);
    CREATE TABLE pairs (first BLOB, second BLOB, both BLOB, judge TEXT, score REAL,
                        PRIMARY KEY (first, second, both));
    CREATE INDEX by_second ON pairs (second)
"""


def _digest(root: str, path: str) -> str:
    try:
        return cache.digest(read_bytes(root, path))
    except DocumentError:
        return ""


def _read(job: tuple[str, str]) -> tuple[str, bytes, bytes, bytes]:
    try:
        document = Document.load(*job)
    except DocumentError as error:
        return error.cause, b"", b"", marshal.dumps([])
    found = statements.of_document(document) if statements.is_current(document) else []
    hashes = list(map(hashes_of, found))
    sizes = np.array([len(each) for each in hashes], np.uint16)
    flat = np.array([word for each in hashes for word in each], np.uint32)
    return "", sizes.tobytes(), flat.tobytes(), marshal.dumps(list(map(tuple, found)))


def _key(suspect: Suspect) -> tuple[bytes, bytes, bytes]:
    first, second = suspect.first, suspect.second
    # Later versions of the format give equal values different bytes.
    both = marshal.dumps((tuple(first), tuple(second), *suspect[2:]), 2)
    return os.fsencode(first.file), os.fsencode(second.file), both


def _suspect(both: bytes) -> Suspect:
    first, second, *rest = marshal.loads(both)
    return Suspect(Statement(*first), Statement(*second), *rest)


class Index:
    def __init__(self, path: str) -> None:
        self._database = sqlite_cache.connect(path, _SCHEMA, cache.code_version())
        self.statements_of = lru_cache(maxsize=512)(self._statements_of)

    def update(self, root: str, versions: Mapping[str, str]) -> None:
        rows = self._database.execute("SELECT path, version, digest FROM documents")
        stored = {os.fsdecode(row[0]): (os.fsdecode(row[1]), row[2]) for row in rows}
        touched = (p for p, version in versions.items() if stored.get(p, ("",))[0] != version)
        digests = {path: _digest(root, path) for path in touched}
        # A commit or a sync gives a file a new version, and no new words.
        changed = [
            p for p, digest in digests.items() if not digest or stored.get(p, ("", ""))[1] != digest
        ]
        with self._writing() as database:
            renewed = [(os.fsencode(versions[path]), os.fsencode(path)) for path in digests]
            database.executemany("UPDATE documents SET version = ? WHERE path = ?", renewed)
            for path in map(os.fsencode, (*changed, *(stored.keys() - versions.keys()))):
                database.execute("DELETE FROM documents WHERE path = ?", (path,))
                database.execute("DELETE FROM pairs WHERE first = ?1 OR second = ?1", (path,))
            read = map_in_order(_read, [(root, path) for path in changed])
            for name, parts in zip(changed, read, strict=True):
                row = (
                    os.fsencode(name),
                    os.fsencode(versions[name]),
                    digests[name],
                    not parts[1],
                    *parts,
                )
                database.execute("INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)

    def touched(self, versions: Mapping[str, str]) -> list[str]:
        """Return the paths that `update` would read."""
        rows = self._database.execute("SELECT path, version FROM documents")
        stored = {os.fsdecode(path): os.fsdecode(version) for path, version in rows}
        return [path for path, version in versions.items() if stored.get(path) != version]

    def _writing(self) -> sqlite3.Connection:
        self._database.execute("BEGIN IMMEDIATE")
        return self._database

    def problems(self) -> dict[str, str]:
        rows = self._database.execute("SELECT path, problem FROM documents WHERE problem != ''")
        return {os.fsdecode(path): problem for path, problem in rows}

    def unscanned(self) -> list[str]:
        rows = self._database.execute(
            "SELECT path FROM documents WHERE NOT is_scanned ORDER BY path"
        )
        return [os.fsdecode(path) for (path,) in rows]

    def _statements_of(self, path: str) -> list[Statement]:
        query = "SELECT statements FROM documents WHERE path = ?"
        row = self._database.execute(query, (os.fsencode(path),)).fetchone()
        return [Statement(*each) for each in marshal.loads(row[0])] if row else []

    def postings(self) -> Postings:
        query = "SELECT path, sizes, words FROM documents WHERE length(sizes) ORDER BY path"
        return Postings(self.statements_of, self._database.execute(query).fetchall())

    def size(self) -> int:
        """Return how many statements there are."""
        return (
            int(self._database.execute("SELECT total(length(sizes)) FROM documents").fetchone()[0])
            // 2
        )

    def scanned(self, path: str, suspects: Iterable[Suspect]) -> None:
        with self._writing() as database:
            for each in suspects:
                key = _key(each)
                database.execute("INSERT OR IGNORE INTO pairs VALUES (?, ?, ?, '', 0)", key)
            database.execute(
                "UPDATE documents SET is_scanned = 1 WHERE path = ?", (os.fsencode(path),)
            )

    def unjudged(self, judge: str) -> list[Suspect]:
        rows = self._database.execute("SELECT both FROM pairs WHERE judge != ?", (judge,))
        return [_suspect(both) for (both,) in rows]

    def judged(self, judge: str, scores: Iterable[tuple[Suspect, float]]) -> None:
        sql = "UPDATE pairs SET judge = ?, score = ? WHERE first = ? AND second = ? AND both = ?"
        with self._writing() as database:
            database.executemany(sql, [(judge, score, *_key(each)) for each, score in scores])

    def confirmed(self) -> list[tuple[Suspect, float]]:
        rows = self._database.execute("SELECT both, score FROM pairs WHERE score > 0")
        return [(_suspect(both), score) for both, score in rows]

    def close(self) -> None:
        self._database.close()
