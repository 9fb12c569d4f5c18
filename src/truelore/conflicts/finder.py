"""Find the conflicts among documents, and between new facts and documents, within a time budget."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from time import monotonic
from typing import NamedTuple

from truelore.conflicts import candidates, scope, statements
from truelore.conflicts.candidates import Suspect
from truelore.conflicts.index import Index
from truelore.conflicts.postings import Postings
from truelore.conflicts.statements import FACT, Statement
from truelore.documents.document import Document
from truelore.judge.base import Abilities, Comparison, Judge, JudgeError, JudgeUnavailable
from truelore.judge.embeddings import Meaning
from truelore.judge.local.patterns import multilingual
from truelore.models.download import ModelError
from truelore.text import words

BUDGET_SECONDS = 600
_TWIN = 0.85  # The nearness of two sentences from one pattern.


class Conflict(NamedTuple):
    a: Statement
    b: Statement
    score: float
    kind: str

    @property
    def key(self) -> tuple[str, ...]:
        """The same two statements are one conflict, wherever they stand."""
        return tuple(sorted(words.normal(each.text) for each in (self.a, self.b)))


class Finder:
    def __init__(
        self,
        judge: Judge,
        meaning: Meaning,
        seconds: float = BUDGET_SECONDS,
        rules_only: bool = False,
    ) -> None:
        self.notices: list[str] = []
        self.is_complete = True
        self._judge, self._meaning, self._seconds = judge, meaning, seconds
        self._deadline = monotonic() + seconds
        self._abilities = Abilities() if rules_only else judge.abilities
        self.name = judge.name if self._abilities.compares else "rules"

    def among(
        self,
        index: Index,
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
                    self._give_up(f"{len(waiting) - done:,} documents are not compared yet")
                    break
                index.scanned(path, _suspects(index.statements_of(path), postings, slack))
        waiting_pairs = sorted(index.unjudged(self.name), key=lambda each: -each.nearness)
        size = self._abilities.pairs_at_once
        for start in range(0, len(waiting_pairs), size):
            if start and monotonic() > self._deadline:
                self._give_up(f"{len(waiting_pairs) - start:,} pairs are not judged yet")
                break
            if (scores := self._scores(waiting_pairs[start : start + size], slack)) is None:
                break
            index.judged(self.name, scores)
        return _distinct(index.confirmed())

    def with_facts(self, index: Index, facts: Sequence[str]) -> list[Conflict]:
        """The index must be up to date."""
        text = "\n\n".join(" ".join(fact.split()).rstrip(".") + "." for fact in facts)
        stated = statements.of_document(Document(FACT, text.encode(errors="replace")))
        slack = candidates.slack_for(index.size() * len(stated) // 100)
        found = _suspects(stated, index.postings(), slack) if stated else []
        return self.confirmed(found, slack)

    def between(self, ours: Sequence[Statement], theirs: Sequence[Statement]) -> list[Conflict]:
        """Compare two short texts that are known to be about the same thing."""
        return self.confirmed(candidates.between(ours, theirs), candidates.slack_for(1))

    def confirmed(self, found: Sequence[Suspect], slack: float) -> list[Conflict]:
        return _distinct(self._scores(found, slack) or [])

    def _give_up(self, what: str) -> None:
        self.is_complete = False
        self.notices.append(f"{what}; the next run goes on")

    def _scores(self, found: Sequence[Suspect], slack: float) -> list[tuple[Suspect, float]] | None:
        """Return None if the judge cannot go on."""
        judged = list(filter(self._can_judge, found))
        cosines = [each.nearness for each in judged]
        if (
            vectors := self._meaning.of(
                [s.prose for each in judged for s in (each.first, each.second)]
            )
        ) is not None:
            cosines = [float(cosine) for cosine in (vectors[::2] * vectors[1::2]).sum(axis=1)]
        close = [
            e
            for e, cosine in zip(judged, cosines, strict=True)
            if candidates.is_close(e, cosine, slack)
        ]
        comparisons: dict[Suspect, Comparison] = {}
        try:
            answers = self._judge.compare([self._shown(each) for each in close]) if close else None
            comparisons = dict(zip(close, answers, strict=True)) if answers else {}
        except (JudgeUnavailable, ModelError) as error:
            self._give_up(f"the judge stopped: {error}")
            return None
        except JudgeError as error:
            self._give_up(f"the judge's answer on a pair was refused: {error}")
            return []
        if not self._abilities.knows_the_world:  # Then rules know better which names are rivals.
            comparisons = {
                each: comparison
                for each, comparison in comparisons.items()
                if not (each.kind == candidates.NAME and each.is_plain)
            }
        return [(each, candidates.score(each, comparisons.get(each))) for each in found]

    def _can_judge(self, each: Suspect) -> bool:
        return self._abilities.compares and (
            self._abilities.any_language
            or multilingual.of(each.first.prose + each.second.prose) == "en"
        )

    def _shown(self, each: Suspect) -> tuple[str, str]:
        if not self._abilities.knows_the_world:
            return each.first.prose, each.second.prose
        first, second = (
            f"[{' > '.join((s.file, *s.headings))}] {s.prose}" for s in (each.first, each.second)
        )
        return first, second


def _suspects(stated: Sequence[Statement], postings: Postings, slack: float) -> list[Suspect]:
    least = candidates.least_nearness(slack)
    near = [(ours, *theirs) for ours in stated for theirs in postings.partners(ours, least)]
    twins = Counter(
        file for _, file in {(a.quote, b.file) for a, b, share in near if share >= _TWIN}
    )
    found = (
        candidates.suspect(ours, theirs, share, slack)
        for ours, theirs, share in near
        if not scope.are_parallel(ours, theirs, twins[theirs.file])
    )
    return list(filter(None, found))


def _distinct(scored: Iterable[tuple[Suspect, float]]) -> list[Conflict]:
    """A pair is met from both of its sides. Return each once, the strongest first."""
    ranked = sorted(scored, key=lambda pair: pair[1])
    found = {s[:2]: Conflict(s.first, s.second, score, s.kind) for s, score in ranked if score}
    return sorted(found.values(), key=lambda conflict: (-conflict.score, conflict.a, conflict.b))
