"""Which notes have been read, by content. Losing it costs a second reading, and no duplicates."""

import os
from datetime import date

from truelore.capture.distill.entries import Entry
from truelore.core import dates
from truelore.core.errors import DocumentError
from truelore.project import paths
from truelore.project.distill_config import DistillConfig
from truelore.review.inbox import Inbox
from truelore.review.proposal import identify
from truelore.system import json_records
from truelore.system.cache import digest

_VERSION = 1


class Ledger:
    def __init__(self, inbox: Inbox, loop: DistillConfig, judge: str) -> None:
        base = paths.path_of(inbox.root, loop.knowledge_base)
        self._path = os.path.join(inbox.folder(loop.is_personal), "notes", f"{identify(base)}.json")
        self._base = base
        self._manner = repr(
            (judge, list(loop.categories), loop.language, list(loop.search_keywords))
        )
        self._stored: dict[str, object] = {}
        self._may_save = True
        try:
            self._stored = json_records.load(self._path, _VERSION) or {}
        except DocumentError as error:
            inbox.problems.append(str(error))
            self._may_save = False
        read, seen = self._stored.get("read"), self._stored.get("first_seen")
        self._read: dict[str, str] = dict(read) if isinstance(read, dict) else {}
        self._first_seen: dict[str, str] = dict(seen) if isinstance(seen, dict) else {}
        if self._stored.get("had_base") and not os.path.exists(base):
            self._read = {}

    def _state(self, data: bytes) -> str:
        return digest(self._manner.encode() + data)

    def has_read(self, name: str, data: bytes) -> bool:
        return self._read.get(identify(name)) == self._state(data)

    def note_read(self, name: str, data: bytes) -> None:
        self._read[identify(name)] = self._state(data)

    def age_of(self, entry: Entry, last_updated: date | None) -> date:
        """An entry by hand has no date. It keeps the file's from when it was first seen."""
        if entry.reviewed:
            return entry.reviewed
        seen = dates.parse(self._first_seen.get(identify(entry.text))) or date.today()
        seen = min(seen, last_updated or seen)
        self._first_seen[identify(entry.text)] = str(seen)
        return seen

    def save(self) -> None:
        known = {"read": self._read, "first_seen": self._first_seen}
        record = {"version": _VERSION, "had_base": os.path.exists(self._base), **known}
        if self._may_save and record != self._stored:
            json_records.save(self._path, record)
