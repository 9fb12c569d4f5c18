"""The store of proposals and decisions: one private file each, changed under one lock.

A change to the user's files is first recorded in `journal.json`, together with the record
that will follow from it. So after a crash the next writer finishes it, or rolls it back.
"""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from typing import Any, NamedTuple

from truelore.core.errors import DocumentError
from truelore.project import paths, tombstones
from truelore.project.project import Project
from truelore.review import patches
from truelore.review.patches import Patch
from truelore.review.proposal import Proposal
from truelore.system import json_records
from truelore.system.dry_run import is_active as is_dry_run
from truelore.system.lock import locked

FORMAT_VERSION = 1
DECISIONS = ".truelore/decisions"
PENDING, ACCEPTED, REJECTED = "pending", "accepted", "rejected"


class InboxItem(NamedTuple):
    proposal: Proposal
    state: str = PENDING
    time: float = 0.0
    reason: str = ""
    patches: Sequence[Patch] = ()  # What the decision did to files.
    # The proposal before each edit, oldest first, with what that edit did to files.
    earlier: Sequence["InboxItem"] = ()

    def as_json(self) -> dict[str, Any]:
        changes = [patch._asdict() for patch in self.patches]
        parts = {"proposal": self.proposal.as_json(), "patches": changes}
        earlier = [each.as_json() for each in self.earlier]
        return {"version": FORMAT_VERSION} | self._asdict() | parts | {"earlier": earlier}

    @classmethod
    def from_json(cls, path: str, record: dict[str, Any]) -> "InboxItem":
        try:
            made = [Patch(**each) for each in record["patches"]]
            proposal = Proposal.from_json(record["proposal"])
            earlier = [cls.from_json(path, each) for each in record.get("earlier", ())]
            state, reason = record["state"], record["reason"]
            return cls(proposal, state, float(record["time"]), reason, made, earlier)
        except (KeyError, TypeError, ValueError) as error:
            raise DocumentError(path, f"it is damaged ({error}); correct or remove it") from None


class Inbox:
    """This clone's proposals, and the user's personal ones, which every project shows."""

    def __init__(self, project: Project) -> None:
        self.root = project.root
        self.problems: list[str] = []  # Records that could not be read.
        self._folders = {False: paths.clone_state(project), True: paths.personal_state()}
        self.retracted = tombstones.load(project)
        self._held: set[bool] = set()

    def folder(self, is_personal: bool) -> str:
        return self._folders[is_personal]

    def _path(self, proposal_id: str, is_personal: bool) -> str:
        return os.path.join(self.folder(is_personal), "inbox", f"{proposal_id}.json")

    def path_of(self, proposal: Proposal) -> str:
        return self._path(proposal.id, proposal.is_personal)

    def is_retracted(self, proposal: Proposal) -> bool:
        """Return whether it would bring retracted text back."""
        texts = [each.quote for each in proposal.evidence]
        return bool(texts) and self.retracted.covers("\n\n".join([proposal.title, *texts]))

    def get(self, proposal_id: str, is_personal: bool) -> InboxItem | None:
        path = self._path(proposal_id, is_personal)
        record = json_records.load(path, FORMAT_VERSION)
        return InboxItem.from_json(path, record) if record else None

    def items(self, prefixes: tuple[str, ...] = ("",)) -> list[InboxItem]:
        """Return the stored items whose ids start with one of `prefixes`."""
        found = []
        for is_personal, folder in self._folders.items():
            with suppress(FileNotFoundError):
                for name in sorted(os.listdir(os.path.join(folder, "inbox"))):
                    if not (name.startswith(prefixes) and name.endswith(".json")):
                        continue
                    try:
                        if item := self.get(name.removesuffix(".json"), is_personal):
                            found.append(item)
                    except DocumentError as error:
                        self.problems = list(dict.fromkeys([*self.problems, str(error)]))
        return found

    def decided_ids(self) -> set[str]:
        """Return the ids that the team has a decision on, without opening a file."""
        with suppress(OSError):
            names = os.listdir(os.path.join(self.root, DECISIONS))
            return {name.partition(".")[0] for name in names}
        return set()

    def state_of(self, proposal: Proposal) -> str | None:
        """Return what became of a proposal, here or in a teammate's clone; None if it is new."""
        for state in () if proposal.is_personal else (REJECTED, ACCEPTED):
            if os.path.exists(os.path.join(self.root, decision_name(proposal, state))):
                return state
        try:
            item = self.get(proposal.id, proposal.is_personal)
        except DocumentError:
            return PENDING  # `items` reports it, and nothing may overwrite it.
        return item.state if item else None

    @contextmanager
    def locked(self, is_personal: bool) -> Iterator[None]:
        if is_personal in self._held:
            yield
            return
        folder = self.folder(is_personal)
        os.makedirs(folder, mode=0o700, exist_ok=True)
        with locked(os.path.join(folder, "lock")), ExitStack() as stack:
            self._held.add(is_personal)
            stack.callback(self._held.discard, is_personal)
            self._recover(is_personal)
            yield

    def put(self, item: InboxItem, changes: Sequence[Patch] = ()) -> None:
        """Store an item and make its changes to files: all of that, or none."""
        is_personal = item.proposal.is_personal
        item = item._replace(time=time.time())
        with self.locked(is_personal):
            if changes:
                planned = {"root": self.root, "changes": [each._asdict() for each in changes]}
                json_records.save(self._journal(is_personal), item.as_json() | planned)
            self._apply(self.root, item, changes)

    def amend(self, item: InboxItem) -> None:
        """Store a decision's new patches. It keeps its time, and no other file changes."""
        with self.locked(item.proposal.is_personal):
            json_records.save(self.path_of(item.proposal), item.as_json())

    def offer(self, proposals: Sequence[Proposal], dry_run: bool = False) -> list[Proposal]:
        """Store and return the proposals that nobody has made or decided on before."""
        new = []
        for proposal in proposals:
            with nullcontext() if dry_run else self.locked(proposal.is_personal):
                if self.state_of(proposal) is None and not self.is_retracted(proposal):
                    new.append(proposal)
                    if not dry_run:
                        self.put(InboxItem(proposal))
        return new

    def remove(self, proposal: Proposal) -> None:
        """Drop a proposal that nobody has decided on."""
        with self.locked(proposal.is_personal):
            if self.state_of(proposal) == PENDING:
                _remove(self.path_of(proposal))

    def _journal(self, is_personal: bool) -> str:
        return os.path.join(self.folder(is_personal), "journal.json")

    def _apply(self, root: str, item: InboxItem, changes: Sequence[Patch]) -> None:
        journal = self._journal(item.proposal.is_personal)
        try:
            for patch in changes:
                patches.write(root, patch)
            json_records.save(self.path_of(item.proposal), item.as_json())
        except (DocumentError, OSError):
            # On a full disk, a partial rollback would lose text. The next writer then finishes.
            if all(patches.roll_back(root, patch) for patch in reversed(changes)):
                _remove(journal)
            raise
        _remove(journal)

    def _recover(self, is_personal: bool) -> None:
        path = self._journal(is_personal)
        if record := json_records.load(path, FORMAT_VERSION):
            item = InboxItem.from_json(path, record)
            changes = InboxItem.from_json(path, record | {"patches": record.get("changes")}).patches
            try:
                self._apply(str(record.get("root")), item, changes)
            except DocumentError:
                if os.path.exists(path):
                    raise

    def is_interrupted(self, is_personal: bool) -> bool:
        return os.path.exists(self._journal(is_personal))

    def finish_interrupted(self) -> None:
        """Finish a change that a crash left half done. Taking the lock does that."""
        for is_personal in self._folders:
            if self.is_interrupted(is_personal) and not is_dry_run():
                with self.locked(is_personal):
                    pass


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def decision_name(proposal: Proposal, state: str) -> str:
    return f"{DECISIONS}/{proposal.id}.{state}.json"


def decision_record(proposal: Proposal, state: str) -> bytes:
    """Return the shared record. With no text, author or time, it is the same in any clone."""
    fields = {"id": proposal.id, "kind": proposal.kind, "decision": state}
    return json_records.encode({"version": FORMAT_VERSION, **fields})
