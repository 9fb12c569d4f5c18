"""Read which records a record, or an index of them, declares to be replaced."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from truelore.documents.decision_records import status

_FIELD = re.compile(
    rf"(?:^[\W_]*+|[,;.(|—–-] ?[*_]{{0,2}})(?:{status.SUPERSEDES})(.*)", re.IGNORECASE
)
_SENTENCE = re.compile(
    rf"\bthis(?: adr| decision| record| rfc)? (?:{status.SUPERSEDES})(.*)", re.IGNORECASE
)
# A link, a file's name or a number, which must follow the verb or the reference before it.
_REFERENCE = re.compile(
    r"(?:[\s:|*_,&\"'`]|and\b)*+(?:\[([^\[\]]{0,300})\](?:\(([^()\s]{0,500})\))?"
    r"|([\w./-]{1,200}\.(?:md|rst))"
    r"|(?:(?:adr|rfc|[kpo]ep|decision|d)[ _#-]{0,2})?(\d{1,5})(?!\d|[.-]\d))",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\W*(?:[a-z]{1,8}[ _#-]{0,2})?(\d{1,5})(?!\d|[.-]\d)", re.IGNORECASE)
_TARGET = re.compile(r"\]\(([^()\s]{1,500})\)")
# "Supersedes ADR 4's retry policy" leaves the rest of that record standing.
_NARROWED = re.compile(
    r"['’]s\b|[\s(,]*(?:for|on|where|only|regarding|with respect|as to|insofar)\b(?! \d)", re.I
)


class Reference(NamedTuple):
    """A record, by its file's name or else by its number."""

    file: str = ""
    number: int | None = None


def _reference(text: str, target: str) -> Reference:
    file = unquote(target.partition("#")[0].rpartition("/")[2]).lower()
    number = _NUMBER.match(text)
    if re.search(r"\.(?:mdx?|rst)$", file):
        return Reference(file)
    is_elsewhere = "://" in target
    return Reference(number=int(number[1]) if number and not is_elsewhere else None)


def _listed(text: str) -> list[Reference]:
    found, position = [], 0
    while match := _REFERENCE.match(text, position):
        found.append(_reference(match[1] or match[4] or "", match[2] or match[3] or ""))
        position = match.end()
    return (
        [] if _NARROWED.match(text, position) else [each for each in found if each != Reference()]
    )


def declared(header: str, body: str) -> list[Reference]:
    """Return the records that one replaces whole, by a field or by a sentence about itself."""
    found = []
    for text, pattern in ((header, _FIELD), (body, _SENTENCE)):
        for line in status.lines_of(text):
            if (match := pattern.search(line)) and not status.IN_PART.search(line):
                found += _listed(match[1])
    return found


def retired_in_index(text: str) -> Iterator[Reference]:
    """Yield the records that an index lists with a retired status, or under such a heading."""
    under_retired = False
    for line in status.lines_of(text):
        if line.startswith("#"):
            # "Deprecated records" is a status, and "Deprecated APIs" a subject.
            heading = re.sub(r"(?i) (?:adrs?|rfcs?|decisions?|records?|proposals?)\b", "", line)
            under_retired = status.is_retired_remark(re.split(" (?:and|or|&|/) ", heading)[0])
            continue
        first_cell = line.strip(" |").partition("|")[0]
        is_numbered_row = "|" in line and _NUMBER.fullmatch(first_cell.strip())
        target = _TARGET.search(line)
        if not (is_numbered_row or target) or status.IN_PART.search(line):
            continue
        rest = line.partition("|")[2] if is_numbered_row or not target else line[target.end() :]
        remarks = re.split(r"\||\(| [-–—] ", re.sub(r"\[[^\[\]]*\]\([^()]*\)", "", rest))
        if under_retired or any(map(status.is_retired_remark, remarks)):
            yield _reference(first_cell, "" if is_numbered_row or not target else target[1])
