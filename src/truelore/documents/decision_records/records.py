"""Find the decision records in a document: the whole of it, each part of a log, or none."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from truelore.documents.decision_records import sections, status, supersession
from truelore.documents.decision_records.sections import Role, Section
from truelore.documents.decision_records.status import Status
from truelore.documents.document import Document

_KIND = r"(?:adr|rfc|[kpo]ep|decision(?: record)?)"
_NAMED = re.compile(
    r"\W*(?:\w{1,10}-)?(?:adr(?:-[a-z]{1,20})?|decision record)(?:[ _#:-]{0,2}\d| ?:)",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    rf"\W*(?:{_KIND}|[a-z]{{1,4}}(?=-))?[ _#:-]{{0,2}}(\d{{1,5}})(?!\d|[-_.]\d\d[-_.]\d)", re.I
)
_TITLE_PREFIX = re.compile(
    rf"\W*?(?:(?:{_KIND}|[A-Z]{{1,4}}(?=-|0\d+:))[ _#:-]{{0,2}}\d[\d-]*+\]?[\s.:)–—-]*"
    rf"|\d[\d-]*+(?:[.:)]| [–—-])\s+|(?:0\d+\s+|\d{{1,3}} (?=(?-i:[A-Z])))|{_KIND} ?[:–—-]\s+)",
    re.IGNORECASE,
)
_FOLDER = re.compile(
    r"(?:.*[ _-])?(?:adrs?|rfcs?|[kp]eps|decisions|decision[ _-](?:records?|log))", re.I
)
_MINUTES = re.compile(r"\b(?:meetings?|minutes|stand-?up|retro)\b|議事", re.IGNORECASE)
_TEMPLATE = re.compile(
    r"(?:(?:m?adr|rfc|decision|[\dnx]+)[ _.-]*)*+(?:short-)?template\.\w+|(?:adr.)?template\b.*",
    re.I,
)
INDEX = re.compile(r"_?(?:readme|index|toc)\.\w+", re.IGNORECASE)
# The record that tools write first says only that there will be records.
_FIRST_RECORD = re.compile(
    r"(?:record(?:ing)?|document(?:ing)?) architectur\w+ decisions"
    r"|(?:use|using|adopt) (?:\w+ ){0,3}(?:decision records?|m?adrs?)\b.*",
    re.IGNORECASE,
)
# What the templates of adr-tools and MADR leave in the place of a decision.
_UNFILLED = re.compile(
    r"\s*+(?:(?:what is )?the change that we.re (?:actually )?proposing"
    r"|\"?[\[{](?:title of )?option 1)",
    re.I,
)
_PLACEHOLDER = re.compile(
    r"[\[{<][^\]}>]*[\]}>]$"
    r"|\W*(?:(?:short|adr|decision|record) )*+title\b(?: of\b| ?\(|\W*$)",
    re.I,
)
Y_STATEMENT = re.compile(
    r"(?is)\bin the context of\b.{1,600}?\bwe\W+decided\b.{1,600}?\bto\W+achieve\b"
)
_ARGUMENT = frozenset((Role.CONTEXT, Role.REASON, Role.OPTIONS, Role.CONSEQUENCES))
_HEADER_CHARACTERS = 3000
_MOSTLY = 0.6  # Past this share of a file, what surrounds its records only introduces them.


class Record(NamedTuple):
    title: str  # Without its number.
    number: int | None
    status: Status
    start: int
    end: int
    sections: Sequence[Section]
    supersedes: Sequence[supersession.Reference]
    overruled_by: str = ""  # The file beside it that its status is taken from.

    def of_role(self, *roles: Role) -> list[Section]:
        return [section for section in self.sections if section.role in roles]


def is_out_of_force(document: Document) -> bool:
    """Say whether a document holds records, and all are retired or undecided.

    It goes by the document and its path. `folder.RecordFolders` also asks the files beside it.
    """
    found = find(document)
    return bool(found) and all(each.status in (Status.RETIRED, Status.UNDECIDED) for each in found)


def at(found: Sequence[Record], offset: int) -> Record | None:
    return next((record for record in found if record.start <= offset < record.end), None)


def number_in(name: str) -> int | None:
    return int(number[1]) if (number := _NUMBER.match(name)) else None


def without_records(document: Document) -> Document | None:
    """Return the document with its records blanked, or None if little else is in it."""
    if not (found := find(document)):
        return document
    if sum(record.end - record.start for record in found) > _MOSTLY * len(document.text):
        return None
    pieces, position = [], 0
    for record in found:
        blank = re.sub(r"[^\r\n]", " ", document.text[record.start : record.end])
        pieces += [document.text[position : record.start], blank]
        position = record.end
    return Document.from_text(document.path, "".join([*pieces, document.text[position:]]))


@lru_cache(maxsize=4)
def find(document: Document) -> Sequence[Record]:
    parts = sections.of_document(document)
    *folders, name = re.split(r"[/\\]", document.path)
    title = document.title or next(
        (p.name for p in parts[:1] if p.level and p.role is Role.OTHER), ""
    )
    if " " not in title and title.isascii() and sum(part.level == 1 for part in parts) > 2:
        title = ""  # Its sections are at the top level, and that is only the first one's name.
    if INDEX.fullmatch(name) and folders and _NUMBER.match(folders[-1]):
        name = folders.pop()  # A record with a folder of its own.
    in_folder = any(_FOLDER.fullmatch(folder) for folder in folders[-2:])
    is_named = bool(
        _NAMED.match(name) or _NAMED.match(title) or (in_folder and _NUMBER.match(name))
    )
    is_minutes = _MINUTES.search(f"{document.path} {title}".replace("_", " ")) or any(
        part.role is Role.ATTENDEES for part in parts
    )
    whole = _record(document, title or _from_file_name(name), name, parts, 0, len(document.text))
    is_template = _TEMPLATE.fullmatch(name) or (
        "template." in name.lower() and whole.status is Status.UNCLEAR
    )
    if is_template and (in_folder or whole.of_role(Role.DECISION)):
        return [whole._replace(status=Status.BOILERPLATE)]
    if log := _log(document, parts, bool(is_minutes), is_named):
        # The status of the whole file stands above its first part.
        above = [part for part in parts if part.start < log[0].start]
        top = _status(document, title, above, 0, log[0].start)
        found = [each._replace(status=_combined(each.status, top)) for each in log]
    elif INDEX.fullmatch(name) and in_folder:
        return [whole._replace(status=Status.BOILERPLATE)]
    elif is_named or _is_record(document, whole, bool(is_minutes), in_folder):
        found = [whole]
    else:
        return []
    folder = next((each for each in reversed(folders) if not each[:1].isdigit()), "")
    of_folder = status.of_folder(folder)
    superseded = {
        each.number for record in found if record.status.may_stand for each in record.supersedes
    }
    return [
        record._replace(status=Status.RETIRED)
        if len(found) > 1 and record.number in superseded - {None}
        else record._replace(status=_combined(record.status, of_folder))
        for record in found
    ]


def _combined(own: Status, around: Status) -> Status:
    return around if own is Status.UNSTATED or around is Status.RETIRED else own


def _from_file_name(name: str) -> str:
    return (
        re.sub(r"(?i)^(?:adr)?[\d_. -]+|(?:\.\w{2,8}){1,2}$", "", name)
        .replace("-", " ")
        .replace("_", " ")
    )


def _is_copied(title: str, in_name: str) -> bool:
    """A record that began as a copy of another may still have that one's title."""
    ours, theirs = (
        {word[:5] for word in re.findall("[a-z]{3,}", t.lower())} for t in (title, in_name)
    )
    return title.isascii() and min(len(ours), len(theirs)) > 2 and ours.isdisjoint(theirs)


def _is_record(document: Document, record: Record, is_minutes: bool, in_folder: bool) -> bool:
    """Minutes list decisions too, and any note may be a draft, so one sign is not enough."""
    roles = {part.role for part in record.sections}
    headings = {part.role for part in record.sections if part.level}
    if record.status not in (Status.UNSTATED, Status.UNCLEAR):
        if not is_minutes and (record.number is not None or in_folder or Role.DECISION in roles):
            return True
        is_argued = len(headings & {*_ARGUMENT, Role.PROPOSAL, Role.DECISION}) > 1
        if is_argued and (not is_minutes or Role.STATUS in headings):
            return True
    if is_minutes:
        return False
    if in_folder:
        has_form = Role.DECISION in roles and bool(roles & _ARGUMENT)
    else:  # Under "Decisions", a note lists several.
        names = [part.name for part in record.of_role(Role.DECISION) if part.level in (1, 2, 3)]
        has_form = bool(names and headings & _ARGUMENT) and not names[0].lower().endswith("s")
    is_short = len(document.text) < _HEADER_CHARACTERS
    return has_form or (is_short and len(Y_STATEMENT.findall(document.text)) == 1)


def _log(
    document: Document, parts: Sequence[Section], is_minutes: bool, is_named: bool
) -> list[Record]:
    """Return the records of a file that holds several, each under a heading of one level."""
    for level in range(1, 5):
        found = [
            _record(document, group[0].name, "", group, group[0].start, group[-1].end)
            for group in _groups(parts, level)
            if group[0].role is Role.OTHER and _may_be_entry(group)
        ]
        sure = [each for each in found if _is_entry(each, needs_status=is_minutes or is_named)]
        if len(sure) > 1:
            if is_minutes or is_named:
                return sure
            # In a log, the terser parts are records too.
            return [each for each in found if each.of_role(Role.DECISION) or _is_entry(each, False)]
    return []


def _may_be_entry(group: Sequence[Section]) -> bool:
    has_role = any(part.role in (Role.DECISION, Role.STATUS) for part in group)
    return has_role or bool(_NAMED.match(group[0].name))


def _is_entry(record: Record, needs_status: bool) -> bool:
    """The parts of minutes, or of one record, are only topics, unless each has a status."""
    roles = {part.role for part in record.sections}
    has_status = record.status not in (Status.UNSTATED, Status.UNCLEAR)
    if needs_status:
        return has_status and Role.DECISION in roles
    if Role.DECISION in roles and (has_status or roles & _ARGUMENT):
        return True
    return (has_status and record.number is not None) or bool(_NAMED.match(record.sections[0].name))


def _groups(parts: Sequence[Section], level: int) -> Iterator[Sequence[Section]]:
    """Yield each heading of this level, with the sections under it."""
    cuts = [index for index, part in enumerate(parts) if 0 < part.level <= level]
    for first, last in zip(cuts, [*cuts[1:], len(parts)], strict=False):
        if parts[first].level == level:
            yield parts[first:last]


def _record(
    document: Document, title: str, name: str, parts: Sequence[Section], start: int, end: int
) -> Record:
    title = sections.without_markup(title[:300])
    number = _NUMBER.match(name) or _NUMBER.match(title)
    prefix = _TITLE_PREFIX.match(title)
    subject = title[prefix.end() if prefix else 0 :].strip()
    in_name = _from_file_name(name)
    if (
        " " not in subject and subject.count("-") + subject.count("_") > 1
    ):  # The file's name serves as the title.
        subject = in_name if " " in in_name else _from_file_name(subject)
    elif _is_copied(subject, in_name) or _PLACEHOLDER.match(subject):
        subject = in_name
    state = _status(document, title, parts, start, end)
    is_unfilled = any(
        _UNFILLED.match(document.text, p.body) for p in parts if p.role is Role.DECISION
    )
    if (is_unfilled or _FIRST_RECORD.fullmatch(subject)) and state.may_stand:
        state = Status.BOILERPLATE
    declared = [_prose(document, start, _header_end(parts, start, end))]
    declared += [
        _prose(document, part.body, part.end) for part in parts if part.role is Role.STATUS
    ]
    fields = _front_matter(document) if not start else ""
    supersedes = supersession.declared("\n".join([fields, *declared]), _prose(document, start, end))
    return Record(subject, int(number[1]) if number else None, state, start, end, parts, supersedes)


def _front_matter(document: Document) -> str:
    """Return its fields as lines, with a list's items on one. Invalid YAML may still be legible."""
    if (block := document.front_matter).error:
        return document.text[block.start : block.end]
    return "\n".join(
        f"{key}: {', '.join(map(str, value)) if isinstance(value, list) else value}"
        for key, value in document.front_matter.fields.items()
    )


def _header_end(parts: Sequence[Section], start: int, end: int) -> int:
    """Return where the argument starts. Fields and notices stand before that."""
    starts = (part.start for part in parts if part.role not in (Role.OTHER, Role.STATUS))
    return min(next(starts, end), start + _HEADER_CHARACTERS)


def _prose(document: Document, start: int, end: int) -> str:
    """Return the text between two offsets, without front matter and code blocks."""
    blocks, pieces = document.outline.blocks, []
    start = max(start, document.front_matter.body_start)
    for index in range(bisect_left(blocks, start, key=lambda block: block.start), len(blocks)):
        if (block := blocks[index]).start >= end:
            break
        if block.kind == "code":
            pieces.append(document.text[start : block.start])
            start = block.end
    return "\n".join([*pieces, document.text[start:end]])


def _status(
    document: Document, title: str, parts: Sequence[Section], start: int, end: int
) -> Status:
    header_end = _header_end(parts, start, end)
    header = _prose(document, start, header_end)
    fields = "" if start else _front_matter(document)
    values = [*status.values_in(fields), *status.values_in(header)]
    if status.of_value("\n".join(values)) in (Status.UNSTATED, Status.UNCLEAR):
        after = [part for part in parts if part.role is Role.STATUS]
    else:  # A later section of that name is about something else.
        after = [part for part in parts if part.role is Role.STATUS and part.start < header_end]
    for part in after:
        text = _prose(document, part.body, min(part.end, part.body + _HEADER_CHARACTERS))
        if part.level:
            values.append(text)
        elif not values and part.start - start < _HEADER_CHARACTERS:
            values += status.lines_of(text)[:1]
    if not start and document.front_matter.get("draft") is True and not values:
        return Status.UNDECIDED
    found = status.of_value("\n".join(values))
    heading = "".join(document.text[part.start : part.body] for part in parts[:1])
    if status.is_marked_retired(title, heading) or status.has_notice(f"{fields}\n{header}"):
        return Status.RETIRED
    if status.has_notice(_prose(document, start, end)):
        # Deep in an accepted record, "this proposal was rejected" may speak of an option.
        return Status.UNCLEAR if found is Status.ACCEPTED else Status.RETIRED
    return Status.UNCLEAR if found.may_stand and status.casts_doubt(header) else found
