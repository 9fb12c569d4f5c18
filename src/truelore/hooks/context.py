"""One firing in its project: what the parts of a reply share."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from truelore.hooks import log as journal
from truelore.hooks.session import Conversation
from truelore.hooks.settings import Settings
from truelore.hosts.event import HookEvent
from truelore.project.presets import hq
from truelore.project.project import Project, nearest
from truelore.system import process

if TYPE_CHECKING:
    from truelore.project.worktree_snapshot import WorktreeSnapshot

Result = TypeVar("Result")
_ALL_WAITS_SECONDS = 7  # The reply must be out before the hook gives up.


class HookContext:
    def __init__(
        self, project: Project, firing: HookEvent, settings: Settings, conversation: Conversation
    ) -> None:
        self.project, self.firing = project, firing
        self.settings, self.conversation = settings, conversation
        self.seen: WorktreeSnapshot | None = None
        self.is_prepared: bool | None = None  # Whether the background job has nothing to do.
        self.was_late = False
        self._deadline = time.monotonic() + _ALL_WAITS_SECONDS
        self._awaited: Callable[[], WorktreeSnapshot] | None = None

    def begin_glance(self) -> None:
        """Let git look at the tree while other work goes on."""
        from truelore.project import worktree_snapshot

        self.seen, self._awaited = None, worktree_snapshot.begin(self.project)

    def look(self) -> "WorktreeSnapshot":
        if self.seen is None:
            if not self._awaited:
                self.begin_glance()
            awaited, self._awaited = self._awaited, None
            assert awaited
            self.seen = awaited()
        return self.seen

    def look_in_time(self, patience: float = 1) -> "WorktreeSnapshot | None":
        def steps(_: Project) -> Iterator["WorktreeSnapshot"]:
            yield self.look()

        return self.wait("looking at the files", steps, patience)

    @cached_property
    def folder(self) -> str:
        return os.path.realpath(self.firing.folder)

    @cached_property
    def vault_home(self) -> str | None:
        return nearest(self.folder, hq.MANIFEST)

    @cached_property
    def company(self) -> str | None:
        from truelore.project import vaults

        home, session = self.vault_home or self.project.root, self.firing.conversation
        return vaults.remembered_company(self.project, home, self.folder, session)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """One part's failure is logged, and the others go on."""
        try:
            yield
        except Exception as error:
            import sqlite3

            from truelore.system import sqlite_cache

            self.log(error)
            if isinstance(error, sqlite3.DatabaseError) and sqlite_cache.is_damage(error):
                sqlite_cache.discard_damaged(self.project.cache_folder)

    def log(self, cause: Exception | str) -> None:
        journal.log_failure(self.project.root, self.firing, cause)

    def wait(
        self, what: str, steps: Callable[[Project], Iterator[Result]], patience: float = 1
    ) -> Result | None:
        """Return the last that `steps` yields in time."""

        def in_own_project() -> Iterator[Result]:
            with Project(self.project.root, self.project.config) as project:
                yield from steps(project)

        left = max(0, self._deadline - time.monotonic()) * 1000
        milliseconds, result = round(min(self.settings.wait_ms * patience, left)), None
        with self.attempt():
            result, is_done = process.within(milliseconds / 1000, in_own_project())
            if not is_done:
                self.was_late = True
                self.log(f"{what} took over {milliseconds} ms: the cache is cold, busy or locked")
        return result
