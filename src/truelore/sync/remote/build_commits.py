"""Turn a plan into commits for the exchange branch.

They say `[skip ci]`, and never hold a person's commit message, or a version that was replaced
before it was sent.
"""

from collections.abc import Sequence
from contextlib import suppress

from truelore.documents.parsers import is_document
from truelore.git.plumbing import Versions
from truelore.git.sync_trailer import Note, claim_id
from truelore.sync import messages
from truelore.sync.remote.merged_tree import PushStep
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.repo.objects import CommitDraft, SigningError

_SKIP_CI = "[skip ci]"
_MAX_DOCUMENTS = 200  # In a larger push, every claim is taken to hold on its branch.


def build(branches: BranchState, steps: Sequence[PushStep], settled: Sequence[str]) -> list[str]:
    """Return the commits to push: one for each author, date and branch."""
    groups: dict[tuple[object, ...], list[PushStep]] = {}
    for step in sorted(steps, key=lambda step: step.depth):
        key = step.depth, tuple(step.author), step.branch, bool(step.resent)
        groups.setdefault(key, []).append(step)
    claims, drafts = _claims(branches, steps), list[CommitDraft]()
    for group in groups.values():
        held = (claims.get(s.path, ()) if s.claims is None else s.claims for s in group)
        marked = [step for step in group if step.awaited is not None]
        note = Note(
            branch=group[0].branch,
            claims=sorted({claim for each in held for claim in each}),
            sent={step.path: step.sent for step in group if step.sent},
            default=branches.default,
            resent=sorted({step.resent for step in group} - {""}),
            restores={step.path: step.restores for step in group if step.restores},
            awaited={step.path: step.awaited or () for step in marked},
            moved={step.path: [step.moved_to] for step in marked if step.moved_to},
            is_birth=not (drafts or branches.exchange_tip),
            is_catching_up=not group[0].author,
        )
        drafts.append(draft({step.path: step.new for step in group}, note, group[0].author))
    if settled:
        is_birth = not (drafts or branches.exchange_tip)
        drafts.append(draft({}, Note(resent=settled, is_birth=is_birth), ()))
    return write(branches, branches.exchange_head, drafts) if drafts else []


def draft(files: Versions, note: Note, author: Sequence[str]) -> CommitDraft:
    subject = messages.subject("Share", files) if files else "Carry on sharing knowledge"
    return CommitDraft(files, f"{subject} {_SKIP_CI}\n\n{note.trailer()}\n", author)


def write(branches: BranchState, parent: str, drafts: Sequence[CommitDraft]) -> list[str]:
    made = branches.objects.commits(parent, drafts)
    with suppress(SigningError):  # A locked key must not stop sharing. A host may still insist.
        made = branches.objects.signed(parent, made, drafts)
    return made


def _claims(branches: BranchState, steps: Sequence[PushStep]) -> dict[str, list[str]]:
    """Return each document's new claims, less those that are not even true on this branch."""
    documents: dict[str, tuple[str, str, bool]] = {}
    for step in steps:
        if step.claims is None and is_document(step.path):
            sides = (b"".join(branches.objects.lines(each)) for each in (step.old, step.new))
            old, new = (data.decode(errors="replace") for data in sides)
            is_here = step.branch == branches.branch
            documents[step.path] = documents.get(step.path, [old])[0], new, is_here
    if not 0 < len(documents) <= _MAX_DOCUMENTS:
        return {path: [claim_id(path, "")] for path in documents}
    from truelore.verify.history import origin_branch

    return origin_branch.new_claims(branches.git_dir.root, documents)
