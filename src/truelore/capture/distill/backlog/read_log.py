"""Record which notes were read, by content, what they hold that found no room, and when each
handwritten entry was first seen.

If the record is lost, the notes are read again, but nothing is proposed twice.
"""

import os
from collections.abc import Sequence
from datetime import date

from truelore.capture.distill.backlog.room import Applicant
from truelore.capture.distill.entries import KnowledgeEntry
from truelore.core import dates
from truelore.core.errors import DocumentError
from truelore.project import paths
from truelore.project.distill_config import DistillConfig
from truelore.review.inbox import Inbox
from truelore.review.proposal import content_id
from truelore.system import json_records
from truelore.system.cache import digest

_VERSION = 1


class ReadLog:
    def __init__(self, inbox: Inbox, config: DistillConfig, judge: str) -> None:
        base = paths.path_of(inbox.root, config.knowledge_base)
        folder = os.path.join(inbox.folder(config.is_personal), "notes")
        self._path, self._base = os.path.join(folder, f"{content_id(base)}.json"), base
        categories, keywords = list(config.categories), list(config.search_keywords)
        self._settings = repr((judge, categories, config.language, keywords))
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
        held = self._stored.get("held_back")
        self._held: dict[str, object] = dict(held) if isinstance(held, dict) else {}
        if self._stored.get("had_base") and not os.path.exists(base):
            self._read, self._held = {}, {}

    def _fingerprint(self, data: bytes) -> str:
        return digest(self._settings.encode() + data)

    def has_read(self, name: str, data: bytes) -> bool:
        return self._read.get(content_id(name)) == self._fingerprint(data)

    def mark_read(self, name: str, data: bytes, held: Sequence[Applicant]) -> None:
        self._read[content_id(name)] = self._fingerprint(data)
        self._held.pop(content_id(name), None)
        if held:
            self._held[content_id(name)] = [list(each) for each in held]

    def forget(self, name: str) -> None:
        self._read.pop(content_id(name), None)

    def held_back(self, name: str) -> list[Applicant]:
        rows = self._held.get(content_id(name)) if self._held else None
        return [
            Applicant(*row)
            for row in (rows if isinstance(rows, list) else [])
            if isinstance(row, list) and list(map(type, row)) == [str, float, bool]
        ]

    def days_unreviewed(self, entry: KnowledgeEntry, last_updated: date | None) -> int:
        """A handwritten entry has no date, so it keeps the file's from when it was first seen."""
        if not (day := entry.reviewed):
            day = dates.parse(self._first_seen.get(content_id(entry.text))) or date.today()
            day = min(day, last_updated or day)
            self._first_seen[content_id(entry.text)] = str(day)
        return (date.today() - day).days

    def save(self) -> None:
        known: dict[str, object] = {"read": self._read, "first_seen": self._first_seen}
        if self._held:
            known["held_back"] = self._held
        record = {"version": _VERSION, "had_base": os.path.exists(self._base), **known}
        if self._may_save and record != self._stored:
            json_records.save(self._path, record)
