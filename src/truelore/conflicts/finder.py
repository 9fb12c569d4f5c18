"""Find the conflicts among documents, and between new facts and documents, within a time budget."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from time import monotonic
from typing import NamedTuple

from truelore.conflicts import candidates, scope, statements
from truelore.conflicts.candidates import CandidatePair
from truelore.conflicts.index import ConflictIndex
from truelore.conflicts.postings import Postings
from truelore.conflicts.statements import FACT, Statement
from truelore.documents.document import Document
from truelore.judge.base import Judge
from truelore.judge.embeddings import Embeddings
from truelore.judge.llm.file_judge import FileJudge
from truelore.text import words

BUDGET_SECONDS = 600
_LOCAL_BATCH = 32  # Pairs judged between two saves. An endpoint's verdicts are saved one by one.
_TEMPLATE_NEARNESS = 0.85  # Two sentences this near may come from one template.


class Conflict(NamedTuple):
    a: Statement
    b: Statement
    score: float
    kind: str

    @property
    def key(self) -> tuple[str, ...]:
        """The same two statements are one conflict, wherever they appear."""
        return tuple(sorted(words.normal(each.text) for each in (self.a, self.b)))


class ConflictFinder:
    def __init__(
        self,
        judge: Judge,
        embeddings: Embeddings,
        seconds: float = BUDGET_SECONDS,
        rules_only: bool = False,
    ) -> None:
        self.notices: list[str] = []
        self.is_complete = True
        self._judge, self._embeddings, self._seconds = judge, embeddings, seconds
        self._deadline = monotonic() + seconds
        self.name = "rules"

    def among(
        self,
        index: ConflictIndex,
        root: str,
        versions: Mapping[str, str],
        first: Iterable[str] = (),
        only_first: bool = False,
    ) -> list[Conflict]:
        """Return the conflicts between these documents. Those in `first` are looked at first."""
        index.update(root, versions)
        slack, urgent = candidates.slack_for(index.size()), set(first)
        waiting = [path for path in index.unscanned() if path in urgent or not only_first]
        if waiting := sorted(waiting, key=lambda path: path not in urgent):
            postings = index.postings()
            for done, path in enumerate(waiting):
                # Half of the time is kept for judging, so that every run has something to show.
                if done and monotonic() > self._deadline - self._seconds / 2:
                    self._stop_early(f"{len(waiting) - done:,} documents are not compared yet")
                    break
                index.save_pairs(path, _candidate_pairs(index.statements_of(path), postings, slack))
        if isinstance(self._judge, FileJudge):
            self._judge_by_file(self._judge, index, slack, urgent if only_first else set(versions))
            return _distinct(index.confirmed())
        waiting_pairs = sorted(index.unjudged(self.name), key=lambda each: -each.nearness)
        size = _LOCAL_BATCH
        for start in range(0, len(waiting_pairs), size):
            if start and monotonic() > self._deadline:
                self._stop_early(f"{len(waiting_pairs) - start:,} pairs are not judged yet")
                break
            if (scores := self._scores(waiting_pairs[start : start + size], slack)) is None:
                break
            index.save_scores(self.name, scores)
        return _distinct(index.confirmed())

    def _judge_by_file(
        self, judge: FileJudge, index: ConflictIndex, slack: float, paths: set[str]
    ) -> None:
        """Ask about all the open pairs with a side in `paths`. An answer may also revise one."""

        def ask(pairs: Iterable[CandidatePair]) -> None:
            chosen = [
                pair for pair in pairs if pair.first.file in paths or pair.second.file in paths
            ]
            chosen.sort(key=lambda each: -each.nearness)
            index.save_scores(self.name, self._scores(chosen, slack) or [])

        settled = index.judged(self.name)
        ask(index.unjudged(self.name))
        is_complete = self.is_complete
        if judge.start_revision():
            ask(settled)
        self.is_complete = is_complete

    def with_facts(self, index: ConflictIndex, facts: Sequence[str]) -> list[Conflict]:
        """Return the conflicts between new facts and the documents of an up-to-date index."""
        text = "\n\n".join(" ".join(fact.split()).rstrip(".") + "." for fact in facts)
        own = statements.of_document(Document.from_text(FACT, text))
        slack = candidates.slack_for(index.size() * len(own) // 100)
        found = _candidate_pairs(own, index.postings(), slack) if own else []
        return self.confirmed(found, slack)

    def between(self, ours: Sequence[Statement], theirs: Sequence[Statement]) -> list[Conflict]:
        """Compare two short texts that are known to be about the same thing."""
        return self.confirmed(candidates.between(ours, theirs), candidates.slack_for(1))

    def confirmed(self, found: Sequence[CandidatePair], slack: float) -> list[Conflict]:
        return _distinct(self._scores(found, slack) or [])

    def _stop_early(self, what: str) -> None:
        self.is_complete = False
        self.notices.append(f"{what}; the next run goes on")

    def _scores(
        self, found: Sequence[CandidatePair], slack: float
    ) -> list[tuple[CandidatePair, float]] | None:
        """Return None if the judge cannot go on."""
        return [(p, candidates.score(p, None)) for p in found]


def _candidate_pairs(
    own: Sequence[Statement], postings: Postings, slack: float
) -> list[CandidatePair]:
    least = candidates.min_nearness(slack)
    near = [(ours, *theirs) for ours in own for theirs in postings.partners(ours, least)]
    twins = {(a.quote, b.file) for a, b, share in near if share >= _TEMPLATE_NEARNESS}
    twins_in = Counter(file for _, file in twins)
    found = (
        candidates.candidate(ours, theirs, share, slack)
        for ours, theirs, share in near
        if not scope.are_from_one_template(ours, theirs, twins_in[theirs.file])
    )
    return list(filter(None, found))


def _distinct(scored: Iterable[tuple[CandidatePair, float]]) -> list[Conflict]:
    """A pair is found from both of its sides. Return each once, the strongest first."""
    ranked = sorted(scored, key=lambda pair: pair[1])
    found = {s[:2]: Conflict(s.first, s.second, score, s.kind) for s, score in ranked if score}
    return sorted(found.values(), key=lambda conflict: (-conflict.score, conflict.a, conflict.b))
