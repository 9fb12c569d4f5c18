"""Find words in past trees, reading each old version of a file at most once."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import lru_cache

from truelore.git.file_listing import on_disk
from truelore.verify.code import declared_dependencies
from truelore.verify.code.filetypes import is_code, is_fixture, is_searchable, is_test, words_in
from truelore.verify.history.history import History

# Above this many words, splitting a file into words once beats scanning it for each.
_FEW_WORDS = 6
_FEW_VERSIONS = 200


class FileScope(StrEnum):
    """The files in which a word could have been declared."""

    CODE = "code"
    TESTS = "tests"
    MANIFESTS = "manifests"


Wanted = dict[int, set[bytes]]


def look_for(history: History, requests: Iterable[tuple[str, FileScope, int]]) -> None:
    """Record in `history.word_places` which files had each word at each step."""
    memo, checkout = history.checkout.project.memo, history.checkout
    wanted: dict[FileScope, Wanted] = {}
    keys = {}
    for word, scope, step in set(requests):
        key = f"word {word} {scope} {history.commit_id(step)}"
        known = memo.get(key)
        history.word_places.setdefault((word, step), set()).update(known or ())
        if known is None:
            wanted.setdefault(scope, {}).setdefault(step, set()).add(word.encode())
            keys[key] = word, step
    for found, step, path in _in_old_versions(history, wanted) if wanted else ():
        history.word_places[found.decode(), step].add(path)
    for key, (text, step) in keys.items():
        places = history.word_places[text, step]
        places.update(
            p for p in checkout.files_with(text) if history.version(p, step) == checkout.version(p)
        )
        memo.put(key, places)


@lru_cache(maxsize=1)
def in_manifests(history: History) -> frozenset[bytes] | None:
    """Return every word that a committed manifest ever had, or None if there are too many to read.

    In a vault of notes, this rules out thousands of "uses X" before any of them is dated.
    """
    blobs = history.timeline.versions
    paths = filter(declared_dependencies.is_manifest, blobs)
    versions = sorted({each for path in paths for each in blobs[path].split(",")} - {""})
    if len(versions) > _FEW_VERSIONS:
        return None
    contents = (data or b"" for data in history.git.blobs(versions)) if versions else ()
    return frozenset(word for data in contents for word in letter_runs(data))


def letter_runs(data: bytes) -> list[bytes]:
    return re.findall(rb"[a-z]+", data.lower())


def _scopes(path: str) -> list[FileScope]:
    if not is_code(path) or is_fixture(path):
        return []
    if is_test(path):
        return [FileScope.TESTS]
    return (
        list(FileScope)
        if declared_dependencies.is_manifest(path)
        else [FileScope.CODE, FileScope.TESTS]
    )


def _between(steps: list[int], low: int, high: int) -> list[int]:
    return steps[bisect_left(steps, low) : bisect_left(steps, high)]


def _in_old_versions(
    history: History, wanted: dict[FileScope, Wanted]
) -> Iterator[tuple[bytes, int, str]]:
    asked = {scope: sorted(by_step) for scope, by_step in wanted.items()}
    jobs: list[tuple[str, str, list[tuple[int, set[bytes]]]]] = []
    for path in history.timeline.steps:
        scopes = [scope for scope in _scopes(path) if scope in wanted]
        steps, versions = history.file_log(path) if scopes else ([], [])
        # Newest first, one file at a time: that is the order in which git stores its deltas.
        for index in reversed(range(len(steps) - 1)):
            low, high = steps[index], steps[index + 1]
            searches = [
                (step, wanted[scope][step])
                for scope in scopes
                for step in _between(asked[scope], low, high)
            ]
            if searches and versions[index] and not on_disk(versions[index]):
                jobs.append((path, versions[index], searches))
    blobs = history.git.blobs([version for _, version, _ in jobs])
    every = {word for by_step in wanted.values() for words in by_step.values() for word in words}
    finder = _WordFinder(every)
    for (path, _, searches), data in zip(jobs, blobs, strict=True):
        if data and is_searchable(path, data):
            for word in finder.find(set().union(*(words for _, words in searches)), path, data):
                yield from ((word, step, path) for step, words in searches if word in words)


class _WordFinder:
    """Versions of one file share most lines, so only the new ones are split into words."""

    def __init__(self, words: set[bytes]) -> None:
        self._by_token: dict[bytes, set[bytes]] = {}
        for word in words:
            self._by_token.setdefault(max(words_in(word), key=len, default=word), set()).add(word)
        self._tokens = set(self._by_token)
        self._path = ""
        self._lines: set[bytes] = set()
        self._seen: set[bytes] = set()  # The words that some version of the file may have had.

    def find(self, words: set[bytes], path: str, data: bytes) -> list[bytes]:
        if len(words) > _FEW_WORDS:
            if path != self._path:
                self._path, self._lines, self._seen = path, set(), set()
            new = set(data.split(b"\n")) - self._lines
            self._lines |= new
            for token in self._tokens.intersection(words_in(b" ".join(new))):
                self._seen |= self._by_token[token]
            words = words & self._seen
        return [word for word in words if word in data]
