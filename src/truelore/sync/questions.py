"""Changes that sync will not make unasked. They wait in the review inbox, and the text is kept."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress

from truelore.core.errors import DocumentError
from truelore.git.plumbing import Repository
from truelore.git.sync_trailer import SHORT
from truelore.project.project import Project
from truelore.review.changeset import Changeset
from truelore.review.handler import Handler
from truelore.review.inbox import ACCEPTED, PENDING, Inbox, InboxItem
from truelore.review.proposal import Proposal
from truelore.sync import messages
from truelore.sync.merge.preview import preview
from truelore.sync.repo.objects import ObjectStore
from truelore.sync.state import Question, SyncState

REMOVAL, RESEND = "sync-removal", "sync-resend"

DISCARDED, CHECKED_OUT, UNSEEN, REVERTED = "discarded", "checked-out", "unseen", "reverted"
DEFAULT_BRANCH, REWRITTEN, UNSENDABLE, ORPHANED = "default", "rewritten", "unsendable", "orphaned"
# The kind of proposal for each cause, and what its title says of the file.
CAUSES = {
    DISCARDED: (REMOVAL, "went back to its committed state, without a change that was shared"),
    CHECKED_OUT: (REMOVAL, "went back to an earlier version"),
    UNSEEN: (REMOVAL, "was saved without a change that had just come in"),
    REVERTED: (REMOVAL, "was changed by a revert"),
    DEFAULT_BRANCH: (REMOVAL, "lost shared text on the default branch, as in a revert"),
    REWRITTEN: (RESEND, "lost your change when the exchange branch was rewritten"),
    UNSENDABLE: (RESEND, "has a change of yours that the exchange branch lost"),
    ORPHANED: (RESEND, "has text from sync on this branch that the team's copy lacks"),
}
_ADVICE = {
    REMOVAL: "Accept to make this change for the whole team. Reject to keep the text as it is.",
    RESEND: "Accept to send this to the team. Reject if it was dropped on purpose.",
}
_MAX_ANSWERED = 50  # These are remembered, so that `review undo` works.


def _proposal(question: Question) -> Proposal:
    kind, what = CAUSES[question.cause]
    title = f"{messages.quoted(question.path)} {what}"
    # A file's name need not be Unicode, but the inbox's JSON must be.
    details = {"path": os.fsencode(question.path).hex(), "old": question.old, "new": question.new}
    action = "remove" if kind == REMOVAL else "send"
    return Proposal(question.id, kind, action, title, "sync", [], details, score=1.0)


def pending(state: SyncState) -> list[Question]:
    return [question for question in state.questions if question.id not in state.answers]


def read_answers(project: Project, state: SyncState) -> Iterator[tuple[str, str, str]]:
    """Record new answers, and yield the path and the two versions of each change to queue."""
    inbox = Inbox(project) if state.questions else None
    for question in state.questions:
        decision = inbox and inbox.state_of(_proposal(question))
        was_accepted = state.answers.get(question.id, False)
        if decision == PENDING:
            state.answers.pop(question.id, None)
        elif decision:
            state.answers[question.id] = decision == ACCEPTED
        if question.cause == REWRITTEN or was_accepted == state.answers.get(question.id, False):
            continue  # After a rewrite, the plan itself sends what was accepted.
        if was_accepted:
            yield question.path, question.new, question.old
        else:
            yield question.path, question.old, question.new


def update_inbox(project: Project, state: SyncState, current: Iterable[Question]) -> None:
    """Make these the pending questions, in the inbox and in the state."""
    wanted = {each.id: each for each in current if each.id not in state.answers}
    before = pending(state)
    if list(wanted.values()) == before:
        return
    inbox = Inbox(project)
    with inbox.locked(False):
        for question in before:
            if question.id not in wanted:
                inbox.remove(_proposal(question))
        for question in wanted.values():
            with suppress(DocumentError):  # `review` reports a damaged record.
                if question not in before and inbox.state_of(_proposal(question)) in (
                    None,
                    PENDING,
                ):
                    inbox.put(InboxItem(_proposal(question)))
    answered = [each for each in state.questions if each.id in state.answers]
    state.questions = [*answered[-_MAX_ANSWERED:], *wanted.values()]


class QuestionHandler(Handler):
    def __init__(self, project: Project, kind: str) -> None:
        self._project, self.kind = project, kind

    def describe(self, proposal: Proposal) -> str:
        sides = {"kept": proposal.details["old"], "accepted": proposal.details["new"]}
        with closing(ObjectStore(Repository(self._project.root, ()))) as objects:
            difference = preview(self._project, objects, self.paths(proposal)[0], sides)
        if not difference:
            before, after = (
                f"`git show {each.partition(' ')[2][:SHORT]}`" if each else "no file"
                for each in sides.values()
            )
            difference = f"It is not text. The change is from {before} to {after}."
        return f"{proposal.title}.\n\n{difference}\n\n{_ADVICE[self.kind]}"

    def paths(self, proposal: Proposal) -> list[str]:
        return [os.fsdecode(bytes.fromhex(proposal.details["path"]))]

    def apply(self, proposal: Proposal, changeset: Changeset) -> None:
        """Nothing is written here: sync's next round reads the answer, and merges the change."""
