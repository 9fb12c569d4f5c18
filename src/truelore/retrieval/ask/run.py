"""Answer a question from ranked passages, with citations, or say that they do not answer it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from truelore.core.findings import Verdict
from truelore.judge.base import Judge, JudgeError
from truelore.retrieval import search
from truelore.retrieval.ask import alternatives, scoring
from truelore.retrieval.ask import answer as replies
from truelore.retrieval.ask import question as questions
from truelore.retrieval.ask.answer import Answer
from truelore.retrieval.ask.question import Rarity
from truelore.retrieval.ask.scoring import Candidate
from truelore.retrieval.hits import Hit
from truelore.retrieval.stores import Shelf

if TYPE_CHECKING:
    from truelore.judge.embeddings import Meaning

__all__ = ["DEPTH", "Answer", "answer", "ask", "on_shelf"]

DEPTH = 20  # How many hits to hand in.
_BRIEF = 8
_PASSAGES_FOR_A_JUDGE = 6
# A quote that answers stands in for a higher one that does not, if it is near or has full support.
_RUNNER_UP, _FULL = 0.15, 0.9
_SHORT = 300


class _Counts:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self.passages = shelf.store.frequencies([], shelf.view, True).total

    def holding(self, phrase: str) -> int:
        return self._shelf.store.frequencies([phrase], self._shelf.view, True).counts[phrase]


def ask(searcher: search.Searcher, question: str, judge: Judge | None = None) -> Answer:
    """Search and answer, by meaning too if the searcher has loaded its model."""
    meaning = None
    if searcher.model:
        from truelore.judge.embeddings import Meaning

        meaning = Meaning.of_model(searcher.model)
    with searcher.pinned() as shelf:
        return answer(question, searcher.search(question, DEPTH), _Counts(shelf), meaning, judge)


def on_shelf(shelf: Shelf, question: str) -> Answer:
    """Answer quickly, for a gate: by keywords, from fewer hits, with no verdicts or other sides."""
    hits = search.ranked_hits(shelf, question, _BRIEF)
    found = scoring.candidates(questions.read(question, _Counts(shelf)), hits)
    best = _best(found)
    return (
        replies.quoted(best, alternatives.Sides([], []), found)
        if best
        else replies.abstention(found)
    )


def answer(
    question: str,
    hits: Sequence[Hit],
    rarity: Rarity,
    meaning: "Meaning | None" = None,
    judge: Judge | None = None,
) -> Answer:
    """The hits come best first. Without `meaning` and `judge`, nothing is loaded, read or sent."""
    asked = questions.read(question, rarity)
    found = scoring.candidates(asked, hits, meaning)
    best, name = _best(found), judge.name if judge else replies.LOCAL
    if not best:
        quoted = replies.abstention(found)
    else:
        comparer = alternatives.Comparer(rarity.passages, meaning, judge)
        others = comparer.sides(best, found)
        quoted = replies.quoted(best, others, found)
        if comparer.has_failed:
            quoted = quoted.noting(f"Rules alone compared the sources, as {name} failed.")
        if others.against:  # No prose may smooth that over.
            return quoted if comparer.has_failed else quoted._replace(judge=name)
    if not judge or not found:
        return quoted
    return _by_judge(judge, asked.text, found, quoted)


def _best(found: Sequence[Candidate]) -> Candidate | None:
    answers = [each for each in found if each.is_answer]
    if not answers or (
        answers[0].merit < found[0].merit - _RUNNER_UP and answers[0].support < _FULL
    ):
        return None
    sound = (
        each
        for each in answers
        if each.hit.verdict is not Verdict.BROKEN and each.support >= min(answers[0].support, _FULL)
    )
    return _rounded_out(next(sound, answers[0]), found)


def _rounded_out(best: Candidate, found: Sequence[Candidate]) -> Candidate:
    """Add a sentence of the same passage that answers nearly as well, while the answer is short."""
    if best.quote.kind != "sentence" or sum(len(each.source) for each in best.whole) > _SHORT:
        return best
    for each in found:
        is_close = (
            each.is_answer and each.quote.kind == "sentence" and each.fit >= best.fit - _RUNNER_UP
        )
        if is_close and each.hit is best.hit and each.quote not in best.whole:
            both = dict.fromkeys((*best.whole, *each.whole))
            return best._replace(whole=sorted(both, key=lambda quote: quote.start))
    return best


def _by_judge(judge: Judge, question: str, found: Sequence[Candidate], quoted: Answer) -> Answer:
    from truelore.retrieval.ask import generate

    hits = [each.hit for each in found]
    if quoted.citations and quoted.citations[0].verdict is not Verdict.BROKEN:
        hits = [quoted.citations[0], *(hit for hit in hits if hit.verdict is not Verdict.BROKEN)]
    try:
        written = generate.write(judge, question, replies.distinct(hits)[:_PASSAGES_FOR_A_JUDGE])
    except JudgeError as error:
        return quoted.noting(f"Quoted instead, as {judge.name} failed: {error}.")
    if written is None:
        return quoted
    dropped = [f"A sentence by {judge.name} was dropped: {cause}." for cause in written.dropped]
    if written.kept:
        return replies.written(written.kept, found)._replace(judge=judge.name).noting(*dropped)
    if dropped:
        return quoted.noting(*dropped)
    return replies.abstention(found)._replace(judge=judge.name)
