"""Hold a judge's own words to the evidence that they claim to restate."""

import re

from truelore.judge import words
from truelore.judge.local import languages

_ENOUGH = 0.6


def departure(text: str, quote: str, surroundings: str = "") -> str | None:
    """Return how `text` goes beyond its quote and what stands around that, or None."""
    if words.normal(text) == words.normal(quote):
        return None
    source = f"{quote} {surroundings}"
    if extra := _digits(text) - _digits(source):
        return f"its source does not give the number {min(extra)}"
    normal = words.normal(source)
    is_translated = languages.of(text) != languages.of(quote)
    names = re.findall("`([^`]+)`", text) if is_translated else words.names(text)
    if strange := [name for name in names if words.normal(name) not in normal]:
        return f"its source does not name {min(strange)}"
    if is_translated:
        return None
    if words.coverage(text, source) < _ENOUGH or words.coverage(text, quote) < _ENOUGH / 2:
        return "it says more than its source does"
    return None


def contradiction(text: str, quote: str) -> str | None:
    """Return how a one-line restatement turns its quote around, or None."""
    if languages.of(text) != languages.of(quote):
        return None
    if bool(words.negations(text)) != bool(words.negations(quote)):
        return "it differs from its quote in a negation"
    if not words.numbers(text) <= words.numbers(quote):
        return "it differs from its quote in a number"
    return None


def _digits(text: str) -> set[str]:
    return {run for number in words.numbers(text) for run in re.findall(r"\d+", number)}
