"""Shortlist the passages that share terms with a change, and describe each one in numbers."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, repeat
from math import fsum, log, log1p, sqrt
from typing import NamedTuple

from truelore.impact import co_change, terms
from truelore.impact.co_change import CoChange
from truelore.impact.edits import Edit
from truelore.impact.terms import ROLES, ChangeTerms
from truelore.search.sqlite_index import SqliteIndex
from truelore.search.store import Key, Passage
from truelore.verify.code.filetypes import basename, folder_of
from truelore.verify.filters import document_type

_SHORTLIST = 100
_MAX_TERMS = 1200
_MAX_POSTINGS = 500  # A term that more passages have tells them apart too little to be looked up.
_MAX_EDITS = 150
# For the shortlist, and for choosing a passage's line and the code to show beside it.
_ROLE_WEIGHTS = dict(zip(ROLES, (2.0, 1.2, 1.0, 0.4, 0.6, 0.8, 0.3, 0.6, 2.0), strict=True))
_NAME_WEIGHT = 1.5
_AS_CODE = ("gone", "fewer", "kept", "scope")  # The roles that are also looked for in code spans.
_SHAPES = ("word", "name")
_COLUMNS = [f"{role} {shape}" for role in ROLES for shape in _SHAPES]
_OWN = (
    *(f"{column}, {measure}" for measure in ("sum", "most") for column in _COLUMNS),
    *("overlap", "best line", "best edit", "heading", "file name", "gone as spelled"),
    *(f"{role} as code" for role in _AS_CODE),
    *(
        "deleted in heading",
        "changed file",
        "gone number",
        "lost pairs",
        "new pairs",
        "neighbours",
        "document",
    ),
)
FEATURES = (
    *_OWN,
    *(f"{name}, of the best" for name in _OWN),
    *("length", "code", "position", "passages", "readme", "instructions", "beside", "depth"),
    *co_change.FEATURES,
    *("removed", "added", "edits in all", "corpus"),
)


class IndexedDocument(NamedTuple):
    path: str
    size: int  # In passages.


class Candidate(NamedTuple):
    key: Key
    path: str
    passage: Passage
    features: list[float]
    line: int  # The one that shares most with the change.
    shared: list[tuple[str, str]]  # Roles and terms, the most telling first.
    edits: list[Edit]  # Those that it shares most with, the closest first.


class Shortlist:
    def __init__(
        self, index: SqliteIndex, documents: Mapping[int, IndexedDocument], change: ChangeTerms
    ) -> None:
        self._index, self._documents, self._change = index, documents, change
        self._total = sum(each.size for each in documents.values())
        weights: dict[str, float] = defaultdict(float)
        for role, found in change.by_role.items():
            for term, each in found.items():
                weight = each.weight * _ROLE_WEIGHTS[role] * (_NAME_WEIGHT if " " in term else 1)
                weights[term] = max(weights[term], weight)
        # Of the terms with one stem, the index can tell none from another.
        ranked = sorted(weights, key=lambda term: (-weights[term], term))[:_MAX_TERMS]
        asked = {terms.stem_of(term): term for term in reversed(ranked)}
        postings = index.postings(asked.values(), documents, _MAX_POSTINGS)
        self._rarity: dict[str, float] = {}  # By stem, and so are the next two.
        self._worth: dict[str, float] = {}
        self._matches: dict[Key, list[str]] = defaultdict(list)
        self._overlap: dict[Key, float] = defaultdict(float)
        for stem, term in asked.items():
            if keys := postings[term]:
                rarity = self._rarity[stem] = log((self._total + 20) / (len(keys) + 0.5)) / 5
                worth = self._worth[stem] = weights[term] * rarity**2
                for key in keys:
                    self._matches[key].append(stem)
                    self._overlap[key] += worth
        self._roles: dict[str, dict[int, tuple[float, str, str]]] = defaultdict(dict)
        for role, found in change.by_role.items():
            for term, each in found.items():
                if (stem := terms.stem_of(term)) in self._rarity:
                    column = _COLUMNS.index(f"{role} {_SHAPES[' ' in term]}")
                    value = each.weight * self._rarity[stem] ** 2, role, term
                    self._roles[stem][column] = max(value, self._roles[stem].get(column, value))
        self._spelled = {
            role: {
                each.spelling: self._rarity.get(terms.stem_of(term), 0) * each.weight
                for term, each in change.by_role[role].items()
                if term == " ".join(terms.words_of(each.spelling))
            }
            for role in _AS_CODE
        }
        self._deleted = set(map(terms.stem_of, change.by_role["deleted"]))
        self._file_names = {basename(edit.file.path) for edit in change.edits}
        texts = ("\n".join([*edit.removed, *edit.added, *edit.context]) for edit in change.edits)
        stems = zip(map(terms.stems_in, texts), change.edits, strict=True)
        edits = [(self._sum(own), own, edit) for own, edit in stems]
        self._edits = heapq.nlargest(_MAX_EDITS, edits, key=lambda each: each[0])

    def _sum(self, stems: Iterable[str]) -> float:
        """The result is exact, so it does not depend on the order of a set."""
        return fsum(map(self._worth.get, stems, repeat(0)))

    def candidates(self, history: CoChange) -> list[Candidate]:
        overlap, best_in = self._overlap, defaultdict[int, float](float)
        for key, score in overlap.items():
            best_in[key[0]] = max(best_in[key[0]], score)
        # A document that often changes with these files gets more places on the list.
        numbers = heapq.nlargest(_SHORTLIST, best_in, key=lambda n: (best_in[n], self._path(n)))
        past = {number: history.features(self._path(number)) for number in numbers}
        keys = heapq.nlargest(
            _SHORTLIST,
            (key for key in overlap if key[0] in past),
            key=lambda key: (overlap[key] * (0.2 + past[key[0]][1]), self._path(key[0]), key[1]),
        )
        found = [each for key in keys if (each := self._describe(key, best_in[key[0]]))]
        highest = [max(column) or 1 for column in zip(*(c.features for c in found), strict=True)]
        sizes = self._change.removed, self._change.added, len(self._change.edits), self._total
        folders = {folder_of(edit.file.path) + "/" for edit in self._change.edits}
        for each in found:
            own = each.features[:]
            each.features[:] = map(log1p, own)
            each.features.extend(value / top for value, top in zip(own, highest, strict=True))
            each.features.extend(self._of_place(each, folders))
            each.features.extend((*past[each.key[0]], *map(log1p, sizes)))
        return found

    def _path(self, number: int) -> str:
        return self._documents[number].path

    def _describe(self, key: Key, best_in_document: float) -> Candidate | None:
        if not (passage := self._index.passage(key)):
            return None  # Another process has replaced its document.
        stems, path = sorted(self._matches[key]), self._path(key[0])
        sums, most, shared = [0.0] * len(_COLUMNS), [0.0] * len(_COLUMNS), []
        for stem in stems:
            for column, (value, role, term) in self._roles[stem].items():
                sums[column] += value
                most[column] = max(most[column], value)
                shared.append(
                    (-value * _ROLE_WEIGHTS[role] * (2 if " " in term else 1), role, term)
                )
        text = passage.text.replace("\\_", "_")
        by_line = list(map(terms.tokens, text.split("\n")))
        lines = [self._sum(terms.stems(line)) for line in by_line]
        closeness = [
            (self._sum(common) / sqrt(1 + worth), edit)
            for worth, own, edit in self._edits
            if (common := own.intersection(stems))
        ]
        closeness.sort(key=lambda pair: -pair[0])
        gone = {t: self._spelled["gone"][t] for t in self._spelled["gone"].keys() & chain(*by_line)}
        spans = set(terms.tokens(" ".join([passage.code, *text.split("`")[1::2]])))
        pairs = terms.pairs(chain(*by_line))
        features = [
            *sums,
            *most,
            self._overlap[key],
            max(lines),
            closeness[0][0] if closeness else 0,
            self._sum(terms.stems_in(passage.heading)),
            self._sum(terms.stems_in(path.rpartition(".")[0])),
            fsum(weight for token, weight in gone.items() if not token[0].isdigit()),
            *(fsum(map(each.get, spans, repeat(0))) for each in self._spelled.values()),
            self._sum(terms.stems_in(f"{path} {passage.context}") & self._deleted),
            sum(name in text for name in self._file_names),
            fsum(weight for token, weight in gone.items() if token[0].isdigit()),
            self._of_pairs(pairs & self._change.lost_pairs),
            self._of_pairs(pairs & self._change.new_pairs),
            sum(self._overlap.get((key[0], key[1] + step), 0) for step in (-1, 1)),
            best_in_document,
        ]
        return Candidate(
            key,
            path,
            passage,
            features,
            passage.line + lines.index(max(lines)),
            [(role, term) for _, role, term in sorted(shared)],
            [edit for _, edit in closeness],
        )

    def _of_pairs(self, pairs: set[tuple[str, str]]) -> float:
        return sum(0.1 + self._rarity.get(a, 0) * self._rarity.get(b, 0) for a, b in sorted(pairs))

    def _of_place(self, candidate: Candidate, folders: set[str]) -> tuple[float, ...]:
        path, passage = candidate.path, candidate.passage
        own = folder_of(path) + "/"
        return (
            log1p(len(passage.text)),
            min(1, len(passage.code) / len(passage.text)),
            log1p(candidate.key[1]),
            log1p(self._documents[candidate.key[0]].size),
            document_type.is_readme(path),
            document_type.is_agent_file(path),
            own != "/" and any(folder.startswith(own) for folder in folders),
            log1p(path.count("/")),
        )
