"""What the steps of one refresh share, and what they note for its receipt."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from truelore.project import source_registry, tombstones
from truelore.project.project import Project
from truelore.refresh import settings
from truelore.releases.store import Corpus


class OutOfTime(Exception):
    """The budget is spent. What was saved stays, and the next run goes on from there."""


class Request(NamedTuple):
    minutes: float | None = None  # These three stand in for the settings.
    retries: int | None = None
    questions: str | None = None
    keywords: bool = False  # Embed nothing.
    unattended: bool = False  # Do not bring back what a person rolled back.
    file: str | None = None  # An export to take the documents from.
    approve: bool = False  # Add that export's sources to the registry.
    drop: Sequence[str] = ()  # Sources that other repositories are no longer to keep.


Progress = Callable[[int, int], None]


class Run:
    def __init__(
        self,
        project: Project,
        corpus: Corpus,
        request: Request,
        notify: Callable[[str], None],
        progress: Callable[[str], Progress],
    ) -> None:
        self.project, self.corpus, self.request = project, corpus, request
        self.settings = settings.load(project)
        self.sources = source_registry.load(project.root)
        self.others: dict[str, str] = {}  # The authority of each source that only others list.
        self.retracted = self.latest_tombstones()
        self.started = time.time()
        self.minutes = self.settings.minutes if request.minutes is None else request.minutes
        self.deadline = time.monotonic() + self.minutes * 60
        self.retries = self.settings.retries if request.retries is None else request.retries
        self.counts = Counter[str](fetched=0, parsed=0, retried=0, purged=0)
        self.notices: list[str] = []
        self.foreign: list[str] = []  # Why an export's sources were not taken in.
        self.progress = progress  # Takes a sentence with two places for numbers.
        self._notify = notify

    @property
    def authorities(self) -> dict[str, str]:
        return self.others | {name: source.authority for name, source in self.sources.items()}

    def latest_tombstones(self) -> tombstones.Tombstones:
        """Those of this clone and of the corpus, which from now on both have them all."""
        self.corpus.sync_tombstones(tombstones.load(self.project))
        return tombstones.load(self.project)

    def notify(self, message: str) -> None:
        self.notices.append(message)
        self._notify(message)

    def keep_to_budget(self) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfTime
