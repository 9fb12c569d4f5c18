"""A true clash waits in the inbox, with both versions kept, until someone chooses."""

import os
import posixpath
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from difflib import unified_diff

from truelore.core.encoding import decode_loosely
from truelore.core.errors import DocumentError
from truelore.git.plumbing import Repository
from truelore.project import paths, tombstones
from truelore.project.project import Project
from truelore.review.changeset import Changeset
from truelore.review.handler import Handler, Refusal
from truelore.review.inbox import PENDING, REJECTED, Inbox, Item
from truelore.review.proposal import Proposal
from truelore.sync import messages
from truelore.sync.merge import ancestry
from truelore.sync.merge import files as merging
from truelore.sync.merge.diff3 import BOTH, MINE, THEIRS
from truelore.sync.plan import CLASH
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.repo.objects import Contents
from truelore.sync.state import SETTLED, Clash, Edit, State
from truelore.sync.worktree import detect_edits
from truelore.sync.worktree.detect_edits import Found
from truelore.text import secrets

_MAX_DIFF_LINES = 200


def _readable(text: str) -> str:
    return os.fsencode(text).decode(errors="replace")


def _proposal(clash: Clash, keep: str = BOTH) -> Proposal:
    title = f"you and {messages.person(clash.rival)} both changed {messages.quoted(clash.path)}"
    # A file's name need not be Unicode, and a record must be.
    plain = clash._replace(path=os.fsencode(clash.path).hex(), rival=_readable(clash.rival))
    details = {"clash": plain._replace(branch=_readable(clash.branch)), "keep": keep}
    return Proposal(clash.id, CLASH, "merge", title, "sync", [], details, score=1.0)


def _clash(proposal: Proposal) -> Clash:
    clash = Clash(*proposal.details["clash"])
    return clash._replace(path=os.fsdecode(bytes.fromhex(clash.path)))


def _outcome(contents: Contents, clash: Clash, keep: str) -> dict[str, str]:
    """Return the settled files. Two versions that no one file can hold are kept side by side."""
    merged = ancestry.merge(contents, clash.base, clash.mine, clash.theirs, keep)
    if merged is not None:
        return {clash.path: merged}
    stem, suffix = posixpath.splitext(clash.path)
    return {clash.path: clash.mine, f"{stem}.theirs-{clash.id[:6]}{suffix}": clash.theirs}


def file(project: Project, state: State, clashes: Sequence[Clash]) -> None:
    """Bring the inbox in line with the clashes that there are now."""
    if not (clashes or state.clashes):
        return
    inbox, current = Inbox(project), {clash.id for clash in clashes}
    with inbox.locked(False):
        for clash in state.clashes:
            if clash.id not in current:
                inbox.remove(_proposal(clash))
        for clash in clashes:
            with suppress(DocumentError):  # `review` reports a damaged record.
                item = inbox.get(clash.id, False)
                if item is None or (item.state == PENDING and clash not in state.clashes):
                    keep = item.proposal.details["keep"] if item else BOTH
                    inbox.put(Item(_proposal(clash, keep)))
    state.clashes = list(clashes)


def settle(situation: BranchState, state: State, noticed: list[Edit]) -> list[Edit]:
    """Return the edits to queue: those that carry out the decisions made, then those noticed."""
    edits, inbox = [], Inbox(situation.project)
    for clash in state.clashes:
        item = None
        with suppress(DocumentError):
            item = inbox.get(clash.id, False)
        if item is None or item.state == PENDING:
            continue
        keep = MINE if item.state == REJECTED else item.proposal.details["keep"]
        files = _outcome(situation.contents, clash, keep)
        state.retire(clash.edits)
        for path, version in files.items():
            found = Found(path, clash.shared if path == clash.path else "", version, (), SETTLED)
            edits.append(detect_edits.edit(situation, found))
        if any(patch.name == clash.path for patch in item.patches):
            noticed = [
                each._replace(old=files[clash.path])
                if each[1:3] == (clash.path, clash.file)
                else each
                for each in noticed
            ]
    return [*edits, *(each for each in noticed if each.old != each.new)]


class ClashHandler(Handler):
    kind = CLASH

    def __init__(self, project: Project) -> None:
        self._project = project

    def _contents(self) -> closing[Contents]:
        return closing(Contents(Repository(self._project.root, ())))

    def describe(self, proposal: Proposal) -> str:
        clash, retracted = _clash(proposal), tombstones.load(self._project)
        with self._contents() as contents:
            sides = [contents.read(version) or b"" for version in (clash.theirs, clash.mine)]
        if not (clash.mine and clash.theirs):
            difference = f"{'They' if clash.mine else 'You'} deleted it."
        elif not all(map(merging.text_of, sides)):
            difference = "It is not text. To keep both, theirs is saved beside yours."
        else:
            texts = (retracted.cleared(secrets.redact(decode_loosely(side))) for side in sides)
            theirs, mine = map(str.splitlines, texts)
            rows = list(unified_diff(theirs, mine, "theirs", "mine", n=2, lineterm=""))
            difference = "\n".join(f"    {row}" for row in rows[:_MAX_DIFF_LINES])
        advice = (
            "Accept to keep both where they clash, or first set `keep` to mine or theirs. Reject "
            "to keep yours there. Changes elsewhere in the file are merged in any case."
        )
        return f"{proposal.title[0].upper()}{proposal.title[1:]}.\n\n{difference}\n\n{advice}"

    def fields(self, proposal: Proposal) -> dict[str, str]:
        return {"keep": proposal.details["keep"]}

    def choices(self, proposal: Proposal) -> dict[str, dict[str, str]]:
        return {"keep": {BOTH: "Keep both", MINE: "Keep mine", THEIRS: "Keep theirs"}}

    def edit(self, proposal: Proposal, fields: Mapping[str, str], workspace: Changeset) -> Proposal:
        if (keep := fields["keep"].strip().lower()) not in (BOTH, MINE, THEIRS):
            raise Refusal("`keep` must be both, mine or theirs")
        return proposal._replace(details={**proposal.details, "keep": keep})

    def apply(self, proposal: Proposal, workspace: Changeset) -> None:
        self._write(_clash(proposal), proposal.details["keep"], workspace)

    def discard(self, proposal: Proposal, workspace: Changeset) -> None:
        self._write(_clash(proposal), MINE, workspace)

    def _write(self, clash: Clash, keep: str, workspace: Changeset) -> None:
        """Sync shares the outcome at its next round, and brings in what is not written here."""
        with self._contents() as contents:
            was = contents.read(clash.file) if clash.file else None
            if _readable(clash.path) != clash.path or (
                clash.file and not contents.text(clash.file)
            ):
                return
            now = workspace.read(clash.path)
            if now != was and paths.branch(self._project) != clash.branch:
                return
            settled = _outcome(contents, clash, keep)[clash.path]
            like = clash.mine or clash.theirs
            present = "" if now is None else contents.add(now, clash.file or like)
            choice = THEIRS if keep == THEIRS else MINE
            result = ancestry.merge(contents, clash.file, present, settled, choice)
            if (data := contents.read(result or "")) is not None:
                workspace.write(clash.path, data if result else None)
