"""Decide whether two statements that share words conflict.

The NLI model calls one compatible pair in seven a contradiction, and a handbook holds tens of
thousands of similar pairs. So the model only confirms: a pair must first be close in words and
meaning, have the same scope, and differ in a way that rules can name.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from truelore.conflicts import scope
from truelore.conflicts.statements import Statement
from truelore.judge import duplicates
from truelore.text import statement_diff, words
from truelore.text.statement_diff import Differences

VALUE, NEGATION, NAME, MEANING = "value", "negation", "name", "meaning"
# For each kind: the minimum nearness in words, and the minimum sum of that and the cosine.
_THRESHOLDS = {VALUE: (0.45, 1.26), NEGATION: (0.5, 1.44), NAME: (0.55, 1.2), MEANING: (0.6, 1.55)}
_MAX_SLACK = 0.25
_MIN_MUTUAL = {VALUE: 0.4, NEGATION: 0.9, NAME: 0.9, MEANING: 0.99}  # See `Comparison.mutual`.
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


class CandidatePair(NamedTuple):
    first: Statement
    second: Statement
    kind: str
    nearness: float
    is_clear_cut: bool  # The two differ in so little else that rules alone can decide.


def slack_for(statement_count: int) -> float:
    """Return how far to lower the thresholds: among few statements, few look alike by chance."""
    return _MAX_SLACK * min(1, max(0, math.log(20_000 / max(statement_count, 1), 100)))


def min_nearness(slack: float) -> float:
    return min(nearness for nearness, _ in _THRESHOLDS.values()) - slack


def _kind(diff: Differences, longer: str, shorter: str) -> str:
    if diff.conflicting or diff.changes:
        return VALUE
    if diff.is_negated != diff.is_opposite:
        return NEGATION
    if _is_name_choice(longer, diff.only_first) and _is_name_choice(shorter, diff.only_second):
        return NAME
    return MEANING


def _is_name_choice(text: str, unshared: frozenset[str]) -> bool:
    """Say whether a text's unshared words name its choice for a role that only one can fill."""
    first_word = text.partition(" ")[0]  # It has a capital anyway, and may be a name too.
    names = {stem for name in (*words.names(text), first_word) for stem in words.content(name)}
    return bool(unshared & names and len(unshared - names) <= 1 and _EXCLUSIVE.search(text))


def _shared_word_count(diff: Differences, text: str) -> float:
    """Without spaces, each pair of characters is a term, and one long word would count as many."""
    if not words.is_unspaced(text):
        return len(diff.shared)
    loanwords = {word for word in _KATAKANA_WORD.findall(text) if word[:2] in diff.shared}
    spaced = {term for term in diff.shared if term.isascii()}
    characters = {char for term in diff.shared - spaced for char in _KATAKANA_WORD.sub("", term)}
    return len(spaced) + len(loanwords) + len(characters) / 2


def _only_seems_negated(longer: str, shorter: str) -> bool:
    """Say whether both deny the same thing, though one does so in a clause or in other words."""
    texts = [words.normal(longer), words.normal(shorter)]
    if set(_AFTER_DENIAL.findall(texts[0])) & set(_AFTER_DENIAL.findall(texts[1])):
        return words.negations(longer) == words.negations(shorter)
    denying, other = sorted(texts, key=statement_diff.is_negative, reverse=True)
    is_said_otherwise = _WITHDRAWN.search(other) and not _WITHDRAWN.search(denying)
    return bool(is_said_otherwise or _INNER_DENIAL.search(denying))


def candidate(
    first: Statement, second: Statement, nearness: float, slack: float
) -> CandidatePair | None:
    """Return the pair if rules suspect a conflict, or else None."""
    first, second = sorted((first, second))
    longer, shorter = sorted((first.prose, second.prose), key=lambda t: (len(t), t), reverse=True)
    if words.normal(longer) == words.normal(shorter):
        return None
    if scope.depends_on_context(first) or scope.depends_on_context(second):
        return None
    diff = statement_diff.between(longer, shorter)
    kind, extra = _kind(diff, longer, shorter), len(diff.only_first) + len(diff.only_second)
    is_small = slack > _MAX_SLACK / 2
    min_shared = 2 if kind == VALUE or is_small else 4
    if is_small and (extra == 0 or (kind == NAME and extra == 2)):
        min_shared = 1
    if nearness < _THRESHOLDS[kind][0] - slack or _shared_word_count(diff, shorter) < min_shared:
        return None
    if scope.differ(first, second, diff):
        return None
    if kind == NEGATION and diff.is_negated:
        # "Never force-push a release branch" is an exception to "push the branch", and no conflict.
        denied = statement_diff.negated_words(longer) or statement_diff.negated_words(shorter)
        if len(denied & diff.shared) < 0.55 * len(denied) or _only_seems_negated(longer, shorter):
            return None
    if kind == MEANING and (not diff.only_second or not duplicates.agree(longer, shorter)):
        return None
    if kind == VALUE:
        is_alike = diff.covered >= 0.75 - slack * 0.4 and diff.similarity >= 0.55 - slack
        is_alike = is_alike and not (diff.is_negated or diff.is_opposite)
    elif kind == NEGATION:
        is_alike = diff.covered >= 0.8 - slack * 0.6 and diff.similarity >= 0.7 - slack
    else:
        is_swap = kind == NAME and extra == 2 and not diff.is_negated
        is_alike = is_swap and len(diff.shared) >= min(min_shared, 3)
    return CandidatePair(first, second, kind, nearness, is_alike and nearness >= 0.75 - slack * 1.3)


def between(
    ours: Sequence[Statement], theirs: Sequence[Statement], slack: float = _MAX_SLACK
) -> list[CandidatePair]:
    """Compare two short texts that are known to be about the same thing."""
    near = ((a, b, words.overlap(a.prose, b.prose)) for a in ours for b in theirs)
    pairs = (candidate(a, b, share, slack) for a, b, share in near if share >= 0.6)
    return list(filter(None, pairs))


def is_close(pair: CandidatePair, cosine: float, slack: float) -> bool:
    return pair.is_clear_cut or pair.nearness + cosine >= _THRESHOLDS[pair.kind][1] - slack * 1.5


def score(pair: CandidatePair, comparison: tuple[float, float] | None) -> float:
    """Return how sure it is that a close pair conflicts, or 0 if it is not to be reported."""
    if comparison is None:
        return round(0.5 + 0.4 * pair.nearness, 3) if pair.is_clear_cut else 0
    probability, mutual = comparison
    if pair.is_clear_cut:
        is_confirmed = max(probability, mutual) >= 0.5
        probability = max(probability, 0.5)
    else:
        is_confirmed = probability >= 0.8 and mutual >= _MIN_MUTUAL[pair.kind]
    return round(probability * (0.6 + 0.4 * pair.nearness), 3) if is_confirmed else 0


def clear_between(ours: Sequence[Statement], theirs: Sequence[Statement]) -> list[CandidatePair]:
    return [each for each in between(ours, theirs) if each.is_clear_cut]
