"""Check a judge's restatement of a decision against the record."""

from truelore.documents.decision_records.records import Record
from truelore.documents.decision_records.sections import Role
from truelore.judge import duplicates, faithfulness
from truelore.judge.local.decisions import passages
from truelore.judge.local.patterns import multilingual
from truelore.text import sentences, words

_MIN_IN_QUOTE = 0.3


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
    if words.coverage(line, quote) > 0.8:  # Its reason is the quote's own, so that is checked too.
        claim = line
    # A quote may go on after the decision, with numbers and negations of its own.
    stated = [quote, *(each.text for each in sentences.of_text(quote)[:1])]
    causes = [
        faithfulness.contradiction(claim, q) for q in (*stated, *map(duplicates.claim_of, stated))
    ]
    return causes[0] if all(causes) else None
