"""Check a judge's restatement of a decision against the record."""

import re
from itertools import dropwhile

from truelore.documents.decision_records.records import Record
from truelore.documents.decision_records.sections import Role
from truelore.judge import duplicates, faithfulness
from truelore.judge.local.decisions import passages
from truelore.judge.local.patterns import multilingual
from truelore.review import evidence
from truelore.text import sentences, words

_MIN_IN_QUOTE = 0.3
_AGAINST = re.compile(r"(?i)^(?:not|instead of|rather than)\b")
_CLAUSE_END = re.compile(r"[,;:.] |[()]| (?:because|since|so|but|and) | (?=instead of|rather than)")
_SCOPE_END = re.compile(r"[;.] | (?:because|since|so|but) ")  # No negation reaches past it.
# In "A instead of B for C", only B lost.
_LOSER = re.compile(r"\b((?:instead of|rather than) [^,;]{1,80}?) (?=(?:for|to|in|when|as) )")
_MARKUP = re.compile(r"\]\([^()\s]{0,500}\)|\]\[[^\[\]]{0,100}\]| <[^<>\s]{1,500}>(?=`_)|[\[\]*_`]")


def find_unmarked(quote: str, text: str) -> tuple[int, int] | None:
    """Return the span of a quote that leaves out the text's link syntax or emphasis."""
    marks = [match.span() for match in _MARKUP.finditer(text)]
    if not (span := evidence.find(_MARKUP.sub("", quote), _MARKUP.sub("", text))):
        return None
    start, end = span
    for first, last in marks:  # Those at either edge become part of the quote.
        start += last - first if first < start else 0
        end += last - first if first <= end else 0
    return start, end


def fault(line: str, text: str, record: Record, start: int, end: int) -> str | None:
    """Return why `line` cannot stand for the decision in `text[start:end]`, or None.

    The decision must keep to its quote. The reason may come from anywhere in the record.
    """
    quote, whole = passages.plain(text[start:end]), text[record.start : record.end]
    roles = {part.role for part in record.sections if part.start < end and part.end > start}
    states_it = roles - {Role.CONTEXT, Role.OPTIONS, Role.DRAWBACKS, Role.CONSEQUENCES}
    if record.of_role(Role.DECISION) and not states_it:
        return "its quote is not from the record's decision"
    restated = [each.text for each in sentences.of_text(line)]
    if not restated:
        return "it quotes no statement"
    if cause := faithfulness.unsupported_part(line, f"{record.title} {whole}"):
        return cause
    claim = duplicates.claim_of(restated[0])
    is_translated = multilingual.detect_language(line) != multilingual.detect_language(quote)
    if is_translated or f"{words.normal(quote)}." in f"{words.normal(line)}.":
        return None
    if words.overlap(claim, quote) < _MIN_IN_QUOTE and words.coverage(record.title, claim) < 0.5:
        return "it says something other than its quote"
    if bool(words.negations(claim)) == bool(words.negations(quote)):
        cause = faithfulness.contradiction(claim, quote)
    return cause or _contradicting_clause(line, quote)


def _contradicting_clause(line: str, quote: str) -> str | None:
    """Both texts hold more than the decision, so each clause is compared with its counterpart."""
    theirs, ours = _clauses(quote), _clauses(line)
    denied = [each for each in _clauses(_SCOPE_END.split(line)[0]) if _is_negated(each)]
    scope = " ".join(
        clause
        for part in _SCOPE_END.split(quote)
        for clause in dropwhile(lambda each: not _is_negated(each), _clauses(part))
    )
    if denied and all(words.coverage(_AGAINST.sub("", each), scope) >= 0.6 for each in denied):
        return None  # Both deny the same, in whatever order of words.
    for index, clause in enumerate(ours):
        subject = _AGAINST.sub("", clause)
        shares = {True: 0.0, False: 0.0}  # By whether the counterpart agrees.
        for each in theirs:
            agrees = _is_negated(each) == _is_negated(clause)
            shares[agrees] = max(shares[agrees], words.coverage(subject, each))
        if shares[False] > max(shares[True], 0.6 if index else 0):
            return "it differs from its quote in a negation"
    return None


def _clauses(text: str) -> list[str]:
    return [each for each in _CLAUSE_END.split(_LOSER.sub(r"\1, ", text)) if words.content(each)]


def _is_negated(clause: str) -> bool:
    return bool(words.negations(clause)) or bool(_AGAINST.match(clause))
