"""Merge conflicts wait in the review inbox, with both versions kept, until someone chooses."""

import os
import posixpath
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress

from truelore.core.errors import DocumentError
from truelore.git.plumbing import Repository
from truelore.project import paths
from truelore.project.project import Project
from truelore.review.changeset import Changeset
from truelore.review.handler import Handler, Refusal
from truelore.review.inbox import PENDING, REJECTED, Inbox, InboxItem
from truelore.review.proposal import Proposal
from truelore.sync import messages
from truelore.sync.merge import ancestry
from truelore.sync.merge.diff3 import BOTH, MINE, THEIRS
from truelore.sync.merge.preview import preview
from truelore.sync.plan import CONFLICT_KIND
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.repo.objects import ObjectStore
from truelore.sync.state import EXACT, PERSON, RESOLVED, MergeConflict, SyncState, WorktreeState
from truelore.sync.worktree.detect_edits import FileChange


def _readable(text: str) -> str:
    return os.fsencode(text).decode(errors="replace")


def _proposal(conflict: MergeConflict, keep: str = BOTH) -> Proposal:
    path, author = conflict.path, conflict.other_author
    title = f"you and {messages.person(author)} both changed {messages.quoted(path)}"
    # A file's name need not be Unicode, but the inbox's JSON must be.
    plain = conflict._replace(path=os.fsencode(path).hex(), other_author=_readable(author))
    details = {"clash": plain._replace(branch=_readable(conflict.branch)), "keep": keep}
    return Proposal(conflict.id, CONFLICT_KIND, "merge", title, "sync", [], details, score=1.0)


def _conflict_of(proposal: Proposal) -> MergeConflict:
    conflict = MergeConflict(*proposal.details["clash"])
    return conflict._replace(path=os.fsdecode(bytes.fromhex(conflict.path)))


def _resolution(objects: ObjectStore, conflict: MergeConflict, keep: str) -> dict[str, str]:
    """Return the resolved files. Versions that cannot be merged become two files."""
    if not conflict.theirs:  # Mine may differ from the base only by its name.
        return {conflict.path: "" if keep == THEIRS else conflict.mine}
    merged = ancestry.merge(objects, conflict.path, conflict.versions[:3], keep)
    if merged is not None:
        return {conflict.path: merged}
    stem, suffix = posixpath.splitext(conflict.path)
    copy = f"{stem}.theirs-{conflict.id[:6]}{suffix}"
    return {conflict.path: conflict.mine, copy: conflict.theirs}


def update_inbox(project: Project, state: SyncState, conflicts: Sequence[MergeConflict]) -> None:
    """Make the inbox and the state list exactly these conflicts."""
    if not (conflicts or state.conflicts):
        return
    inbox, current = Inbox(project), {conflict.id for conflict in conflicts}
    with inbox.locked(False):
        for conflict in state.conflicts:
            if conflict.id not in current:
                inbox.remove(_proposal(conflict))
        for conflict in conflicts:
            with suppress(DocumentError):  # `review` reports a damaged record.
                item = inbox.get(conflict.id, False)
                if item is None or (item.state == PENDING and conflict not in state.conflicts):
                    keep = item.proposal.details["keep"] if item else BOTH
                    inbox.put(InboxItem(_proposal(conflict, keep)))
    state.conflicts = list(conflicts)


def resolutions(
    branches: BranchState, state: SyncState, worktree: WorktreeState
) -> list[FileChange]:
    """Return the changes that apply the inbox's decisions."""
    changes, inbox = [], Inbox(branches.project)
    for conflict in state.conflicts:
        item = None
        with suppress(DocumentError):
            item = inbox.get(conflict.id, False)
        if item is None or item.state == PENDING:
            continue
        keep = MINE if item.state == REJECTED else item.proposal.details["keep"]
        files = _resolution(branches.objects, conflict, keep)
        names = [edit.path for edit in state.queue if edit.id in conflict.edits]
        state.dequeue(conflict.edits)
        state.absorbed.append(f"{conflict.theirs}\t{conflict.path}")  # The person has seen it.
        is_rename = len(set(names)) > 1 and bool(conflict.theirs)
        if is_rename:
            changes.append(FileChange(names[0], conflict.theirs, ""))
        for path, version in files.items():
            old = conflict.shared if path == conflict.path else ""
            changes.append(FileChange(path, old, version, kind=EXACT if is_rename else RESOLVED))
        path = conflict.path
        if any(patch.name == path for patch in item.patches):
            # `review` merged the resolution into the file, so later edits start from that.
            was = worktree.files.get(path, branches.repository.listing(worktree.head).get(path, ""))
            sides, choice = (conflict.file, was, files[path]), THEIRS if keep == THEIRS else MINE
            written = ancestry.merge(branches.objects, path, sides, choice) or ""
            worktree.files[path], worktree.timelines[path] = written, [(written, PERSON)]
            worktree.restored[path] = written
    return changes


class MergeConflictHandler(Handler):
    kind = CONFLICT_KIND

    def __init__(self, project: Project) -> None:
        self._project = project

    def _objects(self) -> closing[ObjectStore]:
        return closing(ObjectStore(Repository(self._project.root, ())))

    def describe(self, proposal: Proposal) -> str:
        conflict = _conflict_of(proposal)
        with self._objects() as objects:
            # With the rest merged on both sides, only what clashes differs.
            sides = {
                keep: _resolution(objects, conflict, keep)[conflict.path] for keep in (THEIRS, MINE)
            }
            difference = preview(self._project, objects, conflict.path, sides)
        if not (conflict.mine and conflict.theirs):
            difference = f"{'They' if conflict.mine else 'You'} deleted it."
        elif not difference:
            difference = "It is not text. To keep both, theirs is saved beside yours."
        advice = (
            "Accept to keep both where they clash, or first set `keep` to mine or theirs. Reject "
            "to keep yours there. Changes elsewhere in the file are merged in any case."
        )
        return f"{proposal.title[0].upper()}{proposal.title[1:]}.\n\n{difference}\n\n{advice}"

    def paths(self, proposal: Proposal) -> list[str]:
        return [_conflict_of(proposal).path]

    def fields(self, proposal: Proposal) -> dict[str, str]:
        return {"keep": proposal.details["keep"]}

    def choices(self, proposal: Proposal) -> dict[str, dict[str, str]]:
        return {"keep": {BOTH: "Keep both", MINE: "Keep mine", THEIRS: "Keep theirs"}}

    def edit(self, proposal: Proposal, fields: Mapping[str, str], changeset: Changeset) -> Proposal:
        if (keep := fields["keep"].strip().lower()) not in (BOTH, MINE, THEIRS):
            raise Refusal("`keep` must be both, mine or theirs")
        return proposal._replace(details={**proposal.details, "keep": keep})

    def apply(self, proposal: Proposal, changeset: Changeset) -> None:
        self._write(_conflict_of(proposal), proposal.details["keep"], changeset)

    def discard(self, proposal: Proposal, changeset: Changeset) -> None:
        self._write(_conflict_of(proposal), MINE, changeset)

    def _write(self, conflict: MergeConflict, keep: str, changeset: Changeset) -> None:
        """Write the resolution if that is safe. The next round shares it, and does the rest."""
        with self._objects() as objects:
            is_binary = conflict.file and not objects.text(conflict.file)
            if is_binary or _readable(conflict.path) != conflict.path:
                return
            was = objects.read(conflict.file) if conflict.file else None
            now = changeset.read(conflict.path)
            if now != was and paths.branch(self._project) != conflict.branch:
                return
            resolved = _resolution(objects, conflict, keep)[conflict.path]
            like = conflict.mine or conflict.theirs
            present = "" if now is None else objects.add(now, conflict.file or like)
            choice = THEIRS if keep == THEIRS else MINE
            result = ancestry.merge(
                objects, conflict.path, (conflict.file, present, resolved), choice
            )
            if (data := objects.read(result or "")) is not None:
                changeset.write(conflict.path, data if result else None)
