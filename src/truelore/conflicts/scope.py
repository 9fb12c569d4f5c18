"""Tell when two statements that read alike are about different things, cases or times."""

import posixpath
import re
from collections.abc import Iterable, Set

from truelore.conflicts import topics, wording
from truelore.conflicts.statements import Statement, prose
from truelore.conflicts.wording import Dispute
from truelore.project import editions
from truelore.project.config import Config
from truelore.project.presets import hq
from truelore.text import words
from truelore.verify.filters import document_type
from truelore.verify.filters.document_type import DocumentType

_TEMPLATE_TWINS = 3  # Pages with this many sentences in common come from one template.
# A sentence carries its own subject if it has this many content words, or this many words in all.
_SELF_CONTAINED, _LONG_SENTENCE = 5, 8
_NO_SUBJECT = frozenset(words.content("default value set option take"))
_NEEDS_CONTEXT = re.compile(
    r"(?i:^\W*(?:it|its|they|their|he|she|this|that|these|those|such|both|here|there(?! (?:is|are))"
    r"|otherwise|then|if (?:yes|no|so|not)|yes|no,|これ|それ|この|その)(?![a-z]))"
    r"|\b(?:I|I'm|[Mm]y)\b|^[\"“…]"
)
_THIS = re.compile(r"\bthis\b")
_PAST = re.compile(
    r"\b(?:previously|formerly|used to|originally|in the past|at the time|until \d{4})\b|以前", re.I
)
_PER_FOLDER = re.compile(r"(?i)(.+)/(?:readme|agents|claude|skill)\.md")
_WHOLE_PROJECT = re.compile(r"(?i)(?:readme|agents|claude|gemini|(?:docs?/)?index)\.\w+")
_COMPANY = re.compile(rf"(?:^|/){hq.COMPANIES}/([^/]+)/")
_LISTED_LINK = re.compile(r"\W{0,2}\[[^\[\]]*\]\((\S+)\)\W{0,2} ?[-–—:] ")
_TIME = re.compile(
    r"\b(?:fy ?\d\d(?:\d\d)?|q[1-4]|h[12])\b|(?<!\d)(?:19|20)\d\d"
    r"(?:[-_/]?[01]\d(?:[-_/]?[0-3]\d)?)?(?!\d)|\bv?\d+[.-]\d+[.-]\d+\b|\bv\d+(?:\.\d+)?\b"
)
_DATED = ("year", "date", "version")


def depends_on_context(statement: Statement) -> bool:
    """What "it" or "this" stands for is not known, so rules cannot contradict it."""
    text = statement.prose
    return statement.is_fragment or bool(_NEEDS_CONTEXT.search(text) or _PAST.search(text))


def company(statement: Statement) -> str:
    return match[1] if (match := _COMPANY.search(statement.file)) else ""


def of_different_companies(first: Statement, second: Statement) -> bool:
    return _are_disjoint(*({company(each)} - {""} for each in (first, second)))


def differ(first: Statement, second: Statement, dispute: Dispute, twins: int) -> bool:
    """Say whether both can be true, each of its own subject.

    `twins` counts the sentences that their two pages have in common.
    """
    return (
        _other_time(first, second, dispute)
        or _other_case(first, second)
        or _other_owner(first, second)
        or _echo_their_places(first, second, dispute)
        or _in_parallel_places(first, second, twins)
        or _lean_on_their_places(first, second, dispute)
    )


def _context(statement: Statement) -> list[str]:
    """Return the lead-in, headings, title and path of a statement, the nearest first."""
    path = re.sub(r"[/_]", " ", statement.file.rpartition(".")[0])
    return [statement.lead, *statement.headings[::-1], statement.title, path]


def _are_disjoint(first: Set[str], second: Set[str]) -> bool:
    return bool(first and second and first.isdisjoint(second))


def _both_have_more(first: Set[str], second: Set[str]) -> bool:
    return bool(first - second and second - first)


def _nearest(found: Iterable[Set[str]]) -> Set[str]:
    return next(filter(None, found), set())


def _other_time(first: Statement, second: Statement, dispute: Dispute) -> bool:
    """A plan, a post or a meeting's notes gives what held on its day."""
    paths = first.file, second.file
    records = [document_type.by_path(path, Config()) is DocumentType.HISTORICAL for path in paths]
    if all(records) or (any(records) and any(each.kind in _DATED for each in dispute.values)):
        return True
    if len({each.version for each in editions.of_paths(paths).values()} - {()}) > 1:
        return True
    periods = (
        _nearest(set(_TIME.findall(text.lower())) for text in _context(each))
        for each in (first, second)
    )
    return _are_disjoint(*periods)


def _other_case(first: Statement, second: Statement) -> bool:
    ours, theirs = ([*map(topics.stems, (s.prose, *_context(s)))] for s in (first, second))
    return any(
        _are_disjoint(_nearest(s & group for s in ours), _nearest(s & group for s in theirs))
        for group in topics.CASES
    )


def _other_owner(first: Statement, second: Statement) -> bool:
    """Say whether each is about its own link, company or package."""
    links = (set(_LISTED_LINK.findall(each.text)) for each in (first, second))
    packages = (set(_PER_FOLDER.findall(each.file)) for each in (first, second))
    return (
        of_different_companies(first, second) or _are_disjoint(*links) or _are_disjoint(*packages)
    )


def _echo_their_places(first: Statement, second: Statement, dispute: Dispute) -> bool:
    """Say whether what they differ in is what their titles, headings or paths differ in."""

    def terms(text: str) -> set[str]:
        return {*re.findall(r"\d+", text), *topics.stems(text)}

    said = [terms(each.prose) for each in (first, second)]
    places = [terms(" ".join(_context(each))) for each in (first, second)]
    echoes = [(said[a] - said[b]) & (places[a] - places[b]) for a, b in ((0, 1), (1, 0))]
    if dispute.kind == wording.NEGATION and dispute.diff.is_negated:
        return False
    return all(echoes) or (any(echoes) and not dispute.values)


def _subject(statement: Statement) -> frozenset[str]:
    is_general = _WHOLE_PROJECT.fullmatch(statement.file)
    return frozenset() if is_general else topics.of_title(statement.title)


def _section(statement: Statement) -> str:
    return "".join(heading for heading in statement.headings[-1:] if heading != statement.title)


def _in_parallel_places(first: Statement, second: Statement, twins: int) -> bool:
    """Say whether each fills the same slot of a page for another provider, option or team."""
    sections = _section(first), _section(second)
    if sections[0] != sections[1] and all(map(_is_code_name, sections)):
        return True
    if _are_mirrored(first.file, second.file):
        return True
    ours, theirs = _subject(first), _subject(second)
    if not _both_have_more(ours, theirs):
        return False
    if twins >= _TEMPLATE_TWINS or (sections[0] == sections[1] and topics.of_title(sections[0])):
        return True
    (folder, name), (other_folder, other_name) = map(posixpath.split, (first.file, second.file))
    are_siblings = folder == other_folder or (
        name == other_name and posixpath.dirname(folder) == posixpath.dirname(other_folder)
    )
    said = topics.stems(first.prose) & topics.stems(second.prose)
    are_named = first.has_named_subject and second.has_named_subject
    is_own = _THIS.search(first.prose) or (are_named and ours - said and theirs - said)
    return are_siblings and bool(ours & theirs or is_own)


def _is_code_name(heading: str) -> bool:
    """Such as `timeout`, `--retries` or `maxAge`, and unlike a section called Notes or FAQ."""
    return len(heading.split()) == 1 and not heading.istitle() and bool(topics.of_title(heading))


def _are_mirrored(first: str, second: str) -> bool:
    """Say whether the paths differ in one member of a collection, as in `products/*/limits.md`."""
    ours, theirs = first.split("/"), second.split("/")
    if len(ours) != len(theirs):
        return False
    differing = [at for at in range(len(ours)) if ours[at] != theirs[at]]
    if len(differing) != 1 or not 0 < differing[0] < len(ours) - 1:
        return False
    parent = ours[differing[0] - 1]
    return parent.endswith("s") and bool(topics.of_title(parent))


def _lean_on_their_places(first: Statement, second: Statement, dispute: Dispute) -> bool:
    """A short sentence leaves its subject to its page and section, which must not disagree."""
    size, both = _size(dispute.diff.shared - _NO_SUBJECT, first.prose), (first, second)
    is_long = size >= 3 and min(len(each.prose.split()) for each in both) >= _LONG_SENTENCE
    if (is_long or size >= _SELF_CONTAINED) and not any(each.is_labelled for each in both):
        return all(each.is_example for each in both)
    if any(each.is_example or _THIS.search(each.prose) for each in both):
        return True
    said = topics.stems(f"{first.prose} {second.prose}")
    ours, theirs = (_place(each) - said for each in (first, second))
    return not size or _both_have_more(ours, theirs) or (size < 2 and ours != theirs)


def _place(statement: Statement) -> frozenset[str]:
    page = frozenset() if topics.is_general(statement.title) else _subject(statement)
    below = (
        text for text in (*statement.headings, prose(statement.lead)) if text != statement.title
    )
    return page.union(*map(topics.of_title, below))


def _size(shared: Set[str], text: str) -> float:
    """Count words. Without spaces each pair of characters is a term, so a word makes several."""
    return len(shared) / 2 if words.is_unspaced(text) else len(shared)
