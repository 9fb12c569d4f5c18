"""Rank the passages that a change may have made false."""

from collections.abc import Collection, Sequence, Set
from contextlib import closing
from itertools import islice
from typing import Any, NamedTuple

from truelore.core.errors import TrueloreError
from truelore.core.formatting import pluralize
from truelore.impact import diff, documents, model, reasons, terms, windows
from truelore.impact.co_change import CoChange
from truelore.impact.diff import Diff
from truelore.impact.edits import Edit
from truelore.impact.features import Candidate, Shortlist
from truelore.impact.terms import ChangeTerms
from truelore.project import discovery
from truelore.project.access_classes import Reader
from truelore.project.project import Project
from truelore.system import progress
from truelore.verify.code.checkout import Checkout
from truelore.verify.history import history
from truelore.verify.history.timeline import Timeline

DEFAULT_LIMIT = 5
_EDITED_DISCOUNT = 0.2


class AffectedPassage(NamedTuple):
    file: str
    line: int
    end_line: int
    reason: str
    score: float  # From 0 to 1. The scores of one change add up to less than 1.
    heading: str
    closest_line: int  # The one that shares most with the change,
    closest_text: str  # and what it says.
    is_edited: bool  # The change has edited this passage too.

    def as_json(self) -> dict[str, Any]:
        return self._asdict()


class Part(NamedTuple):
    """One passage of the index."""

    passage: AffectedPassage
    candidate: Candidate
    alone: float  # The score that it would have if no other passage competed.


class Ranked(NamedTuple):
    passage: AffectedPassage
    parts: list[Part]


class Impact(NamedTuple):
    ranked: list[Ranked]
    files: int  # Of code, that changed.
    notices: list[str]
    edits: Sequence[Edit] = ()

    @property
    def passages(self) -> list[AffectedPassage]:
        return [each.passage for each in self.ranked]


@progress.step("Ranking passages")
def of_change(
    project: Project,
    reader: Reader,
    base: str | None,
    limit: int = DEFAULT_LIMIT,
    scopes: Sequence[str] = ("",),
    only: Collection[str] | None = None,
    known: Set[int] = frozenset(),
    needs_product_edit: bool = False,
) -> Impact:
    """Compare the work tree with the commit `base`.

    `only` limits the files of code, and the edits with a `known` checksum are left out. With
    `needs_product_edit`, a change to tests and comments alone is not ranked.
    """
    if not project.git:
        raise TrueloreError("this folder has no git history, so there is no change to follow.")
    found = diff.since(project, base, only)
    code = [file for file in found.code if reader.may_read(file.path)]
    notices = _notices([path for path in found.unread if reader.may_read(path)])
    change = terms.of_change(code, known)
    if not any(not needs_product_edit or edit.alters_the_product for edit in change.edits):
        return Impact([], len(code), notices, change.edits)
    with closing(Checkout(project)) as checkout, documents.open_index(project) as index:
        current = documents.current(checkout, index, reader)
        current = {n: each for n, each in current.items() if discovery.within(each.path, scopes)}
        notices += [] if current else ["There are no current documents here."]
        shortlist = Shortlist(index, current, change)
        candidates = shortlist.candidates(_co_change(project, base, [file.path for file in code]))
        notices += documents.unreadable(index, reader, scopes)
    return Impact(_ranked(candidates, change, found, limit), len(code), notices, change.edits)


def _co_change(project: Project, base: str | None, paths: list[str]) -> CoChange:
    """The change's own commits are no part of the past."""
    past = history.timeline_of(project, None) or Timeline([], [], [], {}, {})
    now = past.commits.index(base) + 1 if base in past.commits else len(past.commits)
    return CoChange(past, now, paths)


def _ranked(
    candidates: list[Candidate], change: ChangeTerms, found: Diff, limit: int
) -> list[Ranked]:
    edited = {file.path: file.edited_lines() for file in found.documents}
    probabilities = model.probabilities([each.features for each in candidates])
    none = max(1 - sum(probabilities), 1e-12)
    parts = [
        Part(
            _passage(each, chance, change, edited.get(each.path, set())),
            each,
            chance / (chance + none),
        )
        for each, chance in zip(candidates, probabilities, strict=True)
    ]
    places = list(map(windows.Place.of, candidates))
    runs = islice(windows.best_runs(places, [part.passage.score for part in parts]), limit)
    return [_joined([parts[index] for index in run]) for run in runs]


def _passage(
    candidate: Candidate, probability: float, change: ChangeTerms, edited: set[int]
) -> AffectedPassage:
    """An edited passage is ranked down after the others have had their share, so none gains."""
    passage, closest = candidate.passage, candidate.line
    is_edited = not edited.isdisjoint(range(passage.line, passage.end_line + 1))
    first = max(passage.line, closest - windows.MAX_LINES + 1)  # It can be too long by itself.
    return AffectedPassage(
        candidate.path,
        first,
        min(passage.end_line, first + windows.MAX_LINES - 1),
        reasons.reason(change, candidate.shared, passage.text),
        probability * (_EDITED_DISCOUNT if is_edited else 1),
        passage.heading,
        closest,
        passage.text.split("\n")[closest - passage.line].strip(),
        is_edited,
    )


def _joined(parts: list[Part]) -> Ranked:
    own = [part.passage for part in parts]
    best, score = max(own, key=lambda each: each.score), round(sum(each.score for each in own), 4)
    return Ranked(best._replace(line=own[0].line, end_line=own[-1].end_line, score=score), parts)


def _notices(unread: list[str]) -> list[str]:
    if not unread:
        return []
    limits = f"{diff.MAX_FILES} files of at most {diff.MAX_FILE_BYTES >> 20} MB"
    return [
        f"Not read: {pluralize(len(unread), 'changed file')}, such as {unread[0]}. "
        f"The limit is {limits}, and the clone must have their old versions."
    ]
