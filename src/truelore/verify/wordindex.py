"""Which code files hold which words. Kept by content, so only new files are ever read."""

import os
import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import suppress

from truelore.core import cache
from truelore.verify.filetypes import SOURCE, extension, is_code
from truelore.verify.tree import Contents

_SCHEMA = """
CREATE TABLE versions (id INTEGER PRIMARY KEY, version BLOB UNIQUE);
CREATE VIRTUAL TABLE words USING fts5(
    text, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '_'"
);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, row)
"""
_WORD_BYTES = bytes(
    byte if byte < 128 and (chr(byte).isalnum() or byte == ord("_")) else 32 for byte in range(256)
)
# Past this size, a file that is not source code is data.
MAX_DATA_BYTES = 512 * 1024


def words_in(data: bytes) -> list[bytes]:
    return data.translate(_WORD_BYTES).split()


def is_searchable(path: str, data: bytes) -> bool:
    return (len(data) <= MAX_DATA_BYTES or extension(path) in SOURCE) and b"\0" not in data[:1024]


class WordIndex:
    """Blind to letter case: it finds candidates, and callers read them."""

    def __init__(self, contents: Contents, versions: Mapping[str, str]) -> None:
        path = os.path.join(contents.project.cache_folder, "words.db")
        self._database = cache.connect(path, _SCHEMA, cache.code_version())
        self._contents = contents
        # One read transaction, so that another process's clean-up cannot renumber files under us.
        self._database.execute("BEGIN")
        known = self._known()
        new = [p for p, version in versions.items() if version not in known and is_code(p)]
        if new:
            self._database.execute("COMMIT")
            known = self._add(versions)
            self._database.execute("BEGIN")
        self._paths = {known[version]: p for p, version in versions.items() if version in known}

    def _known(self) -> dict[str, int]:
        rows = self._database.execute("SELECT version, id FROM versions")
        return {version.decode("utf-8", "surrogateescape"): number for version, number in rows}

    def _add(self, versions: Mapping[str, str]) -> dict[str, int]:
        code = {version: path for path, version in versions.items() if is_code(path)}
        with self._database as database:
            database.execute("BEGIN IMMEDIATE")
            known = self._known()
            if len(known) > 3 * len(code) + 1000:  # Mostly versions that are long gone.
                database.execute("DELETE FROM versions")
                database.execute("INSERT INTO words (words) VALUES ('delete-all')")
                known = {}
            first = max(known.values(), default=0) + 1
            new = {v: n for n, v in enumerate((v for v in code if v not in known), first)}
            database.execute("INSERT INTO words (words, rank) VALUES ('hashsize', 33554432)")
            database.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", self._rows(new, code))
            rows = [(n, v.encode("utf-8", "surrogateescape")) for v, n in new.items()]
            database.executemany("INSERT INTO versions VALUES (?, ?)", rows)
        return known | new

    def _rows(self, new: dict[str, int], paths: dict[str, str]) -> Iterator[tuple[int, bytes]]:
        for version, number in new.items():
            data = self._contents.read_once(paths[version], version)
            if is_searchable(paths[version], data):
                yield number, b" ".join(set(words_in(data)))

    def files_with(self, *words: str) -> list[str]:
        tokens = [token for word in words for token in re.findall(r"\w+", word, re.ASCII)]
        if not tokens:
            return []
        query = " ".join(f'"{token}"' for token in tokens)
        rows = self._database.execute("SELECT rowid FROM words WHERE words MATCH ?", (query,))
        return [self._paths[number] for (number,) in rows if number in self._paths]

    def starting_with(self, prefix: str) -> list[str]:
        """Return the words, in lower case, that start with `prefix`."""
        query = "SELECT term FROM vocabulary WHERE term >= ? AND term < ?"
        return [row[0] for row in self._database.execute(query, (prefix, prefix + "\x7f"))]

    def close(self) -> None:
        with suppress(sqlite3.Error):
            self._database.close()
