"""The decision record that a proposal or an entry came from, as it stands now."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from truelore.capture.distill import notes
from truelore.capture.distill.decisions import wording
from truelore.core import dates
from truelore.core.errors import DocumentError
from truelore.documents.decision_records import records, status
from truelore.documents.decision_records.folder import RecordFolders
from truelore.documents.decision_records.records import Record
from truelore.documents.decision_records.sections import Role
from truelore.documents.document import Document
from truelore.project import paths
from truelore.review import evidence
from truelore.system.cache import digest
from truelore.text import secrets, words

_DATE_FIELD = re.compile(r"(?i)\bdate\W{1,8}(\d{4}-\d\d-\d\d)")
_HEADER = 600  # Characters.

_MAX_QUOTE = 80


class Standing(NamedTuple):
    """A record's status in words, and the line that gives it."""

    line: int
    words: str


def standing(note: Document, record: Record) -> Standing:
    said = f"is {record.status.value}"
    if record.overruled_by:
        return Standing(note.line_of(record.start), f"{said}, according to {record.overruled_by}")
    line = status.line_that_says(note.text[record.start : record.end], record.status)
    start = max(record.start, note.text.find(line, record.start, record.end))
    quoted = secrets.redact(words.plain(line)).strip(" \t>#|-")
    if len(quoted) > _MAX_QUOTE:
        quoted = f"{quoted[:_MAX_QUOTE].rsplit(' ', 1)[0]}…"
    return Standing(note.line_of(start), f'{said}: "{quoted}"' if quoted else said)


def date_of(note: Document, record: Record) -> date | None:
    field = _DATE_FIELD.search(note.text, record.start, min(record.end, record.start + _HEADER))
    return dates.parse(field[1]) if field else None


def decision_digest(note: Document, record: Record) -> str:
    """It changes with the words of the decision, and not with their layout."""
    parts = record.of_role(Role.DECISION) or record.of_role(Role.PROPOSAL)
    text = " ".join(note.text[part.body : part.end] for part in parts)
    return digest(words.normal(text).encode())[:12]


class RecordSources:
    """It remembers what it has read, so make a new one when files may have changed."""

    def __init__(self, root: str) -> None:
        self._root, self._folders = root, RecordFolders()

    def in_note(self, note: Document) -> Sequence[Record]:
        return self._folders.find(note, paths.path_of(self._root, note.path))

    def behind(self, source: str, text: str, quote: str = "") -> Record | None:
        """Return the record in `source` that holds `quote`, or else the one that says `text`."""
        try:
            note = notes.load(self._root, source)
        except DocumentError:
            return None
        found = self.in_note(note)
        if span := evidence.find(quote, note.text):
            return records.at(found, span[0])
        if not found:
            return None
        rest = records.without_records(note)
        if len(found) == 1 and not rest:
            return found[0]
        # Lines move, so an entry's citation does not tell which record of a log it is from.
        shares = [words.coverage(text, note.text[each.start : each.end]) for each in found]
        if max(shares) < 0.5 or (rest and words.coverage(text, rest.text) >= max(shares)):
            return None
        return found[shares.index(max(shares))]

    def standing(self, source: str, record: Record) -> Standing:
        return standing(notes.load(self._root, source), record)

    def supports(self, source: str, record: Record, text: str, quote: str) -> bool:
        """Say whether `text` still restates the decision, which the record gives as `quote`."""
        whole = notes.load(self._root, source).text
        span = evidence.find(quote, whole, record.start)
        return not (span and wording.fault(text, whole, record, *span))

    def why_not_in_force(self, source: str, text: str, quote: str = "") -> str | None:
        record = self.behind(source, text, quote) if source else None
        if record and not record.status.may_stand:
            return f"its record, {source}, is {record.status.value}"
        return None
