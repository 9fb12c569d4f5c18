"""Find the other answers to a question: those that disagree, and those for another case."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from truelore.conflicts import statements, topics
from truelore.conflicts.statements import Statement
from truelore.core.findings import Verdict
from truelore.project.config import Config
from truelore.retrieval.ask import spans
from truelore.retrieval.ask.scoring import ScoredQuote
from truelore.retrieval.hits import Hit
from truelore.text import quantities, statement_diff, words
from truelore.verify.filters.document_type import DocumentType, by_path

_MAX_COMPARED, _MAX_SHOWN = 12, 3
_SUPPORT_MARGIN = 0.4  # An alternative may be worded less like the question.
_MIN_OVERLAP, _MIN_SIMILARITY = 0.6, 0.5
_ABOUT_EQUAL = 0.15


class Alternatives(NamedTuple):
    contradicting: list[ScoredQuote]  # They contradict the best answer.
    other_cases: list[ScoredQuote]  # They answer as well, but for another plan or region, say.


def find(best: ScoredQuote, found: Sequence[ScoredQuote]) -> Alternatives:
    result, shown = Alternatives([], []), [best]
    others = [each for each in found if each.support >= best.support - _SUPPORT_MARGIN]
    for other in others[:_MAX_COMPARED]:
        if len(shown) == _MAX_SHOWN or any(_repeats(each, other) for each in shown):
            continue
        if _contradicts(best, other):
            result.contradicting.append(other)
            shown.append(other)
        elif _is_another_case(best, other):
            result.other_cases.append(other)
            shown.append(other)
    return result


def runner_up(best: ScoredQuote, answers: Sequence[ScoredQuote]) -> ScoredQuote | None:
    """Return another passage that would have been the answer, if it is current and differs."""
    for other in answers:
        is_new = other.hit is not best.hit and not is_variant(best, other)
        is_record = by_path(other.hit.path, Config()) is DocumentType.HISTORICAL
        if is_new and not is_record and other.hit.verdict is not Verdict.BROKEN:
            return other
    return None


def is_variant(best: ScoredQuote, other: ScoredQuote) -> bool:
    """Return True if two quotes say the same sort of thing, though perhaps with other values."""
    return words.overlap(best.quote.source, other.quote.source) >= _MIN_OVERLAP


def _contradicts(best: ScoredQuote, other: ScoredQuote) -> bool:
    is_same_document = (best.hit.source, best.hit.path) == (other.hit.source, other.hit.path)
    if is_same_document or not is_variant(best, other) or _are_siblings(best.hit, other.hit):
        return False
    from truelore.conflicts import candidates

    return bool(candidates.clear_between(_statements(best), _statements(other)))


def _are_siblings(first: Hit, second: Hit) -> bool:
    """In "Team plan" and "Pro plan", the shared word shows that the other words name cases."""
    ours, theirs = (set(words.content(each.heading)) for each in (first, second))
    shared = (ours & theirs) - set(words.content(first.text.partition("\n")[2]))
    return bool(shared and ours - theirs and theirs - ours)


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
    names = set(words.names(ours)), set(words.names(theirs))
    if best.hit.path != other.hit.path and names[0] - names[1] and names[1] - names[0]:
        return True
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


def _cases(candidate: ScoredQuote) -> frozenset[str]:
    return topics.cases(f"{candidate.hit.context} {candidate.quote.source}")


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
