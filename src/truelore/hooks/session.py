"""What hooks remember of one conversation. It is a cache: without it, things are said again."""

import os
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

from truelore.hosts.event import HookEvent
from truelore.project.project import Project
from truelore.system import cache
from truelore.system.lock import LockError, locked

if TYPE_CHECKING:
    from truelore.project.worktree_snapshot import WorktreeSnapshot

_VERSION = 1
_KEPT_SECONDS = 30 * 86_400  # As long as a host keeps a conversation to resume.


class Conversation:
    def __init__(self) -> None:
        self.path = ""  # Empty if it cannot be kept.
        self.has_started = False
        self.is_unattended = False  # Cursor says so only at the start.
        self.has_begun_day = False  # The background job was asked for the pulse and the refresh.
        self.instruction_tries = 0  # How many more times the instruction files may be waited for.
        self.passages: set[str] = set()  # The ids of those shown.
        self.policies: set[str] = set()
        # What the host could not take, or what did not fit, waits for the next event.
        self.owed_notes: list[str] = []
        self.owed_policies: list[str] = []
        self.owed_passages: list[Any] = []
        self.owed_query = ""
        self.baseline_key = ""
        self.is_unreported = False  # What the last turn broke was not known in time.
        self.reported: set[tuple[str, str]] = set()
        self.tool_calls = 0
        self.lines_changed: dict[str, int] = {}
        self.was_asked = False  # For a learning.

    def forget_shown(self) -> None:
        self.passages, self.policies = set(), set()

    def baseline(self) -> "WorktreeSnapshot | None":
        """Return the work tree as this turn found it. It may be large, so it has its own file."""
        from truelore.project.worktree_snapshot import WorktreeSnapshot

        stored = cache.load(self.path + ".tree", _VERSION) if self.path else None
        return WorktreeSnapshot._make(stored) if stored else None

    def set_baseline(self, seen: "WorktreeSnapshot") -> None:
        if self.path and self.baseline_key != (key := seen.key()):
            cache.store(self.path + ".tree", _VERSION, tuple(seen))
            self.baseline_key = key


def _folders(project: Project) -> tuple[str, str]:
    """What is owed is text, so it is kept apart: a retraction deletes it, and spares the rest."""
    return f"{project.cache_folder}/conversations", f"{project.cache_folder}/owed"


@contextmanager
def opened(project: Project, firing: HookEvent) -> Iterator[Conversation]:
    """Hooks that fire together take turns, so the second finds nothing new to say."""
    conversation, name = Conversation(), f"{firing.conversation} {firing.subagent}"
    safe = "".join(c for c in name[:64] if c.isascii() and c.isalnum())
    name = f"{safe}-{zlib.crc32(name.encode()):08x}"
    (path, owed_path), fields = (f"{each}/{name}" for each in _folders(project)), vars(conversation)
    with ExitStack() as stack:
        if firing.conversation:
            with suppress(OSError, LockError):  # Without the lock, nothing is loaded or stored.
                for folder in (project.cache_folder, *_folders(project)):
                    os.makedirs(folder, mode=0o700, exist_ok=True)
                stack.enter_context(locked(path))
                fields.update(
                    cache.load(path, _VERSION) or {},
                    **cache.load(owed_path, _VERSION) or {},
                    path=path,
                )
        yield conversation
        if conversation.path:
            cache.store(
                path, _VERSION, {key: value for key, value in fields.items() if "owed" not in key}
            )
            if owed := {key: value for key, value in fields.items() if "owed" in key and value}:
                cache.store(owed_path, _VERSION, owed)
            else:
                with suppress(OSError):
                    os.unlink(owed_path)


def remove_old(project: Project) -> None:
    with suppress(OSError):
        for entry in (entry for folder in _folders(project) for entry in os.scandir(folder)):
            if time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                os.unlink(entry.path)
