"""Which code files contain which words. It is keyed by content, so only new files are read."""

import os
import re
import sqlite3
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from contextlib import suppress

from truelore.core.patterns import lazy
from truelore.project.project import Project
from truelore.system import cache, sqlite_cache
from truelore.verify.code.filetypes import is_code, is_searchable, is_source, is_test, words_in
from truelore.verify.code.tree import FileReader

_SCHEMA = """
CREATE TABLE versions (id INTEGER PRIMARY KEY, version BLOB UNIQUE);
CREATE VIRTUAL TABLE words USING fts5(
    text, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '_'"
);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, row)
"""
_CONSTANT_MARK = "0_0_"  # No name begins with a digit.
_CONSTANT = lazy(rb" ([A-Z][A-Z\d]*_[A-Z\d_]+\b|(?:[Dd]efault|[Mm]ax|[Mm]in)[A-Z]\w+)")


def _constants(words: bytes) -> Iterator[bytes]:
    for name in _CONSTANT.findall(b" " + words):
        snake = name if name.isupper() else re.sub(rb"(?<=[a-z])(?=[A-Z])", b"_", name)
        yield _CONSTANT_MARK.encode() + snake


def location(project: Project) -> str:
    return os.path.join(project.cache_folder, "words.db")


def _starting_with(ordered: list[str], prefix: str) -> list[str]:
    return ordered[bisect_left(ordered, prefix) : bisect_left(ordered, prefix + "\x7f")]


class WordIndex:
    """It ignores letter case, so it finds only candidates, which callers then read."""

    def __init__(self, contents: FileReader, versions: Mapping[str, str]) -> None:
        self._database = sqlite_cache.connect(
            location(contents.project), _SCHEMA, cache.code_version()
        )
        self._contents = contents
        self._by_prefix: dict[str, tuple[list[str], list[str]]] = {}
        # One read transaction, so that another process's clean-up cannot renumber files under us.
        self._database.execute("BEGIN")
        known = self._known()
        new = [p for p, version in versions.items() if version not in known and is_code(p)]
        if new:
            self._database.execute("COMMIT")
            known = self._add(versions)
            self._database.execute("BEGIN")
        code = ((path, version) for path, version in versions.items() if version in known)
        self._paths = {known[version]: path for path, version in code if is_code(path)}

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
            texts = self._rows(new, code)
            database.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", texts)
            rows = [(n, v.encode("utf-8", "surrogateescape")) for v, n in new.items()]
            database.executemany("INSERT INTO versions VALUES (?, ?)", rows)
        return known | new

    def _rows(self, new: dict[str, int], paths: dict[str, str]) -> Iterator[tuple[int, bytes]]:
        for version, number in new.items():
            data = self._contents.read_once(paths[version], version)
            if is_searchable(paths[version], data):
                words = b" ".join(set(words_in(data)))
                is_product = is_source(paths[version]) and not is_test(paths[version])
                yield number, b" ".join([words, *(_constants(words) if is_product else ())])

    def each_file_with(self, *words: str) -> Iterator[str]:
        tokens = [token for word in words for token in re.findall(r"\w+", word, re.ASCII)]
        query = " ".join(f'"{token}"' for token in tokens) or '""'
        rows = self._database.execute("SELECT rowid FROM words WHERE words MATCH ?", (query,))
        return (self._paths[number] for (number,) in rows if number in self._paths)

    def constants(self) -> list[str]:
        """Return the names in source code that look like constants, in lower snake case."""
        return [term.removeprefix(_CONSTANT_MARK) for term in self.starting_with(_CONSTANT_MARK)]

    def starting_with(self, head: str) -> list[str]:
        query = "SELECT term FROM vocabulary WHERE term >= ? AND term < ?"
        return [t for (t,) in self._database.execute(query, (head.lower(), head.lower() + "\x7f"))]

    def ending_with(self, tail: str) -> list[str]:
        query = "SELECT term FROM vocabulary WHERE substr(term, ?) = ?"
        return [term for (term,) in self._database.execute(query, (-len(tail), tail.lower()))]

    def has(self, word: str) -> bool:
        return any(self.each_file_with(word))

    def similar(self, word: str) -> list[str]:
        """Return lower-case words with the same first three letters, and one half the same."""
        word = word.lower()
        prefix, middle = word[:3], len(word) // 2
        if prefix not in self._by_prefix:
            terms = self.starting_with(prefix)
            self._by_prefix[prefix] = terms, sorted(term[::-1] for term in terms)
        forwards, backwards = self._by_prefix[prefix]
        same_tail = (term[::-1] for term in _starting_with(backwards, word[:middle:-1]))
        return sorted({*_starting_with(forwards, word[: middle - 1]), *same_tail})

    def close(self) -> None:
        with suppress(sqlite3.Error):
            self._database.close()
