"""Find the other answers to a question: those that disagree, and those for another case."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from truelore.conflicts import scope, statements
from truelore.conflicts.statements import Statement
from truelore.retrieval.ask import spans
from truelore.retrieval.ask.scoring import Candidate
from truelore.text import quantities, statement_diff, words

if TYPE_CHECKING:
    from truelore.judge.base import Judge
    from truelore.judge.embeddings import Meaning

_COMPARED, _MOST_SIDES = 12, 3
_LESS_SUPPORT = 0.4  # The other side may put it in other words.
_NEAR, _ALIKE = 0.6, 0.5
_ABOUT_EQUAL = 0.15
# A page with such a title may speak of anything. One with any other is about its own subject.
_DEPARTMENTS = frozenset(
    words.content(
        """
        billing support sales pricing finance legal security operations ops engineering marketing
        product people hr onboarding help customer service team company terms wiki knowledge base
        limits quotas settings configuration setup contributing development architecture decisions
        meeting minutes internal public general staff employee benefits checklist tips working
        """
    )
)


class Sides(NamedTuple):
    against: list[Candidate]  # They contradict the best answer.
    beside: list[Candidate]  # They answer as well and differently, as for another plan or region.


class Comparer:
    def __init__(self, passages: int, meaning: "Meaning | None", judge: "Judge | None") -> None:
        self.has_failed = False  # The judge did, and rules alone decided.
        self._passages, self._meaning, self._judge = passages, meaning, judge

    def sides(self, best: Candidate, found: Sequence[Candidate]) -> Sides:
        sides, shown = Sides([], []), [best]
        others = [each for each in found if each.support >= best.support - _LESS_SUPPORT]
        for other in others[:_COMPARED]:
            if len(shown) == _MOST_SIDES or any(_repeats(each, other) for each in shown):
                continue
            if self._contradicts(best, other):
                sides.against.append(other)
                shown.append(other)
            elif _is_another_case(best, other):
                sides.beside.append(other)
                shown.append(other)
        return sides

    def _contradicts(self, best: Candidate, other: Candidate) -> bool:
        if (best.hit.source, best.hit.path) == (other.hit.source, other.hit.path):
            return False
        if words.nearness(best.quote.source, other.quote.source) < _NEAR:
            return False
        ours, theirs = _statements(best), _statements(other)
        if not ours or not theirs or _have_own_subjects(ours[0], theirs[0]):
            return False
        from truelore.conflicts import candidates

        slack = candidates.slack_for(self._passages)
        found = candidates.between(ours, theirs, slack)
        if found and (self._judge or self._meaning) and not self.has_failed:
            from truelore.conflicts.finder import Finder
            from truelore.judge.embeddings import Meaning
            from truelore.judge.local.judge import LocalJudge

            meaning = self._meaning or Meaning(lambda _: None, is_wanted=False)
            finder = Finder(self._judge or LocalJudge(meaning), meaning)
            conflicts = finder.confirmed(found, slack)
            if finder.is_complete:
                return bool(conflicts)
            self.has_failed = True
        return any(candidates.score(each, None) for each in found)


def _repeats(shown: Candidate, other: Candidate) -> bool:
    """Say whether a quote adds nothing to one that is shown."""
    if other.quote.kind == "code" or other.quote.is_pointer or other.quote in shown.whole:
        return True
    ours, theirs = shown.quote.source, other.quote.source
    return (
        words.numbers(ours) == words.numbers(theirs)
        and words.negations(f"{shown.quote.lead} {ours}")
        == words.negations(f"{other.quote.lead} {theirs}")
        and set(words.content(theirs)) <= set(words.content(ours))
    )


def _is_another_case(best: Candidate, other: Candidate) -> bool:
    """The question fits both, so to give one of them would be to guess."""
    if not other.is_answer or other.support < best.support - _ABOUT_EQUAL:
        return False
    ours, theirs = best.quote.source, other.quote.source
    found = statement_diff.between(ours, theirs)
    is_valued, is_apart = found.clashes or found.changes, _cases(best) != _cases(other)
    if is_valued and best.hit.path != other.hit.path and _measure(ours) == _measure(theirs) != "":
        return True
    if other.fit < best.fit - _ABOUT_EQUAL or found.likeness < _ALIKE:
        return False
    if best.hit.context == other.hit.context:
        # Where one only narrows the other, the question asks for the wider.
        return bool(is_valued and (is_apart or (found.only_first and found.only_second)))
    return bool(is_valued or is_apart or found.is_negated != found.is_opposite)


def _measure(text: str) -> str:
    """Return what a text's first quantity measures, if that is known and it has at most two."""
    found = quantities.read(text).quantities
    return "" if not 0 < len(found) <= 2 else found[0].noun or found[0].kind.replace("count", "")


def _cases(candidate: Candidate) -> set[str]:
    return scope.cases(f"{candidate.hit.context} {candidate.quote.source}")


@lru_cache(maxsize=64)
def _stated(path: str, context: str, text: str) -> list[Statement]:
    document, headings = spans.parsed(text, path), tuple(context.split(" > "))
    found = statements.of_document(document) if statements.is_current(document) else ()
    return [each._replace(title=headings[0], headings=headings) for each in found]


def _statements(candidate: Candidate) -> list[Statement]:
    hit, source = candidate.hit, candidate.quote.source
    return [each for each in _stated(hit.path, hit.context, hit.text) if each.quote in source]


def _have_own_subjects(first: Statement, second: Statement) -> bool:
    """Say whether the place of each names a thing of which the other is silent."""
    paths = [each.file.rsplit("/", 2) for each in (first, second)]
    if len(paths[0]) == 3 and paths[0][::2] == paths[1][::2]:  # products/*/limits.md
        return True
    said = set(words.content(f"{first.prose} {second.prose}"))
    ours, theirs = (scope.subject_of_page(" ".join(s.headings)) - said for s in (first, second))
    # In "Team plan" and "Pro plan", the shared word shows that each is one of a kind.
    general = frozenset() if ours & theirs - _DEPARTMENTS else _DEPARTMENTS
    return bool(ours - theirs - general and theirs - ours - general)
