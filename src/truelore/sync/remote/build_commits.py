"""Turn a plan into commits for the exchange branch."""

from collections.abc import Sequence
from contextlib import suppress

from truelore.documents.parsers import is_document
from truelore.git.sync_trailer import Note, claim_id
from truelore.sync import messages
from truelore.sync.remote.merged_tree import PushStep
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.repo.objects import CommitDraft, SigningError

_SKIP_CI = "[skip ci]"
_MAX_DOCUMENTS = 200  # In a larger push, every claim is taken to hold on its branch.


def build(branches: BranchState, steps: Sequence[PushStep]) -> str:
    """Return the last of the commits, one for each author, date and branch, if there are any."""
    groups: dict[tuple[object, ...], list[PushStep]] = {}
    for step in sorted(steps, key=lambda step: step.depth):
        groups.setdefault((step.depth, tuple(step.author), step.branch), []).append(step)
    covers = branches.history.to_cover()
    if not (groups or covers):
        return ""
    claims, drafts = _claims(branches, steps), list[CommitDraft]()
    for group in list(groups.values()) or [[]]:  # With no steps, an empty commit carries `covers`.
        author, branch = (group[0].author, group[0].branch) if group else ((), "")
        held = (claims.get(s.path, ()) if s.claims is None else s.claims for s in group)
        note = Note(
            branch=branch,
            claims=sorted({claim for each in held for claim in each}),
            sent={step.path: step.sent for step in group if step.sent},
            default=branches.default,
            covers=() if drafts else covers,
            is_birth=not (drafts or branches.exchange_tip),
            is_catching_up=not author,
        )
        files = {step.path: step.new for step in group}
        subject = f"Share {messages.summary(files)}" if files else "Carry on sharing knowledge"
        drafts.append(CommitDraft(files, f"{subject} {_SKIP_CI}\n\n{note.trailer()}\n", author))
    parent = branches.exchange_tip or branches.default
    made = branches.objects.commits(parent, drafts)
    with suppress(SigningError):  # A locked key must not stop sharing. A host may still insist.
        made = branches.objects.signed(parent, made, drafts)
    return made[-1]


def _claims(branches: BranchState, steps: Sequence[PushStep]) -> dict[str, list[str]]:
    """Return each document's new claims, less those that are not even true on this branch."""
    documents: dict[str, tuple[bytes, bytes, bool]] = {}
    for step in steps:
        if step.claims is None and is_document(step.path):
            old, new = (branches.objects.read(each) or b"" for each in (step.old, step.new))
            is_here = step.branch == branches.branch
            documents[step.path] = documents.get(step.path, [old])[0], new, is_here
    if not 0 < len(documents) <= _MAX_DOCUMENTS:
        return {path: [claim_id(path, "")] for path in documents}
    from truelore.verify.history import origin_branch

    return origin_branch.new_claims(branches.git_dir.root, documents)
