"""Tell from their words alone that two statements say opposite things.

Rules cannot tell a synonym from another subject. So they speak only where the two are one sentence
but for a value, a negation or a name, and leave every other pair to a language model.
"""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from truelore.text import quantities, statement_diff, words
from truelore.text.quantities import Quantity
from truelore.text.statement_diff import Differences

VALUE, NEGATION, NAME, MEANING = "value", "negation", "name", "meaning"

# Words that lead up to a statement and do not narrow it, unlike "On Windows," or "If it fails,".
_OPENING = re.compile(
    r"(?i)(?:(?:[a-z']+ ){0,3}(?:note|remember|aware|mind) that"
    r"|(?!(?:if|when|unless|until|while|once|after|before|during|except|for|in|on|with\w*|by|from"
    r"|to|otherwise)\b)[a-z']+(?-i:(?: [a-z']+){0,3}),) "
)
# A phrase with one of these makes a statement an exception to the same statement without it.
_NARROWS = re.compile(
    r"\b(?:if|when\w*|unless|until|while|after|before|during|except|only|for|in|on|with\w*|but"
    r"|per|each|[a-z]*\d\w*)\b"
)
# Ways to say that a number is a limit.
_LIMIT = frozenset(words.content("rate limit maximum max minimum min allows up"))
_MEASURES = ("time", "period", "percent", "size", "$", "€", "£", "¥", "weekday", "clock")
# Many versions are supported or released, but only one is the required or the current one.
_ONE_VERSION = re.compile(r"(?i)\b(?:requir|need|must|minim|default|current|latest|uses?\b|pin)")
_ONE_NAME = re.compile(
    r"(?i)\b(?:(?:main|primary|default|official|only|sole) (?:[\w-]+ ){1,2}(?:is|are)"
    r"|(?:is|are) (?:our|the) (?:main|primary|default|official|only|sole)|source of truth"
    r"|system of record|owned by|headquarter\w*|(?:based|hosted|stored|written|tracked) (?:in|on)"
    r"|(?:we|always) use)\b"
)
# A number that names a thing: "A 404 means", "Tier 2 customers", "in region 3".
_NUMBERED = re.compile(
    r"(?:^(?:An?|The|[A-Z][a-z]*[a-rt-z])|\b(?:in|for|of|on|the) [a-z]*[a-rt-z]) \d"
)
# In Japanese, a denial before the last verb belongs to a clause within the statement.
_INNER_DENIAL = re.compile(r"(?:ない|ません)(?:ため|ので|から|とき|場合|ことが|」)")
_MAX_EXTRA_WORDS = 3
_SHORT = 6


class Dispute(NamedTuple):
    kind: str
    diff: Differences
    values: tuple[Quantity, ...] = ()  # Those on which they differ.


def dispute(first: str, second: str) -> Dispute | None:
    """Return what the two disagree on, or None if rules cannot tell."""
    # Two different openings could be two conditions, so only one is left out at a time.
    readings = (first, second), (_without_opening(first), second), (first, _without_opening(second))
    found = (_dispute(*sorted(pair, key=_length, reverse=True)) for pair in dict.fromkeys(readings))
    return next(filter(None, found), None)


def _length(text: str) -> tuple[int, int, str]:
    return len(statement_diff.subject(text)), len(text), text


def _without_opening(text: str) -> str:
    opening = _OPENING.match(text)
    return text[opening.end() :] if opening and not words.numbers(opening[0]) else text


def _dispute(longer: str, shorter: str) -> Dispute | None:
    if len(statement_diff.subject(shorter) - statement_diff.subject(longer) - _LIMIT) > 1:
        return None  # Most pairs end here, and the full comparison is slow.
    diff = statement_diff.between(longer, shorter)
    if not diff.shared or not _in_one_order(longer, shorter, diff):
        return None
    if diff.conflicting or diff.changes:
        values = _differing_values(longer, shorter)
        is_alike = not (diff.is_negated or diff.is_opposite) and _only_adds_detail(longer, diff)
        return Dispute(VALUE, diff, values) if values and is_alike else None
    if diff.doubtful or len({len(quantities.read(t).quantities) for t in (longer, shorter)}) > 1:
        return None
    if diff.is_negated != diff.is_opposite:
        is_same = not (diff.only_first or diff.only_second) and _differ_once(longer, shorter)
        return Dispute(NEGATION, diff) if is_same else None
    return Dispute(NAME, diff) if _differ_in_name(longer, shorter, diff) else None


def _stems(text: str) -> tuple[str, ...]:
    return words.content(quantities.read(text).rest)


def _in_one_order(longer: str, shorter: str, diff: Differences) -> bool:
    """In another order, the same words can have other roles. Of two words, they seldom do."""
    first, second = ([word for word in _stems(t) if word in diff.shared] for t in (longer, shorter))
    return first == second or len(first) == len(second) <= 2


def _differ_once(longer: str, shorter: str) -> bool:
    """Say whether one place differs. "Optional keys are optional" differs in two from its twin."""
    first, second = (words.normal(text).split() for text in (longer, shorter))
    if words.is_unspaced(longer):
        return not _INNER_DENIAL.search(f"{longer} {shorter}")
    if len(first) < _SHORT:
        return True  # As in "Deploys are allowed" and "Never deploy".
    changes = SequenceMatcher(None, first, second, autojunk=False).get_opcodes()
    if changes[-1][0] in ("insert", "delete"):
        return False  # A negation at the end, as in "so you don't have to", is a remark.
    changed = [first[a:b] + second[c:d] for tag, a, b, c, d in changes if tag != "equal"]
    meaningful = [each for each in changed if words.content(" ".join(each))]
    return len(meaningful) == 1 and len(meaningful[0]) <= _MAX_EXTRA_WORDS + 1


def _only_adds_detail(longer: str, diff: Differences) -> bool:
    """Say whether the words that only one has are a few at its end, which set no condition."""
    extra = diff.only_first - _LIMIT
    if diff.only_second - _LIMIT or len(extra) > _MAX_EXTRA_WORDS:
        return False
    tokens = words.normal(longer).split()
    added = [at for at, token in enumerate(tokens) if extra.intersection(words.content(token))]
    if not added:
        return not extra
    tail = " ".join(tokens[max(added[0] - 2, 0) :])
    is_last = diff.shared.isdisjoint(words.content(" ".join(tokens[added[0] :])))
    return is_last and not _NARROWS.search(re.sub(r"^\W*\d\S*", "", tail))


def _differing_values(first: str, second: str) -> tuple[Quantity, ...]:
    """Return the quantities that differ, or none if one of them only says which thing is meant."""
    ours, theirs = (quantities.read(text).quantities for text in (first, second))
    if len(ours) != len(theirs):
        return ()
    differing = [(a, b) for a, b in zip(ours, theirs, strict=True) if not _are_equal(a, b)]
    # A monthly price and a yearly one differ twice, as do two rows of one table.
    if len({(a.span, b.span) for a, b in differing}) != 1:
        return ()
    a, b = differing[0]
    is_value = a.kind == b.kind and _is_value(a, first) and _is_value(b, second)
    return (a, b) if is_value else ()


def _are_equal(a: Quantity, b: Quantity) -> bool:
    are_ranges = a.kind in _MEASURES and a.value < a.upto and b.value < b.upto
    return (a.value, a.upto) == (b.value, b.upto) if are_ranges else a.equals(b)


def _is_value(quantity: Quantity, text: str) -> bool:
    """Tell "listens on port 80" and "needs 2 approvals" from "region 2 follows the process"."""
    if quantity.kind in _MEASURES or quantity.bound or words.is_unspaced(text):
        return True
    if quantity.kind == "version":
        return bool(_ONE_VERSION.search(text))
    if quantity.kind == "count" and quantity.noun:
        return not _NUMBERED.search(text)
    return quantity.kind != "ordinal" and bool(re.search(r"(?:\d|\b[A-Z][a-z]+)\W*$", text))


def _differ_in_name(longer: str, shorter: str, diff: Differences) -> bool:
    """Say whether each names another choice for a role that only one can fill."""
    if diff.is_negated or not len(diff.only_first) == len(diff.only_second) == 1:
        return False
    for text, own in ((longer, diff.only_first), (shorter, diff.only_second)):
        names = words.content(" ".join(words.names(text)))
        if not (own <= set(names) and _ONE_NAME.search(text)):
            return False
        # In "Atlas is owned by Finance", only the last name fills the role.
        if _stems(text).index(min(own)) == 0:
            return False
    return True
