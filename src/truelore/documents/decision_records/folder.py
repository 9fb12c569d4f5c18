"""A record's status, with what the other records and the index beside it say."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from truelore.core.errors import DocumentError
from truelore.documents import parsers
from truelore.documents.decision_records import records, status, supersession
from truelore.documents.decision_records.records import Record
from truelore.documents.decision_records.status import Status
from truelore.documents.decision_records.supersession import Reference
from truelore.documents.document import Document

_SUPERSEDES = re.compile(status.SUPERSEDES, re.IGNORECASE)


class RecordFolders:
    """It reads each folder once, so make a new one when files may have changed."""

    def __init__(self) -> None:
        self._retired: dict[str, dict[Reference, set[str]]] = {}

    def find(self, document: Document, path: str) -> Sequence[Record]:
        """Return the records of a document, which is the file at `path`."""
        found = records.find(document)
        if not any(record.status.may_stand for record in found):
            return found
        folder, name = os.path.split(path)
        if len(found) == 1 and found[0].status is Status.UNSTATED and records.INDEX.fullmatch(name):
            return [found[0]._replace(status=_from_metadata(folder))]
        if folder not in self._retired:
            self._retired[folder] = {}
            for source, reference in _retirements(folder):
                self._retired[folder].setdefault(reference, set()).add(source)
        return [
            record._replace(status=Status.RETIRED)
            if self._is_retired(folder, name, record, len(found) == 1)
            else record
            for record in found
        ]

    def _is_retired(self, folder: str, name: str, record: Record, is_whole_file: bool) -> bool:
        references = [Reference(number=record.number)] if record.number is not None else []
        references += [Reference(name.lower())] if is_whole_file else []
        return any(self._retired[folder].get(each, set()) - {name} for each in references)


def _from_metadata(folder: str) -> Status:
    """An enhancement proposal of Kubernetes' form has a folder, and its status in a file there."""
    try:
        text = Document.load(folder, "kep.yaml").text
    except DocumentError:
        return Status.UNSTATED
    return status.of_value("\n".join(re.findall(r"(?m)^status:([^#\n]*)", text)))


def _retirements(folder: str) -> Iterator[tuple[str, Reference]]:
    """Yield each retired record, after the name of the file that says so."""
    files: list[os.DirEntry[str]] = []
    with suppress(OSError), os.scandir(folder) as listing:
        files = [each for each in listing if parsers.is_document(each.name) and each.is_file()]
    for file in files:
        with suppress(DocumentError, OSError):  # A run reports the file when it reads it as a note.
            stat = file.stat()
            for each in _retired_by(file.path, (stat.st_ctime_ns, stat.st_mtime_ns, stat.st_size)):
                yield file.name, each


@lru_cache(maxsize=4096)
def _retired_by(path: str, version: tuple[int, ...]) -> Sequence[Reference]:
    """`version` keeps the cache from answering for a file that has changed."""
    document = Document.load("", path)
    if records.INDEX.fullmatch(os.path.basename(path)):
        return list(supersession.retired_in_index(document.text))
    found = records.find(document) if _SUPERSEDES.search(document.text) else []
    # A proposal replaces nothing yet.
    return [each for record in found if record.status.may_stand for each in record.supersedes]
