"""A cache of the questions that a language model was asked about conflicts, and its verdicts.

A statement is known by a hash of how it was shown, so a verdict lasts until that changes.
"""

import marshal
import os
import sqlite3
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from truelore.conflicts import question
from truelore.conflicts.question import Group, Verdict
from truelore.conflicts.statements import Statement
from truelore.system.cache import digest

SCHEMA = "CREATE TABLE readings (id TEXT PRIMARY KEY, judge TEXT, groups BLOB, verdicts BLOB)"

Key = tuple[str, str]  # A statement's file, and the hash.


def key_of(statement: Statement) -> Key:
    shown = question.place(statement) + question.line(statement)
    return statement.file, digest(shown.encode(errors="replace"))[:16]


class Reading(NamedTuple):
    judge: str
    groups: list[list[Key]]
    verdicts: list[Verdict] | None  # None while the question waits in a file of tasks.

    def pairs(self) -> Iterator[frozenset[Key]]:
        """Yield the pairs that it was asked to compare."""
        return (frozenset(pair) for group in self.groups for pair in combinations(group, 2))

    def conflicts(self) -> Iterator[tuple[frozenset[Key], str]]:
        keys = [key for group in self.groups for key in group]
        return ((frozenset((keys[a], keys[b])), why) for a, b, why in self.verdicts or ())


class Readings:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def __iter__(self) -> Iterator[Reading]:
        """Yield the oldest first."""
        query = "SELECT judge, groups, verdicts FROM readings ORDER BY rowid"
        for judge, groups, verdicts in self._database.execute(query).fetchall():
            found = None if verdicts is None else [Verdict(*v) for v in marshal.loads(verdicts)]
            yield Reading(judge, marshal.loads(groups), found)

    def save(self, judge: str, groups: Sequence[Group], verdicts: list[Verdict] | None) -> None:
        """A question without an answer does not replace the same one with an answer."""
        keys = [list(map(key_of, group)) for group in groups]
        stored = None if verdicts is None else marshal.dumps(list(map(tuple, verdicts)))
        row = _id(judge, keys), judge, marshal.dumps(keys), stored
        action = "IGNORE" if verdicts is None else "REPLACE"
        self._database.execute(f"INSERT OR {action} INTO readings VALUES (?, ?, ?, ?)", row)

    def remove(self, reading: Reading) -> None:
        name = _id(reading.judge, reading.groups)
        self._database.execute("DELETE FROM readings WHERE id = ?", (name,))


def _id(judge: str, keys: list[list[Key]]) -> str:
    return digest(os.fsencode(ascii((judge, keys))))
