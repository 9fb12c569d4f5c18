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
from truelore.pulse import document_cache
from truelore.pulse.document_cache import Page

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
    def __init__(
        self, project: Project, by_git: bool, remembered: Mapping[str, tuple[str, float]]
    ) -> None:
        """`remembered` has each document's essence and last edit, as the last pulse found them."""
        self._project, self._remembered = project, remembered
        self._timeline = None
        if by_git:
            from truelore.verify.history.history import timeline_of

            self._timeline = timeline_of(project, None)

    def of(self, path: str, page: Page, version: str) -> Age:
        age = self._committed(path, page, version) or self._on_disk(path, page)
        verified = dates.parse(page.verified)
        is_later = verified and age.edited < _noon(verified) < time.time() + DAY
        return Age(_noon(verified)) if verified and is_later else age

    def _on_disk(self, path: str, page: Page) -> Age:
        modified = os.path.getmtime(os.path.join(self._project.root, path))
        essence, edited = self._remembered.get(path, ("", 0.0))
        if essence == page.essence:  # Copying and syncing move a file's time, and edit nothing.
            return Age(min(edited, modified))
        if not essence and (marked := dates.parse(page.mark)):
            # Whoever set the mark may have moved the time in doing so.
            return Age(min(modified, _noon(marked) - (STALE_DAYS + 1.5) * DAY), is_exact=False)
        return Age(modified)

    @cached_property
    def _first_steps(self) -> dict[str, tuple[int, str]]:
        """For each version of a document, the step and path at which it first appeared."""
        assert self._timeline
        found: dict[str, tuple[int, str]] = {}
        for path, steps in self._timeline.steps.items():
            if path.lower().endswith((".md", ".mdx", ".markdown")):
                for step, blob in zip(steps, self._timeline.versions[path].split(","), strict=True):
                    found[blob] = min(found.get(blob, (step, path)), (step, path))
        return found

    def _past(self, path: str) -> Iterator[tuple[int, str]]:
        """Yield each committed version and its step, the newest first, and on through renames."""
        limit = len(self._timeline.commits) if self._timeline else 0
        while self._timeline and path in self._timeline.steps:
            life = zip(
                self._timeline.steps[path], self._timeline.versions[path].split(","), strict=True
            )
            step, blob = limit, ""
            for earlier, its_blob in [each for each in life if each[0] < limit][::-1]:
                if not its_blob:
                    break
                step, blob = earlier, its_blob
                yield step, blob
            origin, old_path = self._first_steps.get(blob, (step, path))
            if not blob or origin >= step:
                return
            path, limit = old_path, origin + 1

    def _read(self, blob: str, aspect: Callable[[Document], str]) -> str:
        memo, git, key = self._project.memo, self._project.git, f"{aspect.__name__} {blob}"
        if (found := memo.get(key)) is None:
            found = ""
            with suppress(DocumentError):
                if git and (data := git.blob(blob)) is not None:
                    found = aspect(Document("old.md", data))
                    memo.put(key, found)
        return str(found)

    def past_titles(self, path: str) -> Iterator[str]:
        if path.lower().endswith(PAGE_SUFFIXES):
            yield from (self._read(blob, document_cache.title) for _, blob in self._past(path))

    def _committed(self, path: str, page: Page, version: str) -> Age | None:
        oldest = None
        for step, blob in self._past(path):
            if blob != version and self._read(blob, document_cache.essence) != page.essence:
                break
            oldest = step
        if oldest is None or not self._timeline:
            return None
        return Age(self._timeline.times[oldest], oldest > 0 or not self._project.head.is_shallow)

    def of_quote(self, path: str, quote: str) -> Age:
        """Return when these very words were written, as far as can be known."""
        oldest, git, wanted = None, self._project.git, " ".join(quote.split())
        for step, blob in self._past(path):
            if wanted not in " ".join(decode_loosely((git and git.blob(blob)) or b"").split()):
                break
            oldest = step
        if oldest is not None and self._timeline:
            return Age(self._timeline.times[oldest])
        modified = os.path.getmtime(os.path.join(self._project.root, path))
        return Age(modified)
