"""Ask the candidate what the live release can answer, and see what it has lost."""

import os
import random
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from truelore.core.errors import DocumentError
from truelore.project.tombstones import Tombstones
from truelore.refresh.candidate import Candidate
from truelore.refresh.context import Run
from truelore.releases.store import Version
from truelore.retrieval.ask import run as asking
from truelore.retrieval.search import ranked_hits
from truelore.retrieval.stores import Shelf
from truelore.search.multi_store import Joined
from truelore.search.store import View
from truelore.system import json_records
from truelore.text import sentence_hashes
from truelore.text.scripts import HAN, KANA

QUESTIONS_VERSION = 1
MAX_QUESTIONS = 2000
_PLACES = 5  # A document counts as found among this many hits.
_REWRITTEN_SAMPLE, _STEADY_SAMPLE, _ANSWERED_SAMPLE = 60, 6, 3
_PROBES_PER_DOCUMENT, _PROBE_CHARACTERS = 3, 70
_FRONT_MATTER = re.compile(r"\A---\s*\n(?:.*\n){0,200}?---")


class Question(NamedTuple):
    text: str
    paths: Sequence[str]  # One of them is to be found. With none, it is to go unanswered.
    answer: str = ""  # Words that the answer is to hold.


class Score(NamedTuple):
    found: bool
    grounded: bool


class Derived(NamedTuple):
    """What probes drawn from the documents themselves showed."""

    asked: int  # Documents that were probed.
    lost: list[str]  # Rewritten ones that their old words no longer find.
    estimate: float  # How many that makes among all rewritten ones.
    steady: int  # Other documents that were probed,
    displaced: list[str]  # and those of them that are found or cited less well.


def load_questions(run: Run) -> list[Question]:
    name = run.request.questions or run.settings.questions
    record = json_records.load(os.path.join(run.project.root, name), any_encoding=True)
    if record is None and name != run.settings._field_defaults["questions"]:
        raise DocumentError(name, "no such file; give the question set's path")
    listed = record.get("questions") if record is not None else []
    version = (record or {}).get("version", QUESTIONS_VERSION)
    json_records.require_version(name, version, QUESTIONS_VERSION)
    if not isinstance(listed, list) or len(listed) > MAX_QUESTIONS:
        raise DocumentError(name, f"`questions` must be a list of up to {MAX_QUESTIONS:,}")
    questions = []
    for number, fields in enumerate(listed, 1):
        fields = fields if isinstance(fields, dict) else {}
        paths = fields.get("path", [])
        paths = paths if isinstance(paths, list) else [paths]
        text, answer = fields.get("question"), fields.get("answer", "")
        if not all(isinstance(each, str) for each in (text, answer, *paths)):
            cause = f"question {number} needs `question`, and `path` and `answer` must be text"
            raise DocumentError(name, f"{cause}; correct it")
        questions.append(Question(str(text), paths, answer))
    return questions


class Examiner:
    """Ranks by keywords, so that a gate gives the same result with or without the model."""

    def __init__(self, run: Run, candidate: Candidate) -> None:
        self._run, self._candidate = run, candidate
        self._view = View(tuple(sorted({s.access for s in candidate.standings.values()})))
        versions = candidate.versions
        self._stand_ins = {versions[a].path: versions[b].path for a, b in candidate.folded.items()}

    def scores(
        self, release: int, questions: Sequence[Question], answer: bool = True
    ) -> list[Score]:
        corpus = self._run.corpus
        with corpus.pinned(release):
            shelf = Shelf(Joined([corpus], self._view), self._view, release, None, Tombstones())
            return [self._score(shelf, question, answer) for question in questions]

    def _score(self, shelf: Shelf, question: Question, is_answered: bool) -> Score:
        self._run.keep_to_budget()
        wanted = [
            *question.paths,
            *(b for a, b in self._stand_ins.items() if _fits(a, question.paths)),
        ]
        hits = ranked_hits(shelf, question.text, _PLACES)
        found = any(_fits(hit.path, wanted) for hit in hits)
        if not is_answered:
            return Score(found, False)
        if not found and wanted:
            return Score(False, False)
        answer = asking.on_shelf(shelf, question.text)
        if not wanted and not question.answer:
            return Score(True, answer.text is None)
        is_cited = not wanted or any(_fits(hit.path, wanted) for hit in answer.citations[:3])
        said = " ".join((answer.text or "").lower().split())
        is_right = bool(said) and " ".join(question.answer.lower().split()) in said
        return Score(found or not wanted, is_cited and is_right)

    def derived(self, staged: int) -> Derived:
        candidate, text = self._candidate, self._run.corpus.text
        kept = {(v.source, v.name) for n in candidate.offered if (v := candidate.versions.get(n))}
        rewritten, steady = [], []
        for key, old in sorted(
            candidate.before.items() if candidate.live else candidate.after.items()
        ):
            new = candidate.after.get(key, old)
            if new == old and key in kept:
                steady.append(old)
            elif new != old and _is_rewritten(text(old.number), text(new.number)):
                rewritten.append(old)
        choose = random.Random(candidate.inputs).sample
        sample = choose(rewritten, min(len(rewritten), _REWRITTEN_SAMPLE))
        steady = choose(steady, min(len(steady), _STEADY_SAMPLE))
        lost = [v.path for v in sample if self._has_lost(v, _PROBES_PER_DOCUMENT, staged, False)]
        displaced = [
            version.path
            for place, version in enumerate(steady)
            if self._has_lost(version, 1, staged, place < _ANSWERED_SAMPLE)
        ]
        estimate = len(lost) * len(rewritten) / max(len(sample), 1)
        return Derived(len(sample) + len(steady), lost, estimate, len(steady), displaced)

    def _has_lost(self, version: Version, probes: int, staged: int, is_answered: bool) -> bool:
        """Say whether some probe does worse than on the live release, and none as well."""
        live, is_worse = self._candidate.live, False
        for probe in _probes(self._run.corpus.text(version.number), probes):
            asked = [Question(probe, [version.path])]
            (now,) = self.scores(staged, asked, is_answered)
            if now.found and (now.grounded or not is_answered or not live):
                return False
            (before,) = (
                self.scores(live.number, asked, is_answered) if live else (Score(True, False),)
            )
            if now.found and now >= before:
                return False
            is_worse |= now < before
        return is_worse


def _fits(path: str, wanted: Sequence[str]) -> bool:
    return any(f"/{path}".endswith(f"/{each}") for each in wanted)


def _is_rewritten(old: str, new: str) -> bool:
    """An edited page rightly answers otherwise. Only one that lost most of its words is suspect."""
    before, after = (
        set(re.findall(rf"[{KANA}{HAN}]{{2}}|\w+", text.lower())) for text in (old, new)
    )
    return len(before & after) * 2 < len(before)


def _probes(text: str, count: int) -> Iterator[str]:
    """Yield the longest sentence of each part. A title could outlive its text, so it is none."""
    text = _FRONT_MATTER.sub("", text)
    found = [" ".join(text[start:end].split()) for start, end in sentence_hashes.sentences(text)]
    found = [each for each in found if not each.startswith("#")] or found
    size = -(-len(found) // count) or 1
    for first in range(0, len(found), size):
        prose = (
            re.sub(r"\]\([^()]*\)|<[^<>]*>", " ", each) for each in found[first : first + size]
        )
        start = f"{max(prose, key=len)} "[:_PROBE_CHARACTERS]
        yield re.sub(r" [!-~]*$", "", start)  # Half a word would match nothing.
