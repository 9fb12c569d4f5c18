"""Send again what a deleted or rewritten exchange branch had. It may have had a leak.

Each clone sends only its own changes, without the lines that it knows were removed later: by itself
after a deletion, and after a rewrite only if the person agrees. The changes to a file go back in
their old order, wherever that matters. Until then, the working files keep teammates' text.
"""

import time
from collections.abc import Iterable

from truelore.git.plumbing import Change, Versions
from truelore.review.proposal import content_id
from truelore.sync import questions
from truelore.sync.hold_back import ContentFilter
from truelore.sync.merge import diff3
from truelore.sync.remote import dropped_changes
from truelore.sync.remote.dropped_changes import FileHistory, PastChange
from truelore.sync.remote.merged_tree import MergedTree, PushStep
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.state import EXACT, Question, SyncState

WAIT_DAYS = 14  # For a teammate's clone to send its changes again.


class Recovery:
    """Making one adds to `tree` the steps that send this clone's own changes again."""

    def __init__(
        self,
        branches: BranchState,
        state: SyncState,
        tree: MergedTree,
        content: ContentFilter,
        covered: set[str],
    ) -> None:
        self._state, self._tree, self._filter, past = state, tree, content, tree.history
        self.settled: list[str] = []  # The changes that need no step, and no more attention.
        self.questions: list[Question] = []
        self._pushed, self._rewrites = set(state.pushed or ()), past.rewrites
        self._is_patient = time.time() - past.dropped_at < WAIT_DAYS * 86_400
        files = [file for file in dropped_changes.files(branches, past, covered) if file.dropped]
        self._files = {name: file for file in files for name in file.names}
        for edit in state.queue:
            if edit.path in self._files and edit.kind == EXACT and edit.new:
                self._files[edit.path].queued.append((edit.old, edit.new))
        for file in files:
            self._resend(file)

    def _is_own(self, change: PastChange) -> bool:
        return change.entry.id in self._pushed and change.is_original

    def _rewrite(self, change: PastChange) -> str:
        return self._rewrites.get(change.id) or self._rewrites.get(change.entry.id, "")

    def _resend(self, file: FileHistory) -> None:
        """Send what can be sent, and leave the rest in `file.dropped`."""
        remaining = list[PastChange]()
        for change in file.dropped:
            is_wanted = self._is_own(change) and self._is_wanted(file, change)
            if not self._is_own(change) or is_wanted is None:
                remaining.append(change)
            elif not is_wanted:
                self.settled.append(change.id)
            elif not self._send(file, change, [each for each in remaining if each.is_original]):
                remaining.append(change)
        file.dropped = remaining

    def _is_wanted(self, file: FileHistory, change: PastChange) -> bool | None:
        """After a rewrite, ask once for each file. None means that there is no answer yet."""
        if not (rewrite := self._rewrite(change)):
            return True
        name = content_id(
            questions.REWRITTEN, file.names[0], rewrite, (self._state.pushed or [""])[0]
        )
        if name in self._state.answers:
            return self._state.answers[name]
        if any(question.id == name for question in self.questions):
            return None
        own = (
            each for each in file.dropped if self._is_own(each) and self._rewrite(each) == rewrite
        )
        changed = {p: v for p, v in self._replayed(file, own).items() if v != self._tree[p]}
        if not changed:
            return True
        path = max(changed, key=lambda path: bool(changed[path]))
        old = self._tree[file.locate(self._tree.__getitem__, change.source)]
        self.questions.append(Question(name, questions.REWRITTEN, path, old, changed[path]))
        return None

    def _send(self, file: FileHistory, change: PastChange, earlier: list[PastChange]) -> bool:
        """Plan one change, or ask about it. Return False if it has to wait."""
        view = self._tree.__getitem__
        current = view(file.locate(view, change.source))
        earlier = [each for each in earlier if self._is_patient or self._is_own(each)]
        depends = not file.is_simple(change) or file.takes_out(
            change.old, change.new, earlier, current
        )
        if any(map(self._is_own, earlier)) or (earlier and depends):
            return False
        changed = file.apply(change, view)
        if changed is None and earlier:
            return False
        if changed is not None and not any(
            self._filter.objection(path, version, current) or file.brings_back(version, current)
            for path, version in changed.items()
        ):
            self._put(change, changed, current)
            return True
        name = content_id(questions.UNSENDABLE, change.id)
        if name in self._state.answers:  # If it was accepted, it is in the queue now.
            self.settled.append(change.id)
            return True
        old, new = file.without_removed(change.old, change.new, current)
        path = file.locate(view, change.source)
        self.questions.append(Question(name, questions.UNSENDABLE, path, old, new))
        return False

    def _put(self, change: PastChange, changed: Versions, current: str) -> None:
        tree, note = self._tree, change.entry.note
        origin = change.entry.author, note.branch, max(map(tree.depth, changed)), note.claims
        steps = [
            PushStep(path, tree[path], version, [], *origin, resent=change.id)
            for path, version in changed.items()
            if version != tree[path]
        ]
        for step in steps:
            if len(changed) > 1 and not step.new:
                step = step._replace(moved_to=change.target)
            is_renamed = len(changed) > 1 and step.new not in ("", current)
            tree.put(step._replace(sent=[current]) if is_renamed else step)
        # A pull request carried it. Pushing it as its author's guards it against a revert there.
        path = next(iter(changed))
        step = PushStep(path, "", tree[path], [], *origin, resent=change.id)
        if not (steps or tree.catch_up_as(step)):
            self.settled.append(change.id)

    def _replayed(self, file: FileHistory, changes: Iterable[PastChange]) -> Versions:
        versions = {name: self._tree[name] for name in file.names}
        for change in changes:
            versions |= file.apply(change, versions.__getitem__, diff3.BOTH) or {}
        return versions

    def local_version(self, path: str) -> str:
        """Return what the working file should hold: also the text that has yet to be sent again."""
        if not (file := self._files.get(path)):
            return self._tree[path]
        kept = (each for each in file.dropped if self._is_own(each) or not self._rewrite(each))
        return self._replayed(file, kept)[path]

    def must_wait(self, path: str, old: str, new: str) -> bool:
        """Say whether an edit changes text that has yet to be sent again."""
        if not (self._is_patient and (file := self._files.get(path))):
            return False
        # Until a dropped rename or creation is sent again, the file has another name or none.
        is_moving = not (self._tree[path] and new) and bool(file.dropped and old)
        return is_moving or file.takes_out(old, new, file.dropped, self._tree[path])

    def has_dropped(self, path: str) -> bool:
        return path in self._files and bool(self._files[path].dropped)

    def is_incomplete(self, path: str) -> bool:
        """Say whether a file lacks changes that teammates' clones are expected to send again."""
        dropped = self._files[path].dropped if path in self._files else ()
        return self._is_patient and any(
            not self._is_own(c) and not self._rewrite(c) for c in dropped
        )

    def without_removed(self, path: str, old: str, new: str) -> Change:
        """Return an edit without the removed lines, which were not sent again."""
        file = self._files.get(path)
        return file.without_removed(old, new, self._tree[path]) if file else (old, new)
