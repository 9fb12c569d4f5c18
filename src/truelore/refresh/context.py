"""The settings and state that the steps of one refresh share."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from truelore.project import config, source_registry, tombstones
from truelore.project.project import Project
from truelore.releases.store import Corpus


class OutOfTime(Exception):
    """The time budget is spent. The next run resumes from what was saved."""


class RefreshSettings(NamedTuple):
    retries: int = 2
    minutes: int = 120
    keep: int = 5  # Releases, besides the live one.
    questions: str = ".truelore/questions.json"


class RefreshRequest(NamedTuple):
    minutes: float | None = None  # These three override the settings.
    retries: int | None = None
    questions: str | None = None
    keywords: bool = False  # Embed nothing.
    unattended: bool = False  # Do not release again what a person rolled back.
    file: str | None = None  # An export to take the documents from.
    approve: bool = False  # Add that export's sources to the registry.
    drop: Sequence[str] = ()  # Sources to unsubscribe other repositories from.


Progress = Callable[[int, int], None]


class RefreshRun:
    def __init__(
        self,
        project: Project,
        corpus: Corpus,
        request: RefreshRequest,
        notify: Callable[[str], None],
        progress: Callable[[str], Progress],
    ) -> None:
        self.project, self.corpus, self.request = project, corpus, request
        self.settings = config.section(project.config, "refresh", RefreshSettings())
        self.sources = source_registry.load(project.root)
        # The authority of each source that only other repositories subscribe to.
        self.other_sources: dict[str, str] = {}
        self.retracted = self.latest_tombstones()
        self.started = time.time()
        self.minutes = self.settings.minutes if request.minutes is None else request.minutes
        self.deadline = time.monotonic() + self.minutes * 60
        self.retries = self.settings.retries if request.retries is None else request.retries
        self.counts = Counter[str](fetched=0, parsed=0, retried=0, purged=0)
        self.notices: list[str] = []
        self.import_faults: list[str] = []  # Why an export's sources were refused.
        self.progress = progress  # Takes a format string with two fields: done, total.
        self._notify = notify

    @property
    def authorities(self) -> dict[str, str]:
        return self.other_sources | {
            name: source.authority for name, source in self.sources.items()
        }

    def latest_tombstones(self) -> tombstones.Tombstones:
        """Exchange tombstones between this clone and the corpus, and return them all."""
        self.corpus.sync_tombstones(tombstones.load(self.project))
        return tombstones.load(self.project)

    def notify(self, message: str) -> None:
        self.notices.append(message)
        self._notify(message)

    def check_deadline(self) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfTime
