"""Decide on proposals. What a kind of proposal does to files is its handler's business."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from truelore.core.errors import DocumentError, TrueloreError
from truelore.project.project import Project
from truelore.review import evidence
from truelore.review.changeset import Changeset
from truelore.review.handler import Handler, Refusal
from truelore.review.inbox import (
    ACCEPTED,
    PENDING,
    REJECTED,
    Inbox,
    Item,
    decision_name,
    decision_record,
)
from truelore.review.patches import Patch
from truelore.review.proposal import Proposal

_SHORTEST_ID = 4


class Preview(NamedTuple):
    description: str
    diff: str
    verdict: str  # On the proposal's references to code.
    objections: list[str]  # Why it cannot be accepted as it is.


class ReviewService:
    def __init__(self, project: Project, handlers: Iterable[Handler]) -> None:
        self.project = project
        self.inbox = Inbox(project)
        self._handlers = {handler.kind: handler for handler in handlers}

    def handler(self, proposal: Proposal) -> Handler:
        if proposal.kind not in self._handlers:
            raise TrueloreError(f"{proposal.id} is of a kind this truelore lacks. Upgrade it.")
        return self._handlers[proposal.kind]

    def items(self, prefixes: tuple[str, ...] = ("",)) -> list[Item]:
        """Return the items: the strongest first, and those that a teammate decided as decided."""
        stored = {
            (item.proposal.id, item.proposal.is_personal): item
            for item in self.inbox.items(prefixes)
        }
        to_look_up = self.inbox.decided_ids()
        for handler in self._handlers.values():
            if (discovered := handler.discover(self.inbox.problems)) is not None:
                stored = {
                    key: item
                    for key, item in stored.items()
                    if item.proposal.kind != handler.kind or item.state != PENDING
                }
                found = {each.id: each for each in discovered if each.id.startswith(prefixes)}
                stored = {(name, False): Item(each) for name, each in found.items()} | stored
                to_look_up.update(found)
        items = [
            item._replace(state=self.inbox.state_of(item.proposal) or PENDING)
            if item.state == PENDING and item.proposal.id in to_look_up
            else item
            for item in stored.values()
        ]
        return sorted(items, key=lambda item: (-item.proposal.score, item.proposal.id))

    def pending(self) -> list[Item]:
        return [item for item in self.items() if item.state == PENDING]

    def in_acceptance_order(self) -> list[Item]:
        """Return the pending items, in the order in which to accept them all.

        The strongest go last, so that no category limit evicts them. An amendment follows the
        entry that it replaces.
        """
        weakest_first = reversed(self.pending())
        return sorted(weakest_first, key=lambda item: bool(item.proposal.details.get("replaces")))

    def last_decision(self) -> Item:
        if decided := [item for item in self.items() if item.patches and item.state != PENDING]:
            return max(decided, key=lambda item: item.time)
        raise TrueloreError("this clone has no decision to undo.")

    def find(self, prefixes: Sequence[str]) -> list[Item]:
        items, found = self.items(tuple(prefix.lower() for prefix in prefixes)), []
        for prefix in prefixes:
            matches = [item for item in items if item.proposal.id.startswith(prefix.lower())]
            matches = [item for item in matches if item.state == PENDING] or matches
            if not matches or len(prefix) < _SHORTEST_ID:
                raise TrueloreError(f"no proposal has the id {prefix}. See `truelore review list`.")
            if len({item.proposal.id for item in matches}) > 1:
                raise TrueloreError(f"several ids start with {prefix}. Give more of it.")
            found.append(matches[0])
        return found

    def preview(self, item: Item, workspace: Changeset | None = None) -> Preview:
        """Say what accepting would do. The edits are planned in `workspace`, and not made."""
        proposal, handler = item.proposal, self.handler(item.proposal)
        workspace, objections = workspace or Changeset(self.project.root), []
        if item.state == PENDING:
            objections = self._objections(proposal)
            try:
                handler.apply(proposal, workspace)
            except (Refusal, DocumentError) as error:
                objections.append(str(error))
        verdict = handler.verdict(proposal)
        return Preview(handler.describe(proposal), workspace.diff(), verdict, objections)

    def _objections(self, proposal: Proposal) -> list[str]:
        doubts = (evidence.doubt(self.project, each) for each in proposal.evidence)
        retracted = ["its text was retracted"] * self.inbox.is_retracted(proposal)
        return [*retracted, *filter(None, doubts), *self.handler(proposal).objections(proposal)]

    @contextmanager
    def _pending(self, proposal: Proposal) -> Iterator[tuple[Proposal, Changeset]]:
        """Hold the lock, and yield the proposal as it stands once nobody else can change it."""
        with self.inbox.locked(proposal.is_personal):
            if (state := self.inbox.state_of(proposal)) in (ACCEPTED, REJECTED):
                raise Refusal(f"it is already {state}")
            stored = self.inbox.get(proposal.id, proposal.is_personal)
            latest = self.handler(proposal).reload(
                stored.proposal if stored else proposal, proposal
            )
            yield latest, Changeset(self.project.root)

    def accept(self, proposal: Proposal) -> list[str]:
        """Recheck a proposal and apply it to the files as they are now. Return their names."""
        with self._pending(proposal) as (latest, workspace):
            if objections := self._objections(latest):
                raise Refusal("; ".join(objections))
            self.handler(latest).apply(latest, workspace)
            names = self._decide(Item(latest, ACCEPTED), workspace)
        self.handler(latest).conclude(latest)
        return names

    def reject(self, proposal: Proposal, reason: str = "") -> list[str]:
        with self._pending(proposal) as (latest, workspace):
            self.handler(latest).discard(latest, workspace)
            return self._decide(Item(latest, REJECTED, reason=reason), workspace)

    def _decide(self, item: Item, workspace: Changeset) -> list[str]:
        names = [name for name, _, _ in workspace.changes()]
        if not item.proposal.is_personal:
            record = decision_record(item.proposal, item.state)
            workspace.write(decision_name(item.proposal, item.state), record)
        made = _patches(workspace)
        self.inbox.put(item._replace(patches=made), made)
        return names

    def edit(self, proposal: Proposal, fields: Mapping[str, str]) -> Proposal:
        with self._pending(proposal) as (latest, workspace):
            handler = self.handler(latest)
            known = handler.fields(latest)
            if unknown := [name for name in fields if name not in known]:
                raise Refusal(f"it has no field `{unknown[0]}`; use one of: {', '.join(known)}")
            changed = {name: value for name, value in fields.items() if value != known[name]}
            edited = handler.edit(latest, changed, workspace) if changed else latest
            self.inbox.put(Item(edited), _patches(workspace))
            return edited

    def undo(self, proposal: Proposal) -> list[str]:
        """Take a decision back, keeping later edits, and put the proposal in the inbox again."""
        with self.inbox.locked(proposal.is_personal):
            item = self.inbox.get(proposal.id, proposal.is_personal)
            if item is None or item.state == PENDING:
                raise Refusal("this clone has made no decision on it")
            if item.state == ACCEPTED and self.handler(proposal).is_final:
                raise Refusal("a retraction cannot be undone")
            workspace = Changeset(self.project.root)
            reverse = [patch.reversed() for patch in item.patches]
            is_exact = all(patch.fits(workspace.read(patch.name)) for patch in reverse)
            handler = self.handler(proposal)
            if (
                not is_exact
                and item.state == ACCEPTED
                and handler.withdraw(item.proposal, workspace)
            ):
                reverse = [p for p in reverse if p.name == decision_name(proposal, item.state)]
            for patch in reverse:
                workspace.write(patch.name, patch.applied_to(workspace.read(patch.name)))
            made = _patches(workspace)
            self.inbox.put(Item(item.proposal), made)
            return [p.name for p in made if p.name != decision_name(proposal, item.state)]


def _patches(workspace: Changeset) -> list[Patch]:
    # What grows is written first, so that text on its way between two files is always in one.
    changes = sorted(workspace.changes(), key=lambda c: len(c[1] or b"") - len(c[2] or b""))
    return [Patch.between(*change) for change in changes]
