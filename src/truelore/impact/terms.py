"""The words and names that a change is about, by the part that each plays in it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import lru_cache
from itertools import chain, pairwise
from math import sqrt
from typing import NamedTuple

from truelore.impact import edits
from truelore.impact.diff import FileDiff
from truelore.impact.edits import MAX_LINE, NEAR_LINES, Edit
from truelore.text import stopwords
from truelore.text.stemming import stem
from truelore.verify.code.usages import is_product

ROLES = (
    "gone",  # It was on a removed line, and no edited file has it any more.
    "fewer",  # It is used less often than it was.
    "kept",  # It is on a line that was rewritten.
    "more",  # It is used more often.
    "new",  # No edited file had it.
    "scope",  # It is on a line that encloses an edit, such as a function's first.
    "near",  # It is a few lines from an edit.
    "path",  # It is in an edited file's name.
    "deleted",  # It is in the name of a file that was deleted or renamed, and in no new one's.
)
_TOKEN = re.compile(r"[^\W\d]\w*(?:-[^\W\d]\w*)*|\d+(?:[._]\d+)*")
_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[^\W_A-Z]+")
_TEST_WEIGHT = 0.3
_MAX_PARTS = 8
NUMBER_WORDS = {
    str(number): word
    for number, word in enumerate("two three four five six seven eight nine ten".split(), 2)
}


class Term(NamedTuple):
    weight: float  # Up to 1. It is less in a test, and for a word that the file uses everywhere.
    spelling: str
    path: str


class ChangeTerms(NamedTuple):
    """A term is a word in lower case, or a name's words with spaces between them."""

    by_role: dict[str, dict[str, Term]]
    lost_pairs: set[tuple[str, str]]  # Adjacent stems that only the removed lines have,
    new_pairs: set[tuple[str, str]]  # or only the added ones.
    edits: list[Edit]
    removed: int  # How many lines of the product were removed,
    added: int  # and added.


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


@lru_cache(maxsize=65_536)
def words_of(token: str) -> tuple[str, ...]:
    """Split `max_age`, `maxAge` and `max-age` alike."""
    if token[0].isdigit():
        return tuple(token.replace("_", "").split("."))
    return tuple(part.lower() for part in _PART.findall(token))


@lru_cache(maxsize=65_536)
def terms_of(token: str) -> tuple[str, ...]:
    """Return a token's telling words, and the token itself if it has several."""
    words = words_of(token)
    name = (" ".join(words),) if 1 < len(words) <= _MAX_PARTS else ()
    if token[0].isdigit():
        return name or ((token, NUMBER_WORDS[token]) if token in NUMBER_WORDS else words[:1])
    return (*(word for word in words if len(word) > 1 and word not in stopwords.COMMON), *name)


@lru_cache(maxsize=65_536)
def stem_of(term: str) -> str:
    return " ".join(map(stem, term.split(" ")))


@lru_cache(maxsize=65_536)
def _stems_of(token: str) -> tuple[str, ...]:
    return tuple(map(stem_of, terms_of(token)))


@lru_cache(maxsize=65_536)
def _stemmed_words(token: str) -> tuple[str, ...]:
    return tuple(map(stem, words_of(token)))


def stems(found: Iterable[str]) -> set[str]:
    """Return the stems of some tokens' terms."""
    return set(chain.from_iterable(map(_stems_of, found)))


def stems_in(text: str) -> set[str]:
    return stems(set(tokens(text)))


def pairs(found: Iterable[str]) -> set[tuple[str, str]]:
    """Return the stems of adjacent words in some tokens."""
    return set(pairwise(chain.from_iterable(map(_stemmed_words, found))))


def of_change(files: Sequence[FileDiff], known: Set[int] = frozenset()) -> ChangeTerms:
    """The edits with a `known` checksum are left out."""
    by_file = ([edit for edit in own if edit.checksum not in known] for own in edits.by_file(files))
    counts = [_FileCounts(own) for own in by_file if own]
    created = {t for file in files if file.is_new for w in tokens(file.path) for t in terms_of(w)}
    old, new = set[str](), set[str]()
    product = [each for each in counts if each.weight == 1]
    for each in product or counts:  # A test may keep a name, to show that it is refused.
        old.update(term for term, n in each.everywhere.items() if n > each.added.get(term, 0))
        new.update(term for term, n in each.everywhere.items() if n > each.removed.get(term, 0))
    by_role: dict[str, dict[str, Term]] = {role: {} for role in ROLES}
    for each in counts:
        for role, term, weight in each.roles(old, new, created):
            best = by_role[role].get(term)
            if not best or best.weight < weight * each.weight:
                by_role[role][term] = Term(weight * each.weight, each.spellings[term], each.path)
    lost, gained = (
        pairs(tokens("\n".join(line for each in product for line in each.lines[mark])))
        for mark in "-+"
    )
    sizes = (sum(len(each.lines[mark]) for each in product) for mark in "-+")
    found = [edit for each in counts for edit in each.edits]
    return ChangeTerms(by_role, lost - gained, gained - lost, found, *sizes)


class _FileCounts:
    """How often each term occurs in one file's removed, added and other lines."""

    def __init__(self, found: list[Edit]) -> None:
        self.edits, (self.path, lines) = found, found[0].file
        self.weight = 1 if is_product(self.path) else _TEST_WEIGHT
        self.spellings: dict[str, str] = {}
        self.lines = {
            "-": [line for edit in found for line in edit.removed],
            "+": [line for edit in found for line in edit.added],
        }
        self.removed, self.added = (self._count(self.lines[mark]) for mark in "-+")
        self.everywhere = self._count(line[:MAX_LINE] for line in lines) | self.removed + self.added
        self._scopes = self._count(line for edit in found for line in edit.context)
        altering = [edit for edit in found if not edit.is_rename]
        self._near = self._count(
            line[:MAX_LINE]
            for edit in altering
            for line in lines[max(0, edit.start - NEAR_LINES) : edit.end + NEAR_LINES]
            if line[0] == " "
        )
        folder, _, name = self.path.rpartition("/")
        names = [folder.rpartition("/")[2], name.rpartition(".")[0] or name]
        self._named = self._count(names if altering else [])
        self._deleted = self._count(names if found[0].file.is_deleted else [])

    def _count(self, lines: Iterable[str]) -> Counter[str]:
        counts = Counter[str]()
        for token, count in Counter(tokens("\n".join(lines))).items():
            for term in terms_of(token):
                counts[term] += count
                self.spellings.setdefault(term, token)
        return counts

    def roles(
        self, old: set[str], new: set[str], created: set[str]
    ) -> Iterator[tuple[str, str, float]]:
        """`old` and `new` are the terms of all edited files, and `created` of new files' paths."""
        for term in self.removed.keys() | self.added.keys():
            removed, added = self.removed[term], self.added[term]
            if removed and term not in new:
                yield "gone", term, 1
            elif added and term not in old:
                yield "new", term, 1
            else:
                role = "fewer" if removed > added else "kept" if removed else "more"
                yield role, term, sqrt((removed + added) / self.everywhere[term])
        for role, counts in (("scope", self._scopes), ("near", self._near)):
            for term, count in counts.items():
                yield role, term, min(1, sqrt(count / self.everywhere[term]))
        yield from (("path", term, 1) for term in self._named)
        yield from (("deleted", term, 1) for term in self._deleted if term not in created)
