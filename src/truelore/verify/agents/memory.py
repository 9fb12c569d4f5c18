"""The notes that agents keep about this project outside it, seen as if they had been committed."""

import os
from contextlib import suppress
from glob import escape, iglob
from typing import NamedTuple

from truelore.core.findings import Claim
from truelore.documents.document import Document
from truelore.git import git_dir
from truelore.hosts import transcripts
from truelore.project.project import Project
from truelore.system.cache import digest
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.tree import FileReader
from truelore.verify.history.history import History
from truelore.verify.kinds.registry import kind_named


class Note(NamedTuple):
    document: Document
    modified: float

    @property
    def alias(self) -> str:
        """A name at the top of the project, for a file that its agents load."""
        return f"{digest(os.fsencode(self.document.path))}.instructions.md"

    @property
    def version(self) -> str:
        return f"memory {digest(self.document.data)}"


def files(project: Project) -> dict[str, float]:
    """Return each memory file's full path and modification time."""
    roots = {project.root}
    if project.git:  # All work trees of a clone share the memory of the first.
        roots.add(git_dir.common(project.root).removesuffix("/.git"))
    found = {}
    for folder in {folder for root in roots for folder in transcripts.memory_folders(root)}:
        for pattern in ("*.md", "*/*.md"):
            for path in filter(os.path.isfile, iglob(f"{escape(folder)}/{pattern}")):
                with suppress(OSError):
                    found[path] = os.path.getmtime(path)
    return dict(sorted(found.items()))


def about_project(claim: Claim, note_path: str, root: str) -> Claim | None:
    """Return the claim as a file at the top of the project would make it, unless none could."""
    if claim.name.startswith(f"{root}/"):
        return claim._replace(name=claim.name.removeprefix(f"{root}/"))
    target = claim.name.partition("#")[0]
    kind = kind_named(claim.kind)
    is_note = os.path.exists(os.path.join(os.path.dirname(note_path), target))
    if is_note and (kind.is_link or kind.names_file):
        return None  # It leads to another note, or to a heading of this one.
    leads_out = claim.detail == "wikilink" or target.startswith(("/", "~", "../"))
    return None if leads_out and kind.is_link else claim


class NoteCheckout(Checkout):
    """The working tree, in which each note can also be read under its alias."""

    def __init__(self, project: Project, notes: list[Note]) -> None:
        super().__init__(project)
        self.notes = {note.alias: note for note in notes}
        self.contents = _NoteReader(project, self.notes)

    def version(self, path: str) -> str | None:
        return self.notes[path].version if path in self.notes else super().version(path)


class _NoteReader(FileReader):
    def __init__(self, project: Project, notes: dict[str, Note]) -> None:
        super().__init__(project)
        self._notes = notes

    def read_once(self, path: str, version: str) -> bytes:
        note = self._notes.get(path)
        return note.document.data if note else super().read_once(path, version)


class NoteHistory(History):
    """A history in which each note came with the last commit before it was modified."""

    def __init__(self, past: History, notes: list[Note]) -> None:
        super().__init__(past.checkout, past.git, past.timeline)
        self._note_logs = {
            note.alias: ([self.last_step_before(note.modified)], [note.version]) for note in notes
        }

    def file_log(self, path: str) -> tuple[list[int], list[str]]:
        return self._note_logs.get(path) or super().file_log(path)
