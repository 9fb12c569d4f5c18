"""Erase the exchange branch's history, and with it any text that its files no longer have."""

import math

from truelore.core.errors import TrueloreError
from truelore.git.sync_trailer import Note
from truelore.sync import state
from truelore.sync.remote import build_commits, fetch_push
from truelore.sync.remote.awaited_lines import placed
from truelore.sync.remote.history import History
from truelore.sync.repo import change_markers
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.repo.git_dir import GitDir
from truelore.sync.repo.objects import CommitDraft
from truelore.sync.settings import load_settings
from truelore.system.lock import locked

_LOCK_SECONDS = 120.0


def purge(git_dir: GitDir) -> int:
    """Replace the branch's commits by the files as they are. Return how many were erased."""
    with (
        locked(git_dir.file(change_markers.WORKER)),
        BranchState(git_dir, load_settings(git_dir.root)) as branches,
    ):
        past = branches.history
        if not past.current.entries:
            return 0
        commits = build_commits.write(branches, past.current.base, _drafts(branches))
        if not fetch_push.push(branches, commits[-1], math.inf):
            raise TrueloreError("a teammate pushed meanwhile. Nothing was erased; try again.")
        with state.locked(git_dir, _LOCK_SECONDS) as stored, branches.reread() as purged:
            purged.record_history(stored)
        return len(past.current.entries)


def _drafts(branches: BranchState) -> list[CommitDraft]:
    """Keep each file's last author and branch. `covers` tells every clone to send nothing again."""
    past, listing = branches.history, branches.repository.listing
    before, files = listing(past.current.base), listing(branches.exchange_tip)
    last = {path: entry for entry in past.current.entries for path in entry.paths}
    marks = {path: each for e in past.current.entries for path, each in e.note.awaited.items()}
    covers, drafts = _covers(past), list[CommitDraft]()
    for entry in past.current.entries:
        paths = [path for path in entry.paths if last[path] is entry]
        if not (paths or entry.note.claims):
            continue
        changed = {p: files.get(p, "") for p in paths if files.get(p) != before.get(p)}
        # A file that is only named still counts as shared, so that its deletion arrives.
        named = {path: [files.get(path, "")] for path in paths if path not in changed}
        note = Note(entry.note.branch, entry.note.claims, named, entry.note.default)
        note = note._replace(is_catching_up=entry.note.is_catching_up, covers=[entry.id])
        note = note._replace(awaited={p: placed(marks[p]) for p in paths if p in marks})
        if not drafts:
            note = note._replace(covers=covers, is_birth=True)
        drafts.append(build_commits.draft(changed, note, entry.author))
    return drafts or [build_commits.draft({}, Note(covers=covers, is_birth=True), ())]


def _covers(past: History) -> list[str]:
    """Name every change, except those of a deleted branch that have yet to be sent again."""
    names = past.current.covered
    for entry in past.everything:
        names.update(entry.note.covers)
        if entry.id in past.rewrites:
            names.update((entry.id, *entry.note.resent))
    return sorted(names)
