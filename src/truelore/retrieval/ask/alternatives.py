"""Find the other answers to a question: those that disagree, and those for another case."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from truelore.conflicts import scope, statements
from truelore.conflicts.statements import Statement
from truelore.retrieval.ask import spans
from truelore.retrieval.ask.scoring import ScoredQuote
from truelore.text import quantities, statement_diff, words

if TYPE_CHECKING:
    from truelore.judge.base import Judge
    from truelore.judge.embeddings import Embeddings

_MAX_COMPARED, _MAX_SHOWN = 12, 3
_SUPPORT_MARGIN = 0.4  # An alternative may be worded less like the question.
_MIN_OVERLAP, _MIN_SIMILARITY = 0.6, 0.5
_ABOUT_EQUAL = 0.15
# A page with such a title may cover any subject. Any other title names the page's subject.
_GENERAL_TITLES = frozenset(
    words.content(
        """
        billing support sales pricing finance legal security operations ops engineering marketing
        product people hr onboarding help customer service team company terms wiki knowledge base
        limits quotas settings configuration setup contributing development architecture decisions
        meeting minutes internal public general staff employee benefits checklist tips working
        """
    )
)


class Alternatives(NamedTuple):
    contradicting: list[ScoredQuote]  # They contradict the best answer.
    other_cases: list[ScoredQuote]  # They answer as well, but for another plan or region, say.


class AlternativeFinder:
    def __init__(
        self, passages: int, embeddings: "Embeddings | None", judge: "Judge | None"
    ) -> None:
        self.has_failed = False  # The judge failed, so rules alone decided.
        self._passages, self._embeddings, self._judge = passages, embeddings, judge

    def find(self, best: ScoredQuote, found: Sequence[ScoredQuote]) -> Alternatives:
        result, shown = Alternatives([], []), [best]
        others = [each for each in found if each.support >= best.support - _SUPPORT_MARGIN]
        for other in others[:_MAX_COMPARED]:
            if len(shown) == _MAX_SHOWN or any(_repeats(each, other) for each in shown):
                continue
            if self._contradicts(best, other):
                result.contradicting.append(other)
                shown.append(other)
            elif _is_another_case(best, other):
                result.other_cases.append(other)
                shown.append(other)
        return result

    def _contradicts(self, best: ScoredQuote, other: ScoredQuote) -> bool:
        if (best.hit.source, best.hit.path) == (other.hit.source, other.hit.path):
            return False
        if words.overlap(best.quote.source, other.quote.source) < _MIN_OVERLAP:
            return False
        ours, theirs = _statements(best), _statements(other)
        if not ours or not theirs or _have_own_subjects(ours[0], theirs[0]):
            return False
        from truelore.conflicts import candidates

        return bool(candidates.clear_between(ours, theirs))


def _repeats(shown: ScoredQuote, other: ScoredQuote) -> bool:
    """Return True if a quote adds nothing to one that is shown."""
    if other.quote.kind == "code" or other.quote.only_refers or other.quote in shown.whole:
        return True
    ours, theirs = shown.quote.source, other.quote.source
    return (
        words.numbers(ours) == words.numbers(theirs)
        and words.negations(f"{shown.quote.lead} {ours}")
        == words.negations(f"{other.quote.lead} {theirs}")
        and set(words.content(theirs)) <= set(words.content(ours))
    )


def _is_another_case(best: ScoredQuote, other: ScoredQuote) -> bool:
    """Return True if the question fits both, so that giving only one would be a guess."""
    if not other.is_answer or other.support < best.support - _ABOUT_EQUAL:
        return False
    ours, theirs = best.quote.source, other.quote.source
    found = statement_diff.between(ours, theirs)
    values_differ, cases_differ = found.conflicting or found.changes, _cases(best) != _cases(other)
    if (
        values_differ
        and best.hit.path != other.hit.path
        and _measure(ours) == _measure(theirs) != ""
    ):
        return True
    if other.fit < best.fit - _ABOUT_EQUAL or found.similarity < _MIN_SIMILARITY:
        return False
    if best.hit.context == other.hit.context:
        # Where one only narrows the other, the question asks for the wider.
        return bool(values_differ and (cases_differ or (found.only_first and found.only_second)))
    return bool(values_differ or cases_differ or found.is_negated != found.is_opposite)


def _measure(text: str) -> str:
    """Return what a text's first quantity measures, if that is known and it has at most two."""
    found = quantities.read(text).quantities
    if not 0 < len(found) <= 2:
        return ""
    return found[0].noun or found[0].kind.replace("count", "")


def _cases(candidate: ScoredQuote) -> set[str]:
    return scope.cases(f"{candidate.hit.context} {candidate.quote.source}")


@lru_cache(maxsize=64)
def _parse_statements(path: str, context: str, text: str) -> list[Statement]:
    document, headings = spans.parsed(text, path), tuple(context.split(" > "))
    found = statements.of_document(document) if statements.is_current(document) else ()
    return [each._replace(title=headings[0], headings=headings) for each in found]


def _statements(candidate: ScoredQuote) -> list[Statement]:
    hit, source = candidate.hit, candidate.quote.source
    return [
        each for each in _parse_statements(hit.path, hit.context, hit.text) if each.quote in source
    ]


def _have_own_subjects(first: Statement, second: Statement) -> bool:
    """Return True if each one's path or headings name a subject that the other's do not."""
    paths = [each.file.rsplit("/", 2) for each in (first, second)]
    if len(paths[0]) == 3 and paths[0][::2] == paths[1][::2]:  # products/*/limits.md
        return True
    said = set(words.content(f"{first.prose} {second.prose}"))
    ours, theirs = (scope.subject_of_page(" ".join(s.headings)) - said for s in (first, second))
    # In "Team plan" and "Pro plan", the shared word shows that the other words name cases.
    general = frozenset() if ours & theirs - _GENERAL_TITLES else _GENERAL_TITLES
    return bool(ours - theirs - general and theirs - ours - general)
