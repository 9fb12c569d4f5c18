"""Tell when two statements that read alike are about different cases, places or times."""

import re
from functools import lru_cache

from truelore.conflicts.statements import Statement
from truelore.project.presets import hq
from truelore.text import quantities, words
from truelore.text.statement_diff import Differences

# Words of a title that say what kind of page it is, and not what it is about.
_KINDS = frozenset(
    words.content(
        """
        policy policies guide guidelines faq overview process notes handbook runbook playbook readme
        index docs documentation manual reference summary info information rules page agents claude
        gemini md instructions introduction basics how new old copy draft
        """
    )
)
# Of each group, a statement is about one member.
CASES = [
    frozenset(words.content(group))
    for group in (
        "production prod staging development dev local sandbox",
        "eu europe uk usa america canada japan germany france india australia china emea apac "
        "domestic international",
        "free pro enterprise basic premium starter trial",
        "employees contractors interns managers executives",
        "linux macos windows ios android",
        "weekdays weekends holidays",
        "critical high medium low",
        "frontend backend mobile",
        "full part",
        "major minor patch",
    )
]
_TWINS = 3
_LEANS_BACK = re.compile(
    r"\W*(?:it|its|they|their|he|she|this|that|these|those|such|both|here|there(?! (?:is|are))"
    r"|otherwise|then|all of (?:this|these)|if (?:yes|no|so|not)|yes|no,|これ|それ|この|その)"
    r"(?![a-z])",
    re.IGNORECASE,
)
# It speaks of its own page or author, or only counts the steps of a list.
_OF_ITS_PAGE = re.compile(
    r"\b[Tt]his (?:[Pp]olicy|page|doc\w*|team|role|guide|section|exercise|interview|number|issue"
    r"|step)\b|\b(?:I|I'm|[Mm]y)\b|^(?:[Ll]ast (?:[Uu]pdated|[Rr]eviewed)|[Uu]pdated|[Cc]reated"
    r"|[Dd]ate|[Vv]ersion:|(?:Step|Phase|Week|Day|Level) \d)|^[\"“…]"
    r"|\b(?:outlined|listed|described|shown) (?:below|above)"
)
_UNNAMED = re.compile(r"\bthis (?:to|is|will|can|should|takes?)\b")
_NUMBERED = re.compile(r"(?:An?|The|Error|Code|Status|Port|Tier) \d")  # The number says which one.
_PER_FOLDER = re.compile(r"(?i)(.+)/(?:readme|agents|claude|skill)\.md")
_COMPANY = re.compile(rf"(?:^|/){hq.COMPANIES}/([^/]+)/")
_LANGUAGE_FOLDER = re.compile(r"(?<![^/])[a-z]{2}(?:[-_][A-Za-z]{2,4})?/")
_LISTED_LINK = re.compile(r"\W{0,2}\[[^\[\]]*\]\((\S+)\)\W{0,2} ?[-–—:] ")
_CONDITION = re.compile(
    r"\b(?:if|when|unless|except|during|in case of)\b([^,;.:]{3,80})|^(?:for|in|on|with) "
    r"([^,;.:]{2,50}),",
    re.IGNORECASE,
)
_TIME = re.compile(
    r"\b(?:fy ?\d\d(?:\d\d)?|q[1-4]|h[12])\b|(?<!\d)(?:19|20)\d\d"
    r"(?:[-_/]?[01]\d(?:[-_/]?[0-3]\d)?)?(?!\d)|\bv?\d+[.-]\d+[.-]\d+\b|\bv\d+(?:\.\d+)?\b"
)
_PAST = re.compile(
    r"\b(?:previously|formerly|used to|originally|in the past|at the time|until \d{4})\b|以前", re.I
)


def leans_on_its_place(statement: Statement) -> bool:
    """What "it" or "this" stands for is not known, so nothing can contradict it."""
    text = statement.prose
    return bool(
        _LEANS_BACK.match(text)
        or _PAST.search(text)
        or _OF_ITS_PAGE.search(text)
        or _UNNAMED.search(text[:30])
    )


@lru_cache(maxsize=4096)
def subject_of_page(title: str) -> frozenset[str]:
    return frozenset(_stems(title)) - _KINDS


def _stems(text: str) -> set[str]:
    return set(words.content(re.sub(r"\bU\.?S\b", "usa", text)))


def cases(text: str) -> set[str]:
    """Return the environments, regions, plans and the like that a text names."""
    return _stems(text) & frozenset().union(*CASES)


def _setting(statement: Statement) -> list[str]:
    """The nearest first."""
    path = re.sub(r"[/_]", " ", statement.file.rpartition(".")[0])
    return [statement.lead, *statement.headings[::-1], statement.title, path]


def _are_disjoint(first: set[str], second: set[str]) -> bool:
    return bool(first and second and first.isdisjoint(second))


def _other_case(first: Statement, second: Statement) -> bool:
    levels = [[_stems(text) for text in (each.prose, *_setting(each))] for each in (first, second)]
    return any(
        _are_disjoint(
            *(next((stems & case for stems in own if stems & case), set()) for own in levels)
        )
        for case in CASES
    )


def _other_time(first: Statement, second: Statement, is_only_the_time: bool) -> bool:
    """ "It ships in 2025" and "it ships in 2026" conflict. Two prices of two years do not."""
    found = []
    for each in (first, second):
        texts = _setting(each) if is_only_the_time else [each.prose, *_setting(each)]
        found.append(
            next((set(times) for text in texts if (times := _TIME.findall(text.lower()))), set())
        )
    return _are_disjoint(*found)


def _conditions(statement: Statement) -> set[str]:
    clauses = " ".join(map("".join, _CONDITION.findall(statement.prose)))
    return _stems(quantities.read(clauses).rest)


def are_parallel(first: Statement, second: Statement, twins: int) -> bool:
    """Pages made from one pattern share sentences, and each fills them in for its own subject."""
    ours, theirs = subject_of_page(first.title), subject_of_page(second.title)
    return twins >= _TWINS and bool(ours - theirs and theirs - ours)


def _other_owner(first: Statement, second: Statement, found: Differences) -> bool:
    """Say whether each speaks for its own company, package, link, language or page."""
    if _are_disjoint(*(set(_LISTED_LINK.findall(each.text)) for each in (first, second))):
        return True
    if first.file != second.file and (
        _LANGUAGE_FOLDER.sub("", first.file) == _LANGUAGE_FOLDER.sub("", second.file)
    ):
        return True
    for pattern in (_COMPANY, _PER_FOLDER):
        if _are_disjoint(*(set(pattern.findall(each.file)) for each in (first, second))):
            return True
    alone, pages = (
        found.only_first | found.only_second,
        [subject_of_page(s.title) for s in (first, second)],
    )
    are_two_subjects = bool(pages[0] - pages[1] and pages[1] - pages[0])
    if all(
        page & _stems(each.prose) & alone for page, each in zip(pages, (first, second), strict=True)
    ):
        return True
    # One narrows itself to its own page's subject, of which the other's page knows nothing.
    for page, one, other in zip(pages, (first, second), (second, first), strict=True):
        own = page & _stems(one.prose) & alone
        named = _stems(" ".join(words.names(one.prose)))
        if are_two_subjects and own & named - _stems(" ".join(other.headings)):
            return True
    # Without a subject of its own, a statement is about its page, and "the exercise" is the page's.
    is_bare = any(each.is_labelled or each.prose[:1].islower() for each in (first, second))
    sections = [
        subject_of_page(" ".join(each.headings[-1:])) or page
        for each, page in zip((first, second), pages, strict=True)
    ]
    if is_bare and sections[0] - sections[1] and sections[1] - sections[0]:
        return True
    kinds = pages[0] & pages[1]
    is_same_slot = first.headings[1:] and first.headings[-1:] == second.headings[-1:]
    is_generic = not words.names(first.prose) & words.names(second.prose)
    return bool(
        are_two_subjects and kinds and is_generic and (kinds & found.shared or is_same_slot)
    )


def _slots(statement: Statement, found: Differences) -> set[tuple[str, str]]:
    """Return where a statement has a word of its own that narrows it, as in "for uploads"."""
    tokens = ["the", *re.findall(r"[a-z]+|\d+", words.normal(statement.prose)), ""]
    tokens = [token for token in tokens if token not in ("a", "an", "our", "all", "each", "every")]
    alone, slots = found.only_first | found.only_second, set()
    for before, word, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if alone.intersection(words.content(word)):
            slots |= {(before, "")} if before in ("for", "of", "in", "on", "to", "from") else set()
            following = (
                words.content(after) if found.shared.intersection(words.content(after)) else ()
            )
            slots |= {("", stem) for stem in following} if before == "the" else set()
    return slots


def differ(first: Statement, second: Statement, found: Differences) -> bool:
    values = found.clashes + found.changes + found.doubts
    is_turned = found.is_negated != found.is_opposite
    if _other_case(first, second) or _other_time(
        first, second, values + is_turned <= 1 and _is_dated(first, second)
    ):
        return True
    if (values or is_turned) and _slots(first, found) & _slots(second, found):
        return True
    if values and is_turned and found.is_opposite:  # As a minimum and a maximum are.
        return True
    if values > 1 and _is_another_rate(first, second):
        return True
    if values and _NUMBERED.match(first.prose) and _NUMBERED.match(second.prose):
        return True
    rows = [each for each in (first, second) if each.quote.startswith("|")]
    if any(
        words.coverage(row.quote.split("|")[1], each.prose) < 1
        for row in rows
        for each in (first, second)
    ):
        return True
    if _other_owner(first, second, found):
        return True
    ours, theirs = _conditions(first), _conditions(second)
    if ours - _stems(second.prose) and theirs - _stems(first.prose):
        return True
    # Another name together with another value is another thing's value.
    return (
        bool(values or is_turned) and _has_own_name(first, second) and _has_own_name(second, first)
    )


def _has_own_name(one: Statement, other: Statement) -> bool:
    said, known = (
        quantities.read(one.prose).rest,
        words.normal(" ".join((other.prose, *_setting(other)))),
    )
    names = map(words.normal, words.names(one.text))
    return any(name in said and name not in known for name in names)


def _is_another_rate(first: Statement, second: Statement) -> bool:
    """A price by the month and a price by the year need not be equal."""
    periods = [
        {q.value for q in quantities.read(s.prose).quantities if q.kind == "period"}
        for s in (first, second)
    ]
    return all(periods) and periods[0] != periods[1]


def _is_dated(first: Statement, second: Statement) -> bool:
    """Say whether the quantity in which the two differ is a date or a version."""
    theirs = quantities.read(first.prose).quantities
    return any(
        each.kind in ("year", "date", "version")
        and not any(each.equals(o) for o in theirs if o.kind == each.kind)
        for each in quantities.read(second.prose).quantities
    )
