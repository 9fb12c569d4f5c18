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
from truelore.judge.base import Abilities, Judge, JudgeError, JudgeUnavailable
from truelore.judge.embeddings import Embeddings
from truelore.judge.llm.file_judge import FileJudge
from truelore.judge.local.patterns import multilingual
from truelore.models.download import ModelError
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
        self._abilities = Abilities() if rules_only else judge.abilities
        self.name = judge.name if self._abilities.compares else "rules"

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
        size = 1 if self._abilities.is_remote else _LOCAL_BATCH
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
        close = self._close_pairs(list(filter(self._can_judge, found)), slack)
        if isinstance(self._judge, FileJudge):
            given = {p: self._judge.compare_if_answered(self._judge_input(p)) for p in close}
            unanswered = {pair for pair, comparison in given.items() if comparison is None}
            self.is_complete = self.is_complete and not unanswered
            return [(p, candidates.score(p, given.get(p))) for p in found if p not in unanswered]
        try:
            answers = self._judge.compare(list(map(self._judge_input, close))) if close else None
        except (JudgeUnavailable, ModelError) as error:
            self._stop_early(f"the judge stopped: {error}")
            return None
        except JudgeError as error:
            self._stop_early(f"the judge's answer on a pair was refused: {error}")
            return []
        comparisons = dict(zip(close, answers, strict=True)) if answers else {}
        for pair in close:
            # Rules know better than the NLI model which names exclude each other.
            if pair.kind == candidates.NAME and pair.is_clear_cut and not self._abilities.is_remote:
                comparisons.pop(pair, None)
        return [(pair, candidates.score(pair, comparisons.get(pair))) for pair in found]

    def _can_judge(self, pair: CandidatePair) -> bool:
        """The NLI model reads only English. Rules alone decide what a judge may not read."""
        if not all(self._judge.may_read(side.file) for side in pair[:2]):
            return False
        is_english = multilingual.detect_language(pair.first.prose + pair.second.prose) == "en"
        return self._abilities.compares and (self._abilities.is_remote or is_english)

    def _close_pairs(self, pairs: Sequence[CandidatePair], slack: float) -> list[CandidatePair]:
        """Return those close enough in meaning to ask the judge about."""
        vectors = self._embeddings.embed([side.prose for pair in pairs for side in pair[:2]])
        cosines = [pair.nearness for pair in pairs]
        if vectors is not None:
            cosines = (vectors[::2] * vectors[1::2]).sum(axis=1).tolist()
        scored = zip(pairs, cosines, strict=True)
        return [pair for pair, cosine in scored if candidates.is_close(pair, cosine, slack)]

    def _judge_input(self, pair: CandidatePair) -> tuple[str, str]:
        """Only a language model can make use of a statement's file and headings."""
        if not self._abilities.is_remote:
            return pair.first.prose, pair.second.prose
        first, second = (f"[{' > '.join((s.file, *s.headings))}] {s.prose}" for s in pair[:2])
        return first, second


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
