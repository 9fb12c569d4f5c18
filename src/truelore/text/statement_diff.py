"""How two statements differ, as far as rules can tell: in a quantity, a negation or a word."""

import re
from collections import Counter
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from truelore.text import quantities, words
from truelore.text.quantities import Quantity

_OPPOSITES = """
    required/optional mandatory/optional must/optional public/private before/after enabled/disabled
    最小/最大 最低/最高 include/exclude internal/external manually/automatically manual/automatic
    paid/unpaid increase/decrease minimum/maximum encouraged/discouraged start/end open/closed
    synchronous/asynchronous limited/unlimited eligible/ineligible supported/unsupported
    always/sometimes highest/lowest remote/onsite refundable/nonrefundable encrypted/unencrypted
    """.split()
_ALTERNATIVES = """
    npm/pnpm/yarn/bun pip/poetry/uv/pipenv tabs/spaces rebase/squash jest/vitest/mocha
    pytest/unittest camelcase/snake_case/pascalcase maven/gradle
    """.split()
_OPPOSITE_OF = {
    (words.content(first)[0], words.content(second)[0])
    for group in (*_OPPOSITES, *_ALTERNATIVES)
    for first, second in permutations(group.split("/"), 2)
}
_NAMES_A_LIMIT = re.compile(
    r"\b(?:limit\w*|max(?:imum)?|min(?:imum)?|quota|cap(?:ped)?|threshold|deadline)\b"
)
_NEGATION = re.compile(
    r"\b(?:not(?! (?:only|just)\b.{0,300}\b(?:but|also|too|as well)\b)"
    r"|no(?! (?:more|less|later|fewer|longer) than| matter)|never|none"
    r"|neither|nobody|nothing|cannot|avoid|forbid(?:s|den)?|prohibit(?:s|ed)|banned|disallow\w*"
    r"|nichts?|nie(?:mals)?|kein\w*)\b|n't\b|ない|ません|禁止|不可|不要"
)
_OPENING = re.compile(r"^.{0,20}\b(?:note|remember|ensure|sure|means|aware|fact|mind) that\b")
_CONTRAST = re.compile(r"(?:,| ?[—–]| -+) ?not [^,;.]*")  # "Use A, not B" does not negate A.
# A negation in one of these clauses does not negate the statement.
_SUBORDINATE_CLAUSE = re.compile(
    r"\([^()]*\)|\b(?:if|when|unless|because|so that|since|whether|that|who|which)\b[^,;.]*"
)
MODAL = frozenset(
    words.content(
        "not no never none cannot don doesn isn aren won didn shouldn mustn always must should "
        "may shall "
        "need needs required allowed permitted forbidden prohibited banned avoid please all every "
        "each"
    )
)


class Differences(NamedTuple):
    conflicting: int  # Quantities that cannot both hold,
    doubtful: int  # those that clash with their likeliest counterpart only,
    changes: int  # those that are merely not equal, such as two thresholds,
    matches: int  # those that agree,
    unmatched: int  # and those of the second statement that the first does not speak of.
    is_negated: bool
    is_opposite: bool
    only_first: frozenset[str]  # The other words that each has alone,
    only_second: frozenset[str]
    shared: frozenset[str]  # and those that both have.

    @property
    def covered(self) -> float:
        """The share of the shorter statement's words that the longer has too."""
        alone = min(len(self.only_first), len(self.only_second))
        return len(self.shared) / (len(self.shared) + alone or 1)

    @property
    def similarity(self) -> float:
        return len(self.shared) / (len(self.shared | self.only_first | self.only_second) or 1)


@lru_cache(maxsize=8192)
def subject(text: str) -> frozenset[str]:
    """Return the words that say what a statement is about, whatever it says of that."""
    return frozenset(words.content(quantities.read(text).rest)) - MODAL


def is_negative(text: str) -> bool:
    return bool(_NEGATION.search(_SUBORDINATE_CLAUSE.sub("", _stated(text))))


def _stated(text: str) -> str:
    return _CONTRAST.sub("", _OPENING.sub("", words.OBLIGATION.sub("", words.normal(text))))


def _quantities(text: str) -> tuple[Quantity, ...]:
    """In "the limit is 100", the number is a limit, though no word before it says so."""
    found, rest = quantities.read(text)
    named = _NAMES_A_LIMIT.search(rest)
    if not named or len(found) != 1 or found[0].bound:
        return found
    return (found[0]._replace(bound="floor" if named[0].startswith("min") else "cap"),)


def _relation(quantity: Quantity, theirs: tuple[Quantity, ...]) -> str:
    if not (others := quantities.counterparts(quantity, theirs)):
        return "unmatched"
    if not any(map(quantity.allows, others)):
        is_named = quantity.noun and quantity.noun == others[0].noun
        same_kind = [each for each in theirs if each.kind == quantity.kind and not is_named]
        return "doubts" if any(map(quantity.allows, same_kind)) else "clashes"
    is_two_limits = quantity.bound and all(each.bound for each in others)
    is_two_limits = is_two_limits and not any(map(quantity.equals, others))
    ends = quantity.value, quantity.upto
    are_two_ranges = quantity.kind in ("time", "count", "percent", "$") and all(
        ends[0] < ends[1] and each.value < each.upto and (each.value, each.upto) != ends
        for each in others
    )
    return "changes" if is_two_limits or are_two_ranges else "matches"


def between(first: str, second: str) -> Differences:
    theirs = _quantities(first)
    counts = Counter(_relation(each, theirs) for each in _quantities(second))
    ours, their_words = subject(first), subject(second)
    stems = set(words.content(first)), set(words.content(second))
    opposed = [
        (a, b) for a, b in _OPPOSITE_OF if a in stems[0] - stems[1] and b in stems[1] - stems[0]
    ]
    opposites = {word for pair in opposed for word in pair}
    is_negated = is_negative(first) != is_negative(second)
    if (ours <= their_words or their_words <= ours) and len(ours ^ their_words) <= 3:
        # Where all else is the same, a negation counts in any clause.
        negations = [len(_NEGATION.findall(_stated(text))) for text in (first, second)]
        is_negated = abs(negations[0] - negations[1]) == 1 and (
            is_negated or len(ours) > 3 * len(ours ^ their_words)
        )
    return Differences(
        counts["clashes"],
        counts["doubts"],
        counts["changes"],
        counts["matches"],
        counts["unmatched"],
        is_negated,
        bool(opposed),
        ours - their_words - opposites,
        their_words - ours - opposites,
        ours & their_words,
    )
