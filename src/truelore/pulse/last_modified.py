"""When a person last edited a document: by git in a repository, else by the file's time."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import cached_property
from typing import NamedTuple

from truelore.core import dates
from truelore.core.encoding import decode_loosely
from truelore.core.errors import DocumentError
from truelore.documents.document import Document
from truelore.documents.parsers import PAGE_SUFFIXES
from truelore.project.project import Project
from truelore.pulse.document_cache import DocumentSummary, content_hash, title

DAY = 86_400
STALE_DAYS, REVIEW_DAYS = 60, 90


class Age(NamedTuple):
    edited: float
    is_exact: bool = True  # If not, the last edit may be older.

    @property
    def days(self) -> int:
        return max(0, int((time.time() - self.edited) // DAY))

    @property
    def day(self) -> date:
        return datetime.fromtimestamp(max(self.edited, 0), UTC).date()


def _noon(day: date) -> float:
    return datetime(day.year, day.month, day.day, 12, tzinfo=UTC).timestamp()


class Ages:
    """Dates documents. Renames, copies and the pulse's own edits do not make one newer."""

    def __init__(
        self, project: Project, by_git: bool, last_seen: Mapping[str, tuple[str, float]]
    ) -> None:
        """`last_seen` has each document's content hash and edit time at the last pulse."""
        self._project, self._last_seen = project, last_seen
        self._timeline = None
        if by_git:
            from truelore.verify.history.history import timeline_of

            self._timeline = timeline_of(project, None)

    def of(self, path: str, summary: DocumentSummary, version: str) -> Age:
        age = self._committed(path, summary, version) or self._on_disk(path, summary)
        verified = dates.parse(summary.last_verified)
        if verified and age.edited < _noon(verified) < time.time() + DAY:
            return Age(_noon(verified))
        return age

    def _on_disk(self, path: str, summary: DocumentSummary) -> Age:
        modified = os.path.getmtime(os.path.join(self._project.root, path))
        last_hash, edited = self._last_seen.get(path, ("", 0.0))
        if last_hash == summary.content_hash:  # Copying or syncing changes only the time.
            return Age(min(edited, modified))
        if not last_hash and (marked := dates.parse(summary.stale_since)):
            # The tool that wrote `stale_since` may have changed the file's time.
            return Age(min(modified, _noon(marked) - (STALE_DAYS + 1.5) * DAY), is_exact=False)
        return Age(modified)

    @cached_property
    def _first_steps(self) -> dict[str, tuple[int, str]]:
        """For each blob of a document, the step of the timeline and the path where it first was."""
        assert self._timeline
        found: dict[str, tuple[int, str]] = {}
        for path, steps in self._timeline.steps.items():
            if path.lower().endswith(PAGE_SUFFIXES):
                for step, blob in zip(steps, self._timeline.versions[path].split(","), strict=True):
                    found[blob] = min(found.get(blob, (step, path)), (step, path))
        return found

    def _versions(self, path: str) -> Iterator[tuple[int, str]]:
        """Yield the step and blob of each committed version, the newest first, across renames."""
        limit = len(self._timeline.commits) if self._timeline else 0
        while self._timeline and path in self._timeline.steps:
            steps, blobs = self._timeline.steps[path], self._timeline.versions[path].split(",")
            step, blob = limit, ""
            for earlier, its_blob in zip(reversed(steps), reversed(blobs), strict=True):
                if earlier >= limit:
                    continue
                if not its_blob:  # The file was deleted there.
                    break
                step, blob = earlier, its_blob
                yield step, blob
            origin, old_path = self._first_steps.get(blob, (step, path))
            if not blob or origin >= step:
                return
            path, limit = old_path, origin + 1

    def _from_blob(self, blob: str, extract: Callable[[Document], str]) -> str:
        """Return `extract` of a committed document, cached. It is "" if that is unreadable."""
        memo, git, key = self._project.memo, self._project.git, f"{extract.__name__} {blob}"
        if (found := memo.get(key)) is None:
            found = ""
            with suppress(DocumentError):
                if git and (data := git.blob(blob)) is not None:
                    found = extract(Document("old.md", data))
                    memo.put(key, found)
        return str(found)

    def past_paths(self) -> list[str]:
        return list(self._timeline.steps) if self._timeline else []

    def past_titles(self, path: str) -> Iterator[str]:
        if path.lower().endswith(PAGE_SUFFIXES):
            yield from (self._from_blob(blob, title) for _, blob in self._versions(path))

    def _committed(self, path: str, summary: DocumentSummary, version: str) -> Age | None:
        oldest = None
        for step, blob in self._versions(path):
            if blob != version and self._from_blob(blob, content_hash) != summary.content_hash:
                break
            oldest = step
        if oldest is None or not self._timeline:
            return None
        return Age(self._timeline.times[oldest], oldest > 0 or not self._project.head.is_shallow)

    def of_quote(self, path: str, quote: str) -> Age:
        """Return when `quote` was committed, or else when the file was last modified."""
        oldest, git, wanted = None, self._project.git, " ".join(quote.split())
        for step, blob in self._versions(path):
            if wanted not in " ".join(decode_loosely((git and git.blob(blob)) or b"").split()):
                break
            oldest = step
        if oldest is not None and self._timeline:
            return Age(self._timeline.times[oldest])
        return Age(os.path.getmtime(os.path.join(self._project.root, path)))
