"""Examples for `impact`, taken from git history with no labels.

A commit that edits code and rewords a few lines of the manual shows which passages that code
affects. A commit that edits code and no document shows a change that affects none.
"""

import random
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import numpy as np

from truelore.core.errors import DocumentError
from truelore.documents.document import Document
from truelore.documents.parsers import is_document
from truelore.impact import diff, documents, terms
from truelore.impact.co_change import CoChange
from truelore.impact.features import Candidate, IndexedDocument, Shortlist
from truelore.impact.windows import Place
from truelore.project.project import Project
from truelore.search import chunking
from truelore.search.sqlite_index import SqliteIndex
from truelore.search.store import PROJECT, DocumentEntry, Passage
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import is_source
from truelore.verify.code.usages import is_product
from truelore.verify.filters import document_type
from truelore.verify.history import history

RECENT = 1000  # Commits.
MAX_DOCUMENTS = 800
MAX_FILES, MAX_REWORDED = 40, 20  # In one commit.
AFFECTING, HARMLESS = 20, 15  # Commits of each repository.
YOUNG = 0.6  # The share of them that also give an example of a young project.

Lines = set[tuple[str, int]]


class Example(NamedTuple):
    features: np.ndarray  # A row for each shortlisted passage.
    places: list[Place]
    reworded: Lines
    is_whole: bool  # Else it imitates a young project, with a few passages and no history.

    @classmethod
    def of(cls, found: list[Candidate], reworded: Lines, is_whole: bool) -> "Example":
        rows = np.array([each.features for each in found], dtype=np.float32)
        return cls(rows, list(map(Place.of, found)), reworded, is_whole)

    @property
    def labels(self) -> np.ndarray:
        return np.array(
            [
                any(file == path and first <= line <= last for file, line in self.reworded)
                for path, _, first, last, _ in self.places
            ],
            dtype=bool,
        )


def reworded_lines(file: diff.FileDiff) -> Iterator[tuple[int, str]]:
    """Yield the old lines that lost a word, and were not just wrapped anew or added to."""
    number = 1
    for run in re.finditer(r"[-+]+| +", "".join(line[0] for line in file.lines)):
        lines = file.lines[run.start() : run.end()]
        kept = set(terms.tokens(" ".join(line[1:] for line in lines if line[0] != "-")))
        for line in (each for each in lines if each[0] != "+"):
            prose = re.sub(r"https?://\S+", "", line[1:])
            if line[0] == "-" and not kept.issuperset(terms.tokens(prose)):
                yield number, prose
            number += 1


def choose_commits(project: Project) -> dict[str, Lines]:
    past, chosen, seen = history.timeline_of(project, None), {}, set()
    steps = list(range(max(1, len(past.commits) - RECENT), len(past.commits)))
    random.Random(0).shuffle(steps)
    for step in steps:
        paths, commit = past.changed[step].split("\0"), past.commits[step]
        if len(paths) > MAX_FILES or not any(is_source(p) and is_product(p) for p in paths):
            continue
        affecting = sum(map(bool, chosen.values()))
        manual = [p for p in paths if is_document(p) and _is_current(project, p)]
        if not any(map(is_document, paths)) and len(chosen) - affecting < HARMLESS:
            chosen[commit] = set()
        elif manual and affecting < AFFECTING:
            edited = diff.of_commit(project.git, past.commits[step - 1], commit).documents
            lines = {
                (file.path, number): re.sub(r"\d+", "", text)
                for file in edited
                if file.path in manual
                for number, text in reworded_lines(file)
            }
            # A line that every release rewrites counts once.
            if len(lines) <= MAX_REWORDED and not seen.issuperset(lines.values()):
                seen.update(lines.values())
                chosen[commit] = set(lines)
    return chosen


def _is_current(project: Project, path: str) -> bool:
    return document_type.by_path(path, project.config) in (None, document_type.DocumentType.CURRENT)


def of_commits(project: Project, commits: dict[str, Lines]) -> Iterator[tuple[str, Example]]:
    """Describe each commit's code beside the documents as they were before it."""
    git, past, chance = project.git, history.timeline_of(project, None), random.Random(0)
    steps = {commit: step for step, commit in enumerate(past.commits)}
    with tempfile.TemporaryDirectory() as folder, closing(SqliteIndex(folder)) as index:
        for commit in sorted(commits, key=lambda each: steps.get(each, 0)):
            parent, reworded = git.commit_id(f"{commit}^"), commits[commit]
            checkout = Checkout(project, parent)
            if len(checkout.documents) > MAX_DOCUMENTS:
                break
            _update(index, checkout)
            code = diff.of_commit(git, parent, commit).code
            change, current = terms.of_change(code), documents.current(checkout, index)
            then = past if commit in steps else history.timeline_of(project, parent)
            paths, now = [file.path for file in code], steps.get(commit, len(then.commits))
            found = Shortlist(index, current, change).candidates(CoChange(then, now, paths))
            whole = Example.of(found, reworded, is_whole=True)
            yield from [(commit, whole)] if found else []
            if found and chance.random() < YOUNG:
                false = [each for each, label in zip(found, whole.labels, strict=True) if label]
                kept = [(each.path, each.passage) for each in false[: chance.randrange(2)]]
                with closing(SqliteIndex(tempfile.mkdtemp(dir=folder))) as small:
                    few = _fill(small, kept + _sample(index, current, chance))
                    found = Shortlist(small, few, change).candidates(CoChange(then, 0, paths))
                young = Example.of(found, reworded if kept else set(), is_whole=False)
                yield from [(commit, young)] if found else []


def _sample(index: SqliteIndex, current: dict, chance: random.Random) -> list[tuple[str, Passage]]:
    keys = [(number, n) for number, each in current.items() for n in range(each.size)]
    chosen = chance.sample(keys, min(len(keys), chance.choice((1, 3, 8, 20))))
    return [(current[key[0]].path, index.passage(key)) for key in chosen]


def _fill(index: SqliteIndex, passages: list[tuple[str, Passage]]) -> dict[int, IndexedDocument]:
    by_path = defaultdict(set)
    for path, passage in passages:
        by_path[path].add(passage)
    entries = [
        (DocumentEntry(PROJECT, path, ""), sorted(own, key=lambda each: each.line))
        for path, own in by_path.items()
    ]
    index.update(PROJECT, entries, ())
    return {number: IndexedDocument(path, size) for number, path, _, size in index.listing(PROJECT)}


def _update(index: SqliteIndex, checkout: Checkout) -> None:
    stored, changed = index.versions(PROJECT), []
    for path in checkout.documents:
        if stored.get(path) != (version := checkout.versions[path]):
            entry, passages = DocumentEntry(PROJECT, path, version), []
            try:
                text = checkout.read(path).decode(errors="replace").removeprefix("\ufeff")
                document = Document.from_text(path, text)
                entry = entry._replace(genre=str(document_type.by_content(document)))
                passages = chunking.split(document)
            except DocumentError:
                pass
            changed.append((entry, passages))
    index.update(PROJECT, changed, stored.keys() - set(checkout.documents))


def of_repository(folder: str) -> list[Example]:
    with Project(folder) as project:
        return [example for _, example in of_commits(project, choose_commits(project))]
