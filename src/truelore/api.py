"""The Python API. Import its names from `truelore`."""

import logging
import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from truelore.core.errors import TrueloreError
from truelore.core.findings import Finding, Verdict
from truelore.impact.ranking import DEFAULT_LIMIT, AffectedPassage
from truelore.project.project import Project
from truelore.retrieval.access import view
from truelore.retrieval.hits import Hit
from truelore.services import impact
from truelore.services.check import report
from truelore.services.search_session import SearchSession
from truelore.services.submissions import Outcome, Proposed, Submission
from truelore.verify.coverage import Coverage

__all__ = [
    "AffectedPassage",
    "Coverage",
    "Finding",
    "Hit",
    "Knowledge",
    "Outcome",
    "Proposed",
    "TrueloreError",
    "Verdict",
]

_Path = str | os.PathLike[str]

_log = logging.getLogger("truelore")
_log.addHandler(logging.NullHandler())


class Knowledge:
    """One project's knowledge. Each call sees the files as they are at that moment.

    Threads may share it. Close it, or use it in a `with` block. An expected failure raises
    `TrueloreError`, and what the command would print on stderr goes to the `truelore` logger.
    """

    def __init__(self, folder: _Path = ".", *, access: str | Iterable[str] = ()) -> None:
        """`access` adds classes of approved sources to `public` and those in TRUELORE_ACCESS."""
        with Project(os.fspath(folder)) as project:
            self.root = project.root
        self._view = view([access] if isinstance(access, str) else access)
        self._searches, self._lock = SearchSession(self.root, self._view), threading.Lock()
        self._logged: list[str] = []

    def check(self, *paths: _Path, since: str | None = None, strict: bool = False) -> list[Finding]:
        """Return what `truelore check` reports. Paths start at the project's root."""
        with Project(self.root) as project:
            found = report(project, self._view, [os.fspath(p) for p in paths], since, strict)
        self._log_new(found.notices)
        return found.findings

    def coverage(self, *paths: _Path, strict: bool = False) -> Coverage:
        """Return how many claims `check` decides, and the documents and languages it leaves out."""
        with Project(self.root) as project:
            return report(project, self._view, [os.fspath(p) for p in paths], None, strict).coverage

    def impact(self, since: str | None = None, limit: int = DEFAULT_LIMIT) -> list[AffectedPassage]:
        """Return the passages that uncommitted work, or all work `since`, may have made false."""
        with Project(self.root) as project:
            found = impact.run(project, self._view.access, since, limit)
        self._log_new(found.notices)
        return found.passages

    def search(self, query: str, limit: int = 10, *, keywords: bool = False) -> list[Hit]:
        """Return the best passages, each with its verdict. With `keywords`, no model is used."""
        with self._lock:
            results = self._searches.search(query, limit, keywords)
        self._log_new(results.notices)
        return results.hits

    def propose(
        self,
        *,
        learning: Mapping[str, Any] | None = None,
        facts: Sequence[Mapping[str, Any]] = (),
        conflicts: Sequence[Mapping[str, Any]] = (),
        note: str = "",
        since: str | None = None,
        dry_run: bool = False,
    ) -> Outcome:
        """Verify these against their sources, and put what passes in the inbox for a person."""
        from truelore.services.propose import propose

        given = Submission(learning, facts, conflicts, note, since, dry_run)
        with Project(self.root) as project:
            return propose(project, self._view, given, _log.warning)

    def _log_new(self, notices: list[str]) -> None:
        for notice in notices:
            if notice not in self._logged:
                _log.warning(notice)
        self._logged = notices

    def close(self) -> None:
        with self._lock:
            self._searches.close()

    def __enter__(self) -> "Knowledge":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
