"""Find where a text states the lowest version of something. Nothing here looks at the checkout."""

import re
from collections.abc import Iterator
from functools import cache

from truelore.core.patterns import lazy
from truelore.verify.claims.reference import Reference
from truelore.verify.code import declared_dependencies
from truelore.verify.requirements.versions import NUMBER

# A claim's `detail` is one of these, a space, and the version or constraint.
MINIMUM = "minimum"  # Python 3.9 or later
SUPPORTED = "supported"  # Python 3.9, 3.10 and 3.11
CELL = "cell"  # A bare number, which only the header of its table can call a minimum.
CONSTRAINT = "constraint"  # A table's copy of the manifest: | aws | ~> 5.0 |

_NUMBER = lazy(
    rf"(?=\d)(?<![\d.])(?:(?<![^\Wv])|(?<=[a-z]{{2}})(?=\d+[.+])){NUMBER}(?![\d%/]|\.\d|[^\W\d])(?:\.x)?"
)
_REACH = 160  # How far before a number its name may start.
_NAME = r"(?<![\w./@-])(?P<name>\.NET|@?[A-Za-z][\w./-]*\w)"
# What may close a name that is code, stressed, or the label of a link in Markdown or reST.
_MARKUP = r"[`*_]*(?:\](?:\([^()\s]*\)|\[[^\]]*\])?|\s<[^<>\s]*>`_+)?[`*_]*"
_FILLER = (
    r"(?:\s(?:SDK|[Rr]untime|[Cc]ompiler|[Tt]oolchain|CLI|Core))?"
    r"(?:\s\(?[Vv]ersions?(?:\s(?:is|are|of))?)?"
)
_SIGN = r"(?P<sign>>=|≥|&gt;=|\\>=)"
_OR_LATER = lazy(
    r"[`*]*(?:\]\([^()\s]*\))?(?:\+(?!\w)|,?\s\(?(?:or|and)\s(?:any\s|all\s|a\s)?"
    r"(?:later|higher|newer|above|greater|up|better|more recent)\b|\sonwards?\b|\s\(?minimum\b)"
)
_MORE_VERSIONS = lazy(
    rf"(?:[`*]*(?:,\s(?:and\s|or\s)?|\s(?:and|or|to|through)\s|\s?[-–/]\s?)[`*]*{NUMBER}\b)+"
)
_SAYS_MINIMUM = lazy(r"(?i)\b(?:at\sleast|minimum(?:\s(?:version\s)?of)?)\s[`*\[]*$")
_ANNOUNCES = lazy(r"minim|lowest|oldest|msrv|at\sleast")
_BADGE = lazy(
    r"(?i)shields\.io/badge/(?P<name>[a-z][a-z.]*)-(?P<sign>(?:>|%3E)(?:=|%3D)(?:%20|_)?)?v?"
    rf"(?P<number>{NUMBER})(?P<plus>\+|%2B)?-"
)
_CELL = lazy(r"(?:[^|\\]|\\.)+")
_CONSTRAINT = lazy(rf"(?:[<>~^=!]{{1,2}} ?)?v?{NUMBER}(?:,? ?[<>~!=]{{1,2}} ?{NUMBER})*")


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Return the patterns for what precedes a version: its name, or the words "minimum X is"."""
    named = rf"{_NAME}{_MARKUP}{_FILLER}:?[*_]*:?\s{{0,3}}[(`*\[]*{_SIGN}?\s?[`*]*v?$"
    lowest = (
        r"(?i:(?:minimum|minimal|lowest|oldest)\s(?:(?:supported|required)\s)?(?:version\sof\s)?"
        rf"|(?=MSRV)){_NAME}{_MARKUP}"
        r"(?i:\s(?:version|required|supported|requirement|\(MSRV\)|of\sthis\s\w+|currently))*"
        r"[*)]*(?:\sis(?:\s(?:currently|now))?|:|\sof)?[*]*\s(?:[Rr]ust\s)?[`*\[]*v?$"
    )
    return re.compile(named), re.compile(lowest)


def _reference(source: str, start: int, end: int, name: str, detail: str) -> Reference:
    return Reference("dependency", source[start:end], name, start, detail, weak=True)


def in_text(source: str) -> Iterator[Reference]:
    """Yield the minimums and the lists of versions, each from its name to its first number."""
    for number in _NUMBER.finditer(source):
        start, end = number.span()
        reach = max(0, start - _REACH)
        before = source[reach:start]
        is_open = _OR_LATER.match(source, end)
        is_list = _MORE_VERSIONS.match(source, end, end + _REACH)
        is_announced = _ANNOUNCES.search(before.lower())
        if not (is_open or is_list or is_announced or re.search(r"[=≥]\W{0,3}v?$", before[-5:])):
            continue
        named, lowest = _patterns()
        if is_announced and (match := lowest.search(before)):
            form = MINIMUM
        elif not (match := named.search(before)):
            continue
        elif is_open or match["sign"] or _SAYS_MINIMUM.search(before, 0, match.start()):
            form = MINIMUM
        elif is_list:
            form = SUPPORTED
        else:
            continue
        first = reach + match.start("name")
        # A finding's text is on one line, and starts after a link that holds the name.
        if markup := re.match(r"(?s).*(?:\n|\]\S*|>`_+)[\s*]*", source[first:start]):
            first += markup.end()
        end += len(re.split(r"[^+`]", source[end : end + 2])[0])
        detail = f"{form} {number[0].removesuffix('.x')}"
        yield _reference(source, first, end, match["name"], detail)


def in_badge(markup: str) -> Reference | None:
    """Read a minimum that is written into the address of a badge."""
    match = _BADGE.search(markup)
    if not match or not (match["sign"] or match["plus"]):
        return None
    detail = f"{MINIMUM} {match['number']}"
    return _reference(markup, match.start("name"), match.end("number"), match["name"], detail)


def _plain(cell: str) -> str:
    return re.sub(r"<[A-Za-z/][^<>]*>|\]\([^()]*\)|[\[\]*`\\]", "", cell).strip()


def in_row(source: str) -> Iterator[Reference]:
    """Read a row that has a name, and in one other cell a constraint or a minimum."""
    cells = [cell for cell in _CELL.finditer(source) if cell[0].strip()]
    texts = [_plain(cell[0]) for cell in cells]
    numbered = [index for index, text in enumerate(texts) if re.match(r"[<>~^=≥ v]*\d", text)]
    if len(numbered) != 1 or not numbered[0]:
        return  # Several versions in a row compare releases.
    (index,) = numbered
    name, stated = texts[index - 1], texts[index]
    number = _NUMBER.search(stated)
    if not number or not re.fullmatch(r"[\w.@/-]+", name):
        return
    if _CONSTRAINT.fullmatch(stated) and (stated[0] in "<>~^=" or name.count("/") >= 2):
        detail = f"{CONSTRAINT} {stated}"
    elif stated[0] in "≥>" or _OR_LATER.match(stated, number.end()):
        stated, detail = number[0], f"{MINIMUM} {number[0].removesuffix('.x')}"
    elif stated == number[0] and declared_dependencies.release_parts(name):
        detail = f"{CELL} {stated.removesuffix('.x')}"
    else:
        return
    if (start := source.find(stated, *cells[index].span())) >= 0:
        end = start + len(stated)
        end += len(re.split(r"[^+`]", source[end : end + 2])[0])
        yield _reference(source, start, end, name, detail)
