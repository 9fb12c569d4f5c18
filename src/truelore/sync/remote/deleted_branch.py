"""Carry on after the exchange branch was deleted. It may have been deleted because of a leak.

What this clone knows of the old branch is merged into the team's files, so that edits merge as if
nothing had happened. But it pushes only its own lines, and leaves teammates' to their clones.
A file that cannot be merged like this is sent again change by change; see `recover_branch`.

That is the last resort, as replaying old changes gives files that never existed, on which new edits
merge badly.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from truelore.git.plumbing import Versions, is_regular
from truelore.review.proposal import content_id
from truelore.sync import questions
from truelore.sync.hold_back import ContentFilter
from truelore.sync.merge import ancestry
from truelore.sync.merge.foreign import line_keys
from truelore.sync.remote import awaited_lines, dropped_changes
from truelore.sync.remote.dropped_changes import FileHistory
from truelore.sync.remote.history import HistoryEntry
from truelore.sync.remote.merged_tree import Entries, MergedTree, PushStep
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.state import Question, SyncState


@dataclass
class _File:
    """A file of which the branch lacks something."""

    history: FileHistory
    covered: set[str]  # Ids of the old changes that the team's version has.
    merged: list[HistoryEntry]  # Those that the branch has yet to hear of.
    versions: Versions = field(default_factory=dict)  # By name, before any queued edit.
    renames: dict[str, str] = field(default_factory=dict)
    awaited: set[bytes] = field(default_factory=set)  # The lines that this clone may not push.
    is_due: bool = False  # This clone has something of its own to send again.


def _ids(entry: HistoryEntry, names: Iterable[str]) -> set[str]:
    """Return the id of an entry's change to each of these names, as in `PastChange`."""
    return {content_id(entry.id, n) for n in names if n in entry.changes or n in entry.note.sent}


class Restoration:
    """Making one merges the deleted generations into `tree`."""

    def __init__(
        self, branches: BranchState, state: SyncState, tree: MergedTree, content: ContentFilter
    ) -> None:
        self._branches, self._objects, self._state = branches, branches.objects, state
        self._tree, self._filter, past = tree, content, tree.history
        self._pushed, self._rewrites = set(state.pushed or ()), past.rewrites
        self.questions: list[Question] = []
        self.covered: set[str] = set()
        self._files: list[_File] = []
        self._generations = [
            (dropped_changes.positions(line.entries), line.entries)
            for line in past.former
            if line.tip not in past.rewritten
        ]
        if not self._generations:
            return
        self._present = past.current.covered
        self._purged = {name for entry in past.everything for name in entry.note.covers}
        for _, entries in self._generations:  # A commit without files says what needs no sending.
            self.covered.update(*(entry.note.resent for entry in entries if not entry.paths))
        for history in dropped_changes.files(branches, past):
            file = self._merge_generations(history)
            if file.merged or not tree.whole.keys().isdisjoint(history.names):
                self._files.append(file)
                self.covered |= file.covered
                self._claim(file)

    def _merge_generations(self, history: FileHistory) -> _File:
        """Merge what the branch lacks of each deleted generation, the newest first.

        Each is merged from its last change that the branch has. If it has none, that is the last
        change of an earlier generation that both have taken in.
        """
        file, names = _File(history, set(), []), history.names
        change_ids = {change.id for change in history.changes}
        generations = [
            [entries[at] for at in sorted({at for name in names for at in places.get(name, ())})]
            for places, entries in self._generations
        ]

        def is_in(entry: HistoryEntry, ids: set[str]) -> bool:
            return entry.id in ids or not ids.isdisjoint(_ids(entry, names))

        for entry in (e for entries in generations for e in entries if is_in(e, self._present)):
            file.covered |= _ids(entry, names)
        for entry in (entry for name in names for entry in self._tree.entries.get(name, ())):
            file.covered.update(*(entry.note.restores.get(name, ()) for name in names))
        while generations:
            entries = generations.pop()
            stood_for = {name for entry in entries for name in entry.stands_for}
            earlier = [[e for e in each if is_in(e, stood_for)] for each in generations]
            shared = [[e for e in each if is_in(e, file.covered)] for each in (*earlier, entries)]
            start = entries.index(shared[-1][-1]) + 1 if shared[-1] else 0
            missing = [entry for entry in entries[start:] if not is_in(entry, self._purged)]
            base = entries[:start] or next(filter(None, reversed(shared)), [])
            if missing and self._merge(names, base, entries, missing):
                file.merged[:0] = missing
                for entry in (*missing, *(entry for each in earlier for entry in each)):
                    file.covered |= _ids(entry, names) | change_ids.intersection(entry.note.resent)
                # What they stand for is covered too, unless this clone lacks some of its lines.
                for name in names:
                    notes = [entry.note for entry in entries if name in entry.note.awaited]
                    if notes and not notes[-1].awaited[name]:
                        file.covered.update(*(note.restores.get(name, ()) for note in notes))
        return file

    def _merge(self, names: list[str], base: Entries, last: Entries, missing: Entries) -> bool:
        """Merge into the team's files what changed from `base` to `last`, unless it conflicts."""
        tree, objects, results, contested = self._tree, self._objects, Versions(), Versions()
        renames = {old: new for entry in missing for old, new in entry.renames.items()}
        moving = []
        for name in (name for name in names if any(_ids(entry, [name]) for entry in last)):
            old, (new, conflict) = tree.after(name, base)[0], tree.after(name, last)
            target = tree.new_name(name) if old and new else name
            theirs = results.get(target, tree[target])
            if not is_regular(new) or objects.read(new) is None:
                return False
            if conflict is not None:
                if name in tree.entries and name not in tree.contested:
                    return False
                contested[name] = conflict
            if (merged := ancestry.merge(objects, target, (old, new, theirs))) is None:
                if new or name not in renames:
                    return False
                moving.append((name, old, theirs))
            results[target] = merged or ""
            results.setdefault(name, "")
        for name, old, theirs in moving:  # It was edited on the new branch, under its old name.
            target = renames[name]
            while not results.get(target) and target in renames:
                target = renames.pop(target)
            merged = ancestry.merge(objects, target, (old, theirs, results.get(target, "")))
            if not merged:
                return False
            results[target] = merged
        tree.take_in(results, contested, missing)
        return True

    def _keys(self, version: str) -> set[bytes]:
        """Return what a version is made of. A binary file is one piece."""
        return line_keys(self._objects, version) or {version.encode()}

    def _claim(self, file: _File) -> None:
        """Tell this clone's own missing lines from teammates'."""
        tree, history = self._tree, file.history
        file.versions = {name: tree.restored(name) for name in history.names}
        file.renames = {name: tree.renamed_to(name) for name in history.names if not tree[name]}
        own, others, missing = set[bytes](), set[bytes](), set[bytes]()
        ids = []
        for change in history.changes:
            if change.entry.id in self._pushed and change.is_original:
                ids.append(change.id)
                own |= self._keys(change.new) - self._keys(change.old)
            elif not change.entry.note.is_catching_up:
                others |= self._keys(change.new) - self._keys(change.old)
        missing.update(*map(self._keys, filter(None, file.versions.values())))
        for name in history.names:
            for files in (tree.published, self._branches.on_default):
                missing -= self._keys(files.get(name, ""))
        file.awaited = missing & (others - own)
        if own & missing and not self._may_send(file, own & missing, ids):
            file.awaited |= own & missing
        else:
            file.is_due = bool(own & missing or (ids and file.merged))

    def _may_send(self, file: _File, own: set[bytes], ids: list[str]) -> bool:
        """Ask first if a rewrite has dropped them again. If the answer is no, remove them."""
        tree, path = self._tree, next(name for name, each in file.versions.items() if each)
        whole, published = file.versions[path], tree.published.get(path, "")
        part = self._leave_out(path, whole, file.awaited)
        if part is None or self._filter.objection(path, part[0], published):
            return False
        if not (rewrite := next(filter(None, map(self._rewrites.get, ids[::-1])), "")):
            return True
        name = content_id(questions.REWRITTEN, ids[0], rewrite)
        without = (self._leave_out(path, whole, own) or [published])[0]
        if name not in self._state.answers:
            self.questions.append(Question(name, questions.REWRITTEN, path, without, whole))
        elif not self._state.answers[name]:
            origin = self._objects.me, self._branches.branch, tree.depth(path)
            tree.put(PushStep(path, whole, without, [], *origin))
        return self._state.answers.get(name, False)

    def _leave_out(self, path: str, version: str, keys: set[bytes]) -> tuple[str, list[str]] | None:
        if version.encode() in keys:
            return None
        return awaited_lines.leave_out(self._objects, path, version, keys)

    def outgoing(self) -> list[PushStep]:
        """Return the steps to push: this clone's own text again, and then the plan's."""
        tree, steps = self._tree, list[PushStep]()
        edited = {step.path for step in tree.steps}
        awaited: dict[str, set[bytes]] = {}
        for file in self._files:
            awaited |= dict.fromkeys(file.versions, file.awaited)
            is_edited = not edited.isdisjoint(file.versions)
            if is_edited or (file.is_due and tree.contested.keys().isdisjoint(file.versions)):
                steps += self._restoring(file, is_edited)
        if not awaited:
            return tree.steps
        return list(self._without_awaited([*steps, *tree.steps], awaited))

    def _restoring(self, file: _File, is_edited: bool) -> Iterator[PushStep]:
        tree, own = self._tree, [e for e in file.merged if e.id in self._pushed and e.author]
        last = (own or file.merged)[-1:]
        author = own[-1].author if own else self._objects.me
        is_news = file.merged or file.is_due
        origin = author if is_news else (), last[0].note.branch if last else "", -1
        claims = sorted({claim for entry in file.merged for claim in entry.note.claims})
        restores = sorted(file.covered) if is_news else []
        versions = dict(file.versions)
        for name, version in file.versions.items():
            if self._leave_out(name, version, file.awaited) is None:
                if not is_edited:
                    return
                versions[name] = tree.published.get(name, "")
        for name, version in versions.items():
            before = tree.whole.get(name, tree.published.get(name, ""))
            if name in tree.entries and (is_news or version != before):
                step = PushStep(name, before, version, [], *origin, claims, restores=restores)
                yield step._replace(moved_to=file.renames.get(name, ""))

    def _without_awaited(
        self, steps: list[PushStep], awaited: dict[str, set[bytes]]
    ) -> Iterator[PushStep]:
        published = dict(self._tree.published)
        sources = {step.moved_to: step for step in steps if step.path in awaited}
        for step in steps:
            source = sources.get(step.path) if not step.old else None
            if source:
                awaited.setdefault(step.path, awaited[source.path])
            if (keys := awaited.get(step.path)) is None:
                yield step
                continue
            old = published.get(step.path, "")
            new, marks = self._leave_out(step.path, step.new, keys) or (step.new, [])
            gone = self._keys((source or step).old) - self._keys(step.new) - self._keys(old)
            marks += awaited_lines.removal_marks(gone) if not step.moved_to else []
            sent = [*step.sent, new] if new == old else step.sent
            published[step.path] = new
            yield step._replace(old=old, new=new, sent=sent, awaited=marks)
