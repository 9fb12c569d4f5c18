"""Answer a question from ranked passages, with citations, or say that they do not answer it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from truelore.core.findings import Verdict
from truelore.judge.base import Judge, JudgeError
from truelore.retrieval import search
from truelore.retrieval.ask import alternatives, scoring
from truelore.retrieval.ask.answer import LOCAL, Answer, abstain, distinct, from_quotes, from_text
from truelore.retrieval.ask.question import TermCounts, read
from truelore.retrieval.ask.scoring import ScoredQuote
from truelore.retrieval.hits import Hit
from truelore.retrieval.stores import SearchSnapshot

if TYPE_CHECKING:
    from truelore.judge.embeddings import Embeddings

DEPTH = 20  # How many hits to pass to `answer`.
_QUICK_DEPTH = 8
_JUDGE_PASSAGES = 6
# A quote that answers replaces a higher one that does not, if it is close or has full support.
_MARGIN, _FULL_SUPPORT = 0.15, 0.9
_SHORT = 300  # Characters.


class _SnapshotCounts:
    def __init__(self, snapshot: SearchSnapshot) -> None:
        self._snapshot = snapshot
        self.passages = snapshot.store.frequencies([], snapshot.view, True).total

    def count(self, phrase: str) -> int:
        return self._snapshot.store.frequencies([phrase], self._snapshot.view, True).counts[phrase]


def ask(searcher: search.Searcher, question: str, judge: Judge | None = None) -> Answer:
    """Search and answer, with embeddings too if the searcher has loaded its model."""
    embeddings = None
    if searcher.model:
        from truelore.judge.embeddings import Embeddings

        embeddings = Embeddings.from_model(searcher.model)
    with searcher.pinned() as snapshot:
        hits = searcher.search(question, DEPTH)
        return answer(question, hits, _SnapshotCounts(snapshot), embeddings, judge)


def quick_answer(snapshot: SearchSnapshot, question: str) -> Answer:
    """Answer quickly, for a gate: by keywords, from fewer hits, without verdicts or conflicts."""
    hits = search.ranked_hits(snapshot, question, _QUICK_DEPTH)
    found = scoring.candidates(read(question, _SnapshotCounts(snapshot)), hits)
    if best := _best(found):
        return from_quotes(best, alternatives.Alternatives([], []), found)
    return abstain(found)


def answer(
    question: str,
    hits: Sequence[Hit],
    counts: TermCounts,
    embeddings: "Embeddings | None" = None,
    judge: Judge | None = None,
) -> Answer:
    """Hits come best first. Without `embeddings` and `judge`, nothing is loaded, read or sent."""
    asked = read(question, counts)
    found = scoring.candidates(asked, hits, embeddings)
    best, name = _best(found), judge.name if judge else LOCAL
    if not best:
        quoted = abstain(found)
    else:
        finder = alternatives.AlternativeFinder(counts.passages, embeddings, judge)
        others = finder.find(best, found)
        quoted = from_quotes(best, others, found)
        if finder.has_failed:
            quoted = quoted.with_notices(f"Rules alone compared the sources, as {name} failed.")
        if others.contradicting:  # A disagreement is always quoted, never rewritten.
            return quoted if finder.has_failed else quoted._replace(judge=name)
    if not judge or not found:
        return quoted
    return _by_judge(judge, asked.text, found, quoted)


def _best(found: Sequence[ScoredQuote]) -> ScoredQuote | None:
    answers = [each for each in found if each.is_answer]
    if not answers:
        return None
    first = answers[0]
    if first.rank_score < found[0].rank_score - _MARGIN and first.support < _FULL_SUPPORT:
        return None
    as_good = (each for each in answers if each.support >= min(first.support, _FULL_SUPPORT))
    not_broken = (each for each in as_good if each.hit.verdict is not Verdict.BROKEN)
    return _extended(next(not_broken, first), found)


def _extended(best: ScoredQuote, found: Sequence[ScoredQuote]) -> ScoredQuote:
    """Add a sentence of the same passage that answers nearly as well, while the answer is short."""
    if best.quote.kind != "sentence" or sum(len(each.source) for each in best.whole) > _SHORT:
        return best
    for each in found:
        is_close = each.is_answer and each.fit >= best.fit - _MARGIN
        is_new = each.quote.kind == "sentence" and each.quote not in best.whole
        if is_close and is_new and each.hit is best.hit:
            both = dict.fromkeys((*best.whole, *each.whole))
            return best._replace(whole=sorted(both, key=lambda quote: quote.start))
    return best


def _by_judge(judge: Judge, question: str, found: Sequence[ScoredQuote], quoted: Answer) -> Answer:
    from truelore.retrieval.ask import generate

    hits = [each.hit for each in found]
    if quoted.citations and quoted.citations[0].verdict is not Verdict.BROKEN:
        hits = [quoted.citations[0], *(hit for hit in hits if hit.verdict is not Verdict.BROKEN)]
    hits = distinct(hits)
    allowed = [hit for hit in hits if judge.may_read(hit.path, hit.access)]
    if allowed[:1] != hits[:1]:  # Without the best passage, it would give a worse answer or none.
        return quoted
    try:
        written = generate.write(judge, question, allowed[:_JUDGE_PASSAGES])
    except JudgeError as error:
        return quoted.with_notices(f"Quoted instead, as {judge.name} failed: {error}.")
    if written is None:
        return quoted
    dropped = [f"A sentence by {judge.name} was dropped: {cause}." for cause in written.dropped]
    if written.sentences:
        return from_text(written.sentences, found)._replace(judge=judge.name).with_notices(*dropped)
    if dropped:
        return quoted.with_notices(*dropped)
    return abstain(found)._replace(judge=judge.name)
