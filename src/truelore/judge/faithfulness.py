"""Check a judge's paraphrase against the text that it claims to restate."""

import re

from truelore.judge import duplicates
from truelore.judge.local.patterns import multilingual
from truelore.text import words

_MIN_IN_SOURCE, _MIN_IN_QUOTE = 0.6, 0.3  # Shares of a paraphrase's words.
_CONDITION = re.compile(r"\b(?:only|unless|except|until)\b", re.IGNORECASE)
_ANY_CONDITION = re.compile(
    r"\b(?:only|unless|except|until|if|when|once|after|before|must|needs?|requires?)\b",
    re.IGNORECASE,
)
_AGAINST = r"\b(?:over|instead of|rather than|not|than|from)"
_REJECTED_OPTION = re.compile(r"\b(?:over|instead of|rather than) ([A-Z]\w+)")


def unsupported_part(text: str, quote: str, surroundings: str = "") -> str | None:
    """Return what `text` adds to its quote and the quote's surroundings, or None if nothing."""
    if words.normal(text) == words.normal(quote):
        return None
    source = f"{quote} {surroundings}"
    if extra := _digits(text) - _digits(source):
        return f"its source does not give the number {min(extra)}"
    normal = words.normal(source)
    is_translated = multilingual.detect_language(text) != multilingual.detect_language(quote)
    names = re.findall("`([^`]+)`", text) if is_translated else words.names(text)
    if unknown := [name for name in names if _singular(words.normal(name)) not in normal]:
        return f"its source does not name {min(unknown)}"
    if is_translated:
        return None
    if words.coverage(text, source) < _MIN_IN_SOURCE or words.coverage(text, quote) < _MIN_IN_QUOTE:
        return "it says more than its source does"
    reason = text.replace(duplicates.claim_of(text), "", 1)
    reason = re.sub(r"(?i)^\W*(?:because|since|due to|so that)", "", reason)
    if words.content(reason) and words.coverage(reason, source) < 0.5:
        return "it gives a reason that its source does not"
    return None


def contradiction(text: str, quote: str) -> str | None:
    """Return how a one-line paraphrase contradicts its quote, or None if it does not."""
    if multilingual.detect_language(text) != multilingual.detect_language(quote):
        return None
    if bool(words.negations(text)) != bool(words.negations(quote)):
        return "it differs from its quote in a negation"
    if not words.numbers(text) <= words.numbers(quote):
        return "it differs from its quote in a number"
    if duplicates.is_opposed(text, quote):
        return "it turns a limit around"
    if _CONDITION.search(duplicates.claim_of(quote)) and not _ANY_CONDITION.search(text):
        return "it leaves out its quote's condition"
    for rejected in _REJECTED_OPTION.findall(words.plain(quote)):
        name = re.escape(rejected)
        as_rejected = rf"{_AGAINST} {name}\b|{name} (?:\w+ )?(?:not|rejected)"
        if re.search(rf"\b{name}\b", text) and not re.search(as_rejected, words.plain(text)):
            return f"its quote chooses against {rejected}"
    return None


def _singular(name: str) -> str:
    """Return what a name's singular and plural both start with."""
    return re.sub(r"(?<=[a-z]{2})(?:ies|(?<=[sxh])es|s)$|(?<=[a-z]{4})y$", "", name)


def _digits(text: str) -> set[str]:
    return {run for number in words.numbers(text) for run in re.findall(r"\d+", number)}
