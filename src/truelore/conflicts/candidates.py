"""From two statements that share words to a verdict.

The inference model calls one innocent pair in seven a contradiction, and a handbook holds tens of
thousands of look-alike pairs. So it only confirms: a pair must first be close in words and meaning,
share its scope, and differ in a way that can be named.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from truelore.conflicts import scope
from truelore.conflicts.statements import Statement
from truelore.judge import contradiction, duplicates
from truelore.judge.base import Comparison
from truelore.text import statement_diff, words
from truelore.text.statement_diff import Differences

VALUE, NEGATION, NAME, MEANING = "value", "negation", "name", "meaning"
# For each kind: the least nearness in words, and the least sum of that and the cosine.
_BARS = {VALUE: (0.45, 1.26), NEGATION: (0.5, 1.44), NAME: (0.55, 1.2), MEANING: (0.6, 1.55)}
_MOST_SLACK = 0.25
# Relations that hold for one thing at a time.
_EXCLUSIVE = re.compile(
    r"\b(?:main|primary|default|official|only|sole|standard|source of truth|system of record"
    r"|responsible|own(?:s|ed|er)|headquarter\w*|based in|hosted (?:on|in)|runs? on|stored in"
    r"|written in|managed (?:in|by|with)|tracked in|deployed (?:to|on|with)|(?:we|always) use|^use"
    r"|provider|database)\b",
    re.IGNORECASE,
)
_WITHDRAWN = re.compile(
    r"\b(?:deprecated|unsupported|obsolete|discontinued|retired|removed|dropped|disabled)\b", re.I
)
_AFTER_DENIAL = re.compile(r"(?:\bnot|\bnever|n't) (\w+)")
_KATAKANA_WORD = re.compile(r"[ァ-ヶー]{2,}")
# In Japanese, a denial before the last verb belongs to a clause within the statement.
_INNER_DENIAL = re.compile(r"(?:ない|ません)(?:ため|ので|から|とき|場合|ことが|」)")


class Suspect(NamedTuple):
    first: Statement
    second: Statement
    kind: str
    nearness: float
    is_plain: bool  # The two differ in so little else that rules alone can decide.


def slack_for(statement_count: int) -> float:
    """The fewer the statements, the fewer look alike by chance, and the lower the bars can be."""
    return _MOST_SLACK * min(1, max(0, math.log(20_000 / max(statement_count, 1), 100)))


def least_nearness(slack: float) -> float:
    return min(bar for bar, _ in _BARS.values()) - slack


def _kind(found: Differences, fuller: str, shorter: str) -> str:
    if found.clashes or found.changes:
        return VALUE
    if found.is_negated != found.is_opposite:
        return NEGATION
    alone = (found.only_first, found.only_second)
    named = [
        {stem for name in words.names(text) for stem in words.content(name)}
        for text in (fuller, shorter)
    ]
    # A first word may be a name too.
    named = [
        own | set(words.content(text.partition(" ")[0]))
        for own, text in zip(named, (fuller, shorter), strict=True)
    ]
    is_swapped = all(
        own & names and len(own - names) <= 1 for own, names in zip(alone, named, strict=True)
    )
    return (
        NAME if is_swapped and _EXCLUSIVE.search(fuller) and _EXCLUSIVE.search(shorter) else MEANING
    )


def _words_shared(found: Differences, text: str) -> float:
    """Without spaces, each pair of characters is a term, and one long word would count as many."""
    if not words.is_unspaced(text):
        return len(found.shared)
    loanwords = {word for word in _KATAKANA_WORD.findall(text) if word[:2] in found.shared}
    spaced = {term for term in found.shared if term.isascii()}
    characters = {each for term in found.shared - spaced for each in _KATAKANA_WORD.sub("", term)}
    return len(spaced) + len(loanwords) + len(characters) / 2


def _only_seems_negated(fuller: str, shorter: str) -> bool:
    """Say whether both deny the same thing, though one does so in a clause or in other words."""
    texts = [words.normal(each) for each in (fuller, shorter)]
    if set(_AFTER_DENIAL.findall(texts[0])) & set(_AFTER_DENIAL.findall(texts[1])):
        return words.negations(fuller) == words.negations(shorter)
    denying, other = sorted(texts, key=statement_diff.is_denial, reverse=True)
    is_said_otherwise = _WITHDRAWN.search(other) and not _WITHDRAWN.search(denying)
    return bool(is_said_otherwise or _INNER_DENIAL.search(denying))


def suspect(first: Statement, second: Statement, nearness: float, slack: float) -> Suspect | None:
    first, second = sorted((first, second))
    fuller, shorter = contradiction.ordered(first.prose, second.prose)
    if words.normal(fuller) == words.normal(shorter):
        return None
    if scope.leans_on_its_place(first) or scope.leans_on_its_place(second):
        return None
    found = statement_diff.between(fuller, shorter)
    kind, extra = _kind(found, fuller, shorter), len(found.only_first) + len(found.only_second)
    is_small = slack > _MOST_SLACK / 2
    fewest = 2 if kind == VALUE or is_small else 4
    fewest -= is_small and (extra == 0 or (kind == NAME and extra == 2))
    if (
        nearness < _BARS[kind][0] - slack
        or _words_shared(found, shorter) < fewest
        or scope.differ(first, second, found)
    ):
        return None
    if kind == NEGATION and found.is_negated:
        # "Never force-push a release branch" is an exception to "push the branch", and no conflict.
        denied = statement_diff.denied(fuller) or statement_diff.denied(shorter)
        if len(denied & found.shared) < 0.55 * len(denied) or _only_seems_negated(fuller, shorter):
            return None
    if kind == MEANING and (not found.only_second or not duplicates.agree(fuller, shorter)):
        return None
    is_plain = {
        VALUE: found.covered >= 0.75 - slack * 0.4
        and found.likeness >= 0.55 - slack
        and not found.is_negated
        and not found.is_opposite,
        NEGATION: found.covered >= 0.8 - slack * 0.6 and found.likeness >= 0.7 - slack,
        NAME: extra == 2 and len(found.shared) >= min(fewest, 3) and not found.is_negated,
    }.get(kind, False)
    return Suspect(first, second, kind, nearness, is_plain and nearness >= 0.75 - slack * 1.3)


def between(
    ours: Sequence[Statement], theirs: Sequence[Statement], slack: float = _MOST_SLACK
) -> list[Suspect]:
    """Compare two short texts that are known to be about the same thing."""
    near = ((a, b, words.nearness(a.prose, b.prose)) for a in ours for b in theirs)
    found = (suspect(a, b, share, slack) for a, b, share in near if share >= 0.6)
    return list(filter(None, found))


def is_close(each: Suspect, cosine: float, slack: float) -> bool:
    return each.is_plain or each.nearness + cosine >= _BARS[each.kind][1] - slack * 1.5


def score(each: Suspect, comparison: Comparison | None) -> float:
    """Return how sure it is that a close pair conflicts, or 0 if it is not to be reported."""
    if comparison is None:
        return round(0.5 + 0.4 * each.nearness, 3) if each.is_plain else 0
    probability, mutual = comparison
    if each.is_plain:
        is_confirmed = max(probability, mutual) >= 0.5
        probability = max(probability, 0.5)
    else:
        is_confirmed = probability >= 0.8 and mutual >= {VALUE: 0.4, MEANING: 0.99}.get(
            each.kind, 0.9
        )
    return round(probability * (0.6 + 0.4 * each.nearness), 3) if is_confirmed else 0
