"""The decision record that a proposal or an entry came from, as it stands now."""

from collections.abc import Sequence

from truelore.capture.distill import notes
from truelore.core.errors import DocumentError
from truelore.documents.decision_records import records
from truelore.documents.decision_records.folder import RecordFolders
from truelore.documents.decision_records.records import Record
from truelore.documents.document import Document
from truelore.project import paths
from truelore.review import evidence
from truelore.text import words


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
        # Lines move, so an entry's citation does not tell which record of a log it is from.
        shares = [words.coverage(text, note.text[each.start : each.end]) for each in found]
        rest = records.without_records(note)
        if rest and words.coverage(text, rest.text) >= max(shares):
            return None
        return found[shares.index(max(shares))]

    def why_not_in_force(self, source: str, text: str, quote: str = "") -> str | None:
        record = self.behind(source, text, quote) if source else None
        if record and not record.status.may_stand:
            return f"its record, {source}, is {record.status.value}"
        return None
