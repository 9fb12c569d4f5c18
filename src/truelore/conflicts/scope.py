"""Tell when two statements that read alike are about different cases, places or times."""

import re
from collections.abc import Iterable, Set
from functools import lru_cache

from truelore.conflicts.statements import Statement
from truelore.project.presets import hq
from truelore.text import quantities, words
from truelore.text.statement_diff import Differences

# Words of a title that say what kind of page it is, and not what it is about.
_PAGE_KINDS = frozenset(
    words.content("""
    policy policies guide guidelines faq overview process notes handbook runbook playbook readme
    index docs documentation manual reference summary info information rules page agents claude
    gemini md instructions introduction basics how new old copy draft
    """)
)
# Two statements that name different members of one group are about different cases.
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
_MIN_TEMPLATE_SENTENCES = 3
_REFERS_BACK = re.compile(
    r"\W*(?:it|its|they|their|he|she|this|that|these|those|such|both|here|there(?! (?:is|are))"
    r"|otherwise|then|all of (?:this|these)|if (?:yes|no|so|not)|yes|no,|これ|それ|この|その)"
    r"(?![a-z])",
    re.IGNORECASE,
)
# It speaks of its own page or author, or only counts the steps of a list.
_SELF_REFERENCE = re.compile(
    r"\b[Tt]his (?:[Pp]olicy|page|doc\w*|team|role|guide|section|exercise|interview|number|issue"
    r"|step)\b|\b(?:I|I'm|[Mm]y)\b|^(?:[Ll]ast (?:[Uu]pdated|[Rr]eviewed)|[Uu]pdated|[Cc]reated"
    r"|[Dd]ate|[Vv]ersion:|(?:Step|Phase|Week|Day|Level) \d)|^[\"“…]"
    r"|\b(?:outlined|listed|described|shown) (?:below|above)"
)
_BARE_THIS = re.compile(r"\bthis (?:to|is|will|can|should|takes?)\b")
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


def depends_on_context(statement: Statement) -> bool:
    """What "it" or "this" stands for is not known, so nothing can contradict it."""
    text = statement.prose
    return bool(
        _REFERS_BACK.match(text)
        or _PAST.search(text)
        or _SELF_REFERENCE.search(text)
        or _BARE_THIS.search(text[:30])
    )


@lru_cache(maxsize=4096)
def subject_of_page(title: str) -> frozenset[str]:
    return frozenset(_stems(title)) - _PAGE_KINDS


def _stems(text: str) -> set[str]:
    return set(words.content(re.sub(r"\bU\.?S\b", "usa", text)))


def cases(text: str) -> set[str]:
    """Return the environments, regions, plans and the like that a text names."""
    return _stems(text) & frozenset().union(*CASES)


def _context(statement: Statement) -> list[str]:
    """Return the lead-in, headings, title and path of a statement, the nearest first."""
    path = re.sub(r"[/_]", " ", statement.file.rpartition(".")[0])
    return [statement.lead, *statement.headings[::-1], statement.title, path]


def _are_disjoint(first: set[str], second: set[str]) -> bool:
    return bool(first and second and first.isdisjoint(second))


def _both_have_more(first: Set[str], second: Set[str]) -> bool:
    return bool(first - second and second - first)


def _nearest(found: Iterable[set[str]]) -> set[str]:
    return next(filter(None, found), set())


def _other_case(first: Statement, second: Statement) -> bool:
    ours, theirs = ([_stems(text) for text in (s.prose, *_context(s))] for s in (first, second))
    return any(
        _are_disjoint(_nearest(s & group for s in ours), _nearest(s & group for s in theirs))
        for group in CASES
    )


def _period(statement: Statement, context_only: bool) -> set[str]:
    """Return the years, quarters or versions that a statement applies to."""
    texts = _context(statement) if context_only else [statement.prose, *_context(statement)]
    return _nearest(set(_TIME.findall(text.lower())) for text in texts)


def _conditions(statement: Statement) -> set[str]:
    clauses = " ".join(map("".join, _CONDITION.findall(statement.prose)))
    return _stems(quantities.read(clauses).rest)


def are_from_one_template(first: Statement, second: Statement, twins: int) -> bool:
    """Pages made from one template share sentences, and each fills them in for its own subject."""
    ours, theirs = subject_of_page(first.title), subject_of_page(second.title)
    return twins >= _MIN_TEMPLATE_SENTENCES and _both_have_more(ours, theirs)


def _other_owner(first: Statement, second: Statement) -> bool:
    """Say whether each is about its own link, language, company or package."""
    if _are_disjoint(set(_LISTED_LINK.findall(first.text)), set(_LISTED_LINK.findall(second.text))):
        return True
    ours, theirs = first.file, second.file
    if ours != theirs and _LANGUAGE_FOLDER.sub("", ours) == _LANGUAGE_FOLDER.sub("", theirs):
        return True
    patterns = (_COMPANY, _PER_FOLDER)
    return any(_are_disjoint(set(p.findall(ours)), set(p.findall(theirs))) for p in patterns)


def _other_subject(first: Statement, second: Statement, diff: Differences) -> bool:
    """Say whether each is about the subject of its own page or section."""
    ours, theirs = subject_of_page(first.title), subject_of_page(second.title)
    unshared = diff.only_first | diff.only_second
    our_words = ours & _stems(first.prose) & unshared
    their_words = theirs & _stems(second.prose) & unshared
    if our_words and their_words:
        return True
    # Without a subject of its own, a statement is about its page, and "the exercise" is the page's.
    is_bare = any(each.is_labelled or each.prose[:1].islower() for each in (first, second))
    sections = [subject_of_page(" ".join(each.headings[-1:])) for each in (first, second)]
    if is_bare and _both_have_more(sections[0] or ours, sections[1] or theirs):
        return True
    if not _both_have_more(ours, theirs):
        return False
    # One names its own page's subject, which the other's headings do not mention.
    for own, one, other in ((our_words, first, second), (their_words, second, first)):
        if own & _stems(" ".join(words.names(one.prose))) - _stems(" ".join(other.headings)):
            return True
    common = ours & theirs
    is_same_section = first.headings[1:] and first.headings[-1:] == second.headings[-1:]
    is_generic = not words.names(first.prose) & words.names(second.prose)
    return bool(common and is_generic and (common & diff.shared or is_same_section))


def _qualifiers(statement: Statement, diff: Differences) -> set[tuple[str, str]]:
    """Return the slots in which an unshared word narrows a statement, as in "for uploads"."""
    tokens = ["the", *re.findall(r"[a-z]+|\d+", words.normal(statement.prose)), ""]
    tokens = [token for token in tokens if token not in ("a", "an", "our", "all", "each", "every")]
    unshared, slots = diff.only_first | diff.only_second, set()
    for before, word, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if unshared.intersection(words.content(word)):
            if before in ("for", "of", "in", "on", "to", "from"):
                slots.add((before, ""))
            elif before == "the":
                slots |= {("", stem) for stem in diff.shared.intersection(words.content(after))}
    return slots


def differ(first: Statement, second: Statement, diff: Differences) -> bool:
    """Say whether two similar statements have different scopes, so that both can be true."""
    values = diff.conflicting + diff.changes + diff.doubtful
    is_inverted = diff.is_negated != diff.is_opposite
    differences = values + 1 if is_inverted else values
    # "It ships in 2025" and "it ships in 2026" conflict. Two prices of two years do not.
    only_in_date = differences <= 1 and _differ_in_date(first, second)
    if _are_disjoint(_period(first, only_in_date), _period(second, only_in_date)):
        return True
    if differences and _qualifiers(first, diff) & _qualifiers(second, diff):
        return True
    if values and is_inverted and diff.is_opposite:  # As a minimum and a maximum are.
        return True
    if values > 1 and _other_rate(first, second):
        return True
    if values and _NUMBERED.match(first.prose) and _NUMBERED.match(second.prose):
        return True
    row_names = [s.quote.split("|")[1] for s in (first, second) if s.quote.startswith("|")]
    if any(words.coverage(name, s.prose) < 1 for name in row_names for s in (first, second)):
        return True
    if _other_case(first, second) or _other_owner(first, second):
        return True
    if _other_subject(first, second, diff):
        return True
    if _conditions(first) - _stems(second.prose) and _conditions(second) - _stems(first.prose):
        return True
    # A different name together with a different value is another thing's value.
    return differences > 0 and _has_own_name(first, second) and _has_own_name(second, first)


def _has_own_name(one: Statement, other: Statement) -> bool:
    said = quantities.read(one.prose).rest
    known = words.normal(" ".join((other.prose, *_context(other))))
    names = map(words.normal, words.names(one.text))
    return any(name in said and name not in known for name in names)


def _other_rate(first: Statement, second: Statement) -> bool:
    """A price by the month and a price by the year need not be equal."""
    periods = [
        {q.value for q in quantities.read(s.prose).quantities if q.kind == "period"}
        for s in (first, second)
    ]
    return all(periods) and periods[0] != periods[1]


def _differ_in_date(first: Statement, second: Statement) -> bool:
    """Say whether the quantity in which the two differ is a date or a version."""
    theirs = quantities.read(first.prose).quantities
    return any(
        each.kind in ("year", "date", "version")
        and not any(each.equals(o) for o in theirs if o.kind == each.kind)
        for each in quantities.read(second.prose).quantities
    )
