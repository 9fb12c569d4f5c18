"""What a deleted or rewritten exchange branch had. It may have been dropped to purge a leak.

A clone sends again only the lines that it sent before: by itself after a deletion, and after a
rewrite only if the person agrees. Teammates' lines stay in the working files until their own clones
send them.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from truelore.git.plumbing import Change, is_regular
from truelore.review.proposal import content_id
from truelore.sync import questions
from truelore.sync.hold_back import ContentFilter
from truelore.sync.merge import ancestry, diff3
from truelore.sync.merge.diff3 import Hunk
from truelore.sync.merge.foreign import changed_lines, select
from truelore.sync.merge.formats import structure
from truelore.sync.remote import history
from truelore.sync.remote.history import HistoryEntry
from truelore.sync.remote.merged_tree import MergedTree, PushStep
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.settings import is_safe
from truelore.sync.state import Question, SyncState
from truelore.system.cache import digest

LineTest = Callable[[bytes], bool]


class _DroppedFile(NamedTuple):
    path: str
    first: str  # Its version before the changes that were dropped,
    last: str  # and after them.
    own: Sequence[HistoryEntry]
    is_last_own: bool
    is_rewrite: bool


def _line_hash(line: bytes) -> str:
    return digest(line)[:12]


def is_needed(branches: BranchState, state: SyncState) -> bool:
    """Say whether the branch lacks a commit of this clone's, or has just been sent old text."""
    past = branches.history
    lacks_own = any(not each.ids.isdisjoint(state.pushed or ()) for each in past.dropped())
    return lacks_own or any(entry.note.resent for entry in past.unseen)


def _changes(entries: Iterable[HistoryEntry], path: str) -> list[Change]:
    return [entry.changes[path] for entry in entries if path in entry.changes]


class Recovery:
    """Making one adds to `tree` the steps that send this clone's own text again."""

    def __init__(
        self, branches: BranchState, state: SyncState, tree: MergedTree, content: ContentFilter
    ) -> None:
        self._branches, self._state, self._tree, self._filter = branches, state, tree, content
        self._objects, past = branches.objects, branches.history
        self.resent: list[str] = []  # The commits that need no more attention after this push.
        self.questions: list[Question] = []
        self.files: dict[str, list[_DroppedFile]] = {}
        self.withdrawn = dict(state.withdrawn)
        if not past.former:
            return
        current, pushed = {entry.id for entry in past.current.entries}, set(state.pushed or ())
        self._former = history.by_path([e for e in past.everything if e.id not in current])
        for dropped in past.dropped():
            own = [entry for entry in past.everything if entry.id in dropped.ids & pushed]
            own_by_path, waiting = history.by_path(own), set()
            for path, entries in history.by_path(dropped.entries).items():
                changes, mine = _changes(entries, path), own_by_path.get(path, [])
                if (
                    changes
                    and path in branches.scope
                    and is_safe(path)
                    and is_regular(changes[-1][1])
                ):
                    is_last_own = any(new == changes[-1][1] for _, new in _changes(mine, path))
                    ends = changes[0][0], changes[-1][1]
                    file = _DroppedFile(path, *ends, mine, is_last_own, dropped.is_rewrite)
                    self.files.setdefault(path, []).append(file)
                    if mine and not self._resend(file):
                        waiting.add(path)
            self.resent += [entry.id for entry in own if waiting.isdisjoint(entry.paths)]
        self._remove_outdated(pushed)

    def _resend(self, file: _DroppedFile) -> bool:
        """Send this clone's part of a file, or ask. Return False while a question is open."""
        path, last, current = file.path, file.own[-1], self._tree[file.path]
        result = self._own_part(file)
        if result is None or self._filter.objection(path, result, current):
            change = (file.first, file.last) if result is None else (current, result)
            return self._ask(questions.UNSENDABLE, file, change) is not None
        if file.is_rewrite and result != current:
            answer = self._ask(questions.REWRITTEN, file, (current, result))
            if not answer:
                return answer is not None
        if result != current or not (file.is_rewrite or path in self._tree.entries):
            # Even a step that changes nothing guards the text against a revert.
            sent = [result or file.last or file.first] if result == current else []
            claims = [claim for entry in file.own for claim in entry.note.claims]
            origin = last.author, last.note.branch, self._tree.depth(path)
            self._tree.put(PushStep(path, current, result, sent, *origin, claims, is_resent=True))
        return True

    def _ask(self, cause: str, file: _DroppedFile, change: Change) -> bool | None:
        """Return the person's answer, or None if there is none yet."""
        name = content_id(cause, file.path, file.own[-1].commit)
        if name not in self._state.answers:
            self.questions.append(Question(name, cause, file.path, change[0], change[1]))
        return self._state.answers.get(name)

    def _own_part(self, file: _DroppedFile) -> str | None:
        """Return the team's version with this clone's changes, or None if that cannot be had."""
        lines, current = self._objects.lines, self._tree[file.path]
        if not self._is_text(file):
            if not file.is_last_own or current == file.last:
                return current
            return file.last if self._is_outdated(file, current) else None
        if (whole := self._whole(file)) is None:
            return None
        removed, added, staying = set[bytes](), set(lines(current)), set(lines(whole))
        for old, new in _changes(file.own, file.path):
            taken_out, put_in = changed_lines(lines(old), lines(new))
            removed, added = removed | taken_out, added | put_in
        result = self._part(current, whole, added.__contains__, (removed | staying).__contains__)
        return result if self._parses(file.path, result, file.last) else None

    def withdraw(self, path: str, old: str, new: str) -> None:
        """Remember the lines that an edit removes, in case their author sends them again."""
        if path in self.files:
            removed = set(self._objects.lines(old)).difference(self._objects.lines(new))
            hashes = {*self.withdrawn.get(path, ()), *map(_line_hash, filter(bytes.strip, removed))}
            self.withdrawn[path] = sorted(hashes)

    def local_version(self, path: str) -> str:
        """Return what the working file should hold: also the text that has yet to be sent again."""
        version, lines = self._tree[path], self._objects.lines
        for file in self.files.get(path, ()):
            if file.is_rewrite:
                if any(question.path == path for question in self.questions):
                    own = self._own_part(file)
                    version = file.last if own is None else own
            elif not self._is_text(file):
                version = file.last if self._is_outdated(file, version) else version
            elif (whole := self._whole(file)) is not None:
                missing = set(lines(file.last)).difference(lines(file.first), lines(version))
                part = self._part(version, whole, missing.__contains__, self._removed_lines(path))
                version = part if self._parses(path, part, file.last) else whole
        return version

    def _is_text(self, file: _DroppedFile) -> bool:
        return all(map(self._objects.text, (file.first, file.last, self._tree[file.path])))

    def _is_outdated(self, file: _DroppedFile, version: str) -> bool:
        """Say whether nobody has edited a version since the branch was dropped."""
        edits = (e for e in self._tree.entries.get(file.path, ()) if not e.note.is_catching_up)
        is_edited = any(not e.stands_for and e.id not in self._ids(file.path) for e in edits)
        known = (each for change in _changes(self._former[file.path], file.path) for each in change)
        return version == file.first or (not is_edited and version in known)

    def _ids(self, path: str) -> set[str]:
        return {entry.id for entry in self._former.get(path, ())}

    def _whole(self, file: _DroppedFile) -> str | None:
        """Return the team's version with everyone's dropped changes."""
        objects, current = self._objects, self._tree[file.path]
        base = current if self._is_outdated(file, current) else file.first
        merged = ancestry.merge(objects, file.path, (base, file.last, current), diff3.BOTH)
        if not merged:
            return merged
        # Lines that were sent again meet their originals here, and must not be doubled.
        allowed = Counter(objects.lines(file.last)) | Counter(objects.lines(current))
        is_removed = self._removed_lines(file.path)

        def is_wanted(line: bytes) -> bool:
            allowed[line] -= 1
            return allowed[line] >= 0 and not is_removed(line)

        kept = [line for line in objects.lines(merged) if not line.strip() or is_wanted(line)]
        return objects.with_lines(merged, kept)

    def _removed_lines(self, path: str) -> LineTest:
        """Return a test for the lines that someone has removed, in any generation."""
        removed = set[str]()

        def follow(changes: Iterable[Change]) -> None:
            for change in changes:
                old, new = ({*map(_line_hash, self._objects.lines(each))} for each in change)
                removed.update(old - new)
                removed.difference_update(new - old)

        def originals(entries: Iterable[HistoryEntry]) -> list[Change]:
            own = (e for e in entries if not (e.stands_for or e.note.is_catching_up))
            return _changes(own, path)

        former = self._former.get(path, [])
        current = self._tree.entries.get(path, [])
        # After a rewrite, the commits that it kept come before those that it dropped.
        kept = {e.id for line in self._branches.history.former for e in line.entries}
        follow(originals(entry for entry in current if entry.id in kept))
        follow(originals(former))
        removed.update(self.withdrawn.get(path, ()))
        follow(originals(entry for entry in current if entry.id not in kept))
        return lambda line: _line_hash(line) in removed

    def _part(self, current: str, whole: str, may_add: LineTest, may_remove: LineTest) -> str:
        """Return `current` with those of the changes towards `whole` that are allowed."""
        old, new = self._objects.lines(current), self._objects.lines(whole)
        hunks = []
        for start, end, added in diff3.hunks(old, new):
            kept = select(old[start:end], lambda line: not may_remove(line))
            kept = kept if any(map(bytes.strip, kept)) else []
            hunks.append(Hunk(start, end, [*kept, *select(added, may_add)]))
        result = diff3.applied(old, hunks)
        return whole if result == list(new) else self._objects.with_lines(current or whole, result)

    def _parses(self, path: str, version: str, original: str) -> bool:
        contents = (self._objects.read(each) or b"" for each in (version, original))
        is_valid, was_valid = (structure.parses(path, data) for data in contents)
        return is_valid or not (version and was_valid)

    def _remove_outdated(self, pushed: set[str]) -> None:
        """Take out lines that a clone sent again because it had not seen their removal."""
        lines, known = self._objects.lines, self._branches.history.everything
        ids = {entry.id for entry in known}
        for path, entries in self._tree.entries.items():
            resent = [
                entry
                for entry in entries
                if entry.note.resent and entry.id not in pushed and ids >= set(entry.note.resent)
                if path in self.withdrawn or self._ids(path).difference(entry.note.resent)
            ]
            if not (resent and path in self._branches.scope):
                continue
            added = {
                x for old, new in _changes(resent, path) for x in {*lines(new)} - {*lines(old)}
            }
            current, is_removed = self._tree[path], self._removed_lines(path)
            outdated = {line for line in added if line.strip() and is_removed(line)}
            result = self._objects.with_lines(
                current, [x for x in lines(current) if x not in outdated]
            )
            if result != current and self._parses(path, result, current):
                origin = self._objects.me, self._branches.branch, self._tree.depth(path)
                self._tree.put(PushStep(path, current, result, [], *origin, []))
