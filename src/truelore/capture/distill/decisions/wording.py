"""Check a judge's restatement of a decision against the record."""

import re

from truelore.documents.decision_records.records import Record
from truelore.documents.decision_records.sections import Role
from truelore.judge import duplicates, faithfulness
from truelore.judge.local.decisions import passages
from truelore.judge.local.patterns import multilingual
from truelore.text import sentences, words

_MIN_IN_QUOTE = 0.3
_AGAINST = re.compile(r"(?i)^(?:not|instead of|rather than)\b")
_CLAUSE_END = re.compile(r"[,;:.] |[()]| (?:because|since|so|but|and) | (?=instead of|rather than)")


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
    theirs = [each for each in _CLAUSE_END.split(quote) if words.content(each)]
    ours = [each for each in _CLAUSE_END.split(line) if words.content(each)]
    for index, clause in enumerate(ours):
        subject = _AGAINST.sub("", clause)
        closest = max(theirs, key=lambda each: words.coverage(subject, each), default="")
        is_counterpart = words.coverage(subject, closest) > (0.6 if index else 0)
        if is_counterpart and _is_negated(clause) != _is_negated(closest):
            return "it differs from its quote in a negation"
    return None


def _is_negated(clause: str) -> bool:
    return bool(words.negations(clause)) or bool(_AGAINST.match(clause))
