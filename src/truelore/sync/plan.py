"""Merge the queued edits into the team's files, to find what to push and what to hold back.

Each edit is merged from the version that it really started from. The same plan tells the worker
what to push and the hook what to write, so being offline only delays things.

Text leaves the team's copy only by a deliberate act of someone who had seen it. In doubt, it is
kept and the person is asked. What was purged is never sent again.
"""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from truelore.review.proposal import content_id
from truelore.sync import edit_chains, messages
from truelore.sync.edit_chains import Chain
from truelore.sync.hold_back import ContentFilter, Objection
from truelore.sync.merge import ancestry, conflict_markers, diff3, foreign
from truelore.sync.remote.deleted_branch import Restoration
from truelore.sync.remote.merged_tree import MergedTree, PushStep
from truelore.sync.remote.recover_branch import Recovery
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.state import (
    CONTESTED,
    EXACT,
    FOREIGN,
    RESOLVED,
    UNSYNCED,
    MergeConflict,
    QueuedEdit,
    SyncState,
)

CONFLICT_KIND, WAITING = "clash", "waiting"
_WAITS = Objection(
    WAITING, "it changes text that the exchange branch lost, and has yet to get back"
)
_FOLLOWS_RENAME = Objection(WAITING, "it follows a rename that is held")


class Hold(NamedTuple):
    chain: Chain
    objection: Objection
    conflict: MergeConflict | None = None

    @property
    def path(self) -> str:
        return self.chain[0].path

    @property
    def is_unfit(self) -> bool:
        """Whether it is held for what it contains, such as a secret."""
        return self.objection.reason not in (CONFLICT_KIND, WAITING)


class SyncPlan:
    def __init__(self, branches: BranchState, state: SyncState) -> None:
        self._branches, self._objects = branches, branches.objects
        self.tree, self.filter = MergedTree(branches), ContentFilter(branches)
        self.done: list[str] = []  # The edits that are shared once the steps are pushed.
        self.holds: list[Hold] = []
        self._queued = {edit.path: edit.new for edit in state.queue}
        self._known = {*state.absorbed, *(f"{e.new}\t{e.path}" for e in state.queue)}
        self._state = state
        restoration = Restoration(branches, state, self.tree, self.filter)
        self.tree.follow_default_renames()
        self.recovery = Recovery(branches, state, self.tree, self.filter, restoration.covered)
        self.questions = [*restoration.questions, *self.recovery.questions]
        self._merge_queue([edit for edit in state.queue if edit.path in branches.scope])
        self.steps = restoration.outgoing()

    def _merge_queue(self, queue: Sequence[QueuedEdit]) -> None:
        chains = edit_chains.of(queue)
        moves = edit_chains.moves(self._objects, self.tree, chains)
        moved = {source[0].id for source in moves.values()}
        # Deletions go first, so that a folder can take a file's name. Renames go next.
        chains.sort(key=lambda c: (bool(self._queued[c[0].path]), c[0].id not in moves))
        unmoved = set()
        for chain in chains:
            if source := moves.get(chain[0].id):
                self._move(source, chain)
                if not self.tree[chain[0].path]:
                    unmoved.add(chain[0].path)
            elif chain[0].path in unmoved:
                self.holds.append(Hold(chain, _FOLLOWS_RENAME))
            elif chain[0].id not in moved:
                self._merge_chain(chain)

    @property
    def has_work(self) -> bool:
        return bool(self.done or self.steps or self.recovery.settled)

    @property
    def held(self) -> dict[str, str]:
        return {hold.path: hold.objection.detail for hold in self.holds}

    @property
    def conflicts(self) -> list[MergeConflict]:
        return [hold.conflict for hold in self.holds if hold.conflict]

    def is_saved(self, path: str, version: str) -> bool:
        """Say whether a version is shared or queued, so that overwriting it loses nothing."""
        return (
            not version
            or self.tree.lineage.knows(path, version)
            or f"{version}\t{path}" in self._known
            or self.tree.trunk.knows(path, version)
            or version in (self.tree[path], self._branches.at_fork.get(path))
        )

    def known_part(self, path: str, version: str) -> str:
        """Return a version that git made, without the lines that were never shared or queued."""
        branches, tree, known = self._branches, self.tree, [self.tree[path]]
        for name in dict.fromkeys((path, tree.new_name(path), *tree.lineage.former_names(path))):
            known += [tree[name], branches.at_fork.get(name, ""), branches.on_default.get(name, "")]
            earlier = takewhile(lambda edit: edit.new != version, self._state.queue)
            known += [edit.new for edit in earlier if edit.path == name and edit.kind == EXACT]
            absorbed = (each.partition("\t") for each in reversed(self._state.absorbed))
            known += [other for other, _, its_path in absorbed if its_path == name]
            for lineage in (tree.lineage, tree.trunk):
                known += [each for change in lineage.changes.get(name, [])[::-1] for each in change]
        return foreign.without_new_lines(self._objects, path, version, known)

    def changes_team(self, path: str, old: str, new: str) -> bool:
        """Say whether a change may still make a difference to the team's copy."""
        current = self.tree[path := self.tree.new_name(path)]
        if self.recovery.has_dropped(path):
            return True
        if (merged := ancestry.merge(self._objects, path, (old, new, current))) is not None:
            return merged != current
        before, after, present = map(self._objects.lines, (old, new, current))
        removed, added = foreign.changed_lines(before, after)
        return not (removed.isdisjoint(present) and added.issubset(present))

    def _move(self, source: Chain, chain: Chain) -> None:
        """Rename a file, and carry any teammate's edit over to its new name."""
        old_name, new_name, last = self.tree.new_name(source[0].path), chain[0].path, chain[-1]
        base, current = self._base(source[0]), self.tree[old_name]
        merged = ancestry.merge(self._objects, new_name, (base, last.new, current))
        if merged and old_name in self.tree.contested:
            merged = self._caught_up(old_name, merged, source[0].kind == RESOLVED)
        if self.recovery.must_wait(old_name, base, ""):
            self.holds += [Hold(source, _WAITS), Hold(chain, _WAITS)]
        elif self._is_in_the_way(new_name) or (self.tree[new_name] and old_name != new_name):
            self._merge_chain(source)
            self._merge_chain(chain)
        elif objection := self.filter.objection(new_name, merged or last.new, current):
            self.holds.append(Hold(chain, objection))
            self.holds.append(Hold(source, Objection("rename", "its new name is held")))
        elif not (merged and current):
            self._hold_conflict([*source, *chain], new_name, base, last.new, current)
        elif old_name == new_name:  # The team has the same rename.
            self._merge_chain([chain[0]._replace(old=base), *chain[1:]])
            self.done += [edit.id for edit in source if last.id in self.done]
        else:
            origin = last.author, last.branch, max(map(self.tree.depth, (old_name, new_name)))
            self.tree.put(
                PushStep(old_name, current, "", _sent(source, ""), *origin, moved_to=new_name)
            )
            sent = _sent(chain, merged) if current == merged else [current, *_sent(chain, merged)]
            self.tree.put(PushStep(new_name, "", merged, sent, *origin))
            self.done += [edit.id for edit in (*source, *chain)]

    def _merge_chain(self, chain: Chain) -> None:
        """Add a chain's steps to the plan, or hold it back."""
        first, last = chain[0], chain[-1]
        is_resolution = first.kind == RESOLVED
        follows_renames = first.path not in self.tree.contested if is_resolution else first.old
        path = self.tree.new_name(first.path) if follows_renames else first.path
        current = self.tree[path]
        if first.kind == CONTESTED:
            if path in self.tree.contested:
                base = self.tree.contested[path]
                return self._hold_conflict(chain, path, base, first.new, current)
            return self.done.append(first.id)
        if first.kind != RESOLVED and self.recovery.must_wait(path, first.old, last.new):
            return self.holds.append(Hold(chain, _WAITS))
        results = self._results(path, list(edit_chains.squashed(chain, by_author=True)))
        passing = (each for _, each in (results or ())[:-1] if each != current)
        if results is None or any(self.filter.objection(path, each, current) for each in passing):
            edits = list(edit_chains.squashed(chain, by_author=False))
            results = (self._results(path, edits) or [])[-1:]
        if results and first.kind == RESOLVED and path in self.tree.contested:
            results[-1] = results[-1][0], self._caught_up(path, results[-1][1])
        final = results[-1][1] if results else last.new
        if objection := self.filter.objection(path, final, current):
            return self.holds.append(Hold(chain, objection))
        if not results and self.recovery.is_incomplete(path):
            return self.holds.append(Hold(chain, _WAITS))
        if not results:
            return self._hold_conflict(chain, path, self._base(first), last.new, current)
        if path in self.tree.contested and first.kind != RESOLVED and final != current:
            other = self._branches.on_default.get(path, "")
            return self._hold_conflict(chain, path, self.tree.contested[path], final, other, False)
        if final and not current and self._is_in_the_way(path):
            detail = "a teammate has a file and you a folder of one name, or the reverse; rename it"
            return self.holds.append(Hold(chain, Objection("name", detail)))
        if final != current or first.kind == RESOLVED:
            self.tree.contested.pop(path, None)
            for edit, result in results:
                sent = _sent(chain, result) if edit.id == last.id else []
                origin = edit.author, edit.branch, self.tree.depth(path)
                if not sent and result == self.tree[path]:
                    sent = [result]
                self.tree.put(PushStep(path, self.tree[path], result, sent, *origin))
        return self.done.extend(edit.id for edit in chain)

    def _base(self, edit: QueuedEdit) -> str:
        is_gits = edit.kind == UNSYNCED and self._objects.text(edit.new)
        return self.known_part(edit.path, edit.new) if is_gits else edit.old

    def _caught_up(self, path: str, resolved: str, is_resolved: bool = True) -> str:
        """Merge in what the default branch has changed since the conflict was resolved."""
        versions = [new for _, new in self.tree.trunk.changes.get(path, ())]
        base = self.tree.contested[path]
        later = takewhile(lambda each: each != base, reversed(versions))
        seen = [each for each in later if is_resolved and f"{each}\t{path}" in self._known]
        sides = (seen or [base])[0], resolved, self._branches.on_default.get(path, "")
        merged = ancestry.merge(self._objects, path, sides, diff3.BOTH)
        return resolved if merged is None else merged

    def _results(
        self, path: str, edits: Sequence[QueuedEdit]
    ) -> list[tuple[QueuedEdit, str]] | None:
        """Return the file after each edit, or None if one of them conflicts."""
        results, current = [], self.tree[path]
        for edit in edits:
            if (merged := self._applied(path, edit, current)) is None:
                return None
            results.append((edit, current := merged))
        return results

    def _applied(self, path: str, edit: QueuedEdit, current: str) -> str | None:
        objects, old, new = self._objects, edit.old, edit.new
        is_shared = edit.path in self.tree.lineage.versions
        if edit.kind == FOREIGN and is_shared:
            changes = foreign.ForeignChanges(objects, self.tree.lineage, path)
            return changes.merge((old, new), current).version
        if edit.kind == UNSYNCED:
            new = conflict_markers.removed(objects, new, old)
            if objects.text(new) and (is_shared or current != old):
                old = self.known_part(edit.path, new)
        elif new:
            old, new = self.recovery.without_removed(path, old, new)
        sizes = self.tree.sizes(path, self._queued)
        return ancestry.merge(objects, path, (old, new, current), sizes=sizes)

    def _is_in_the_way(self, path: str) -> bool:
        parts = path.split("/")
        folders = ["/".join(parts[:depth]) for depth in range(1, len(parts))]
        return any(self.tree[folder] for folder in folders) or self.tree.is_folder(path)

    def _at_stake(self, path: str, sides: Sequence[str]) -> str:
        """Name what of theirs would go if mine were kept. The conflict's id changes with it."""
        theirs, kept = sides[2], ancestry.merge(self._objects, path, sides, diff3.MINE)
        if not (theirs and kept and self._objects.text(theirs)):
            return theirs
        before, after = ([*map(foreign.line_key, self._objects.lines(v))] for v in (theirs, kept))
        return ascii(sorted(set(before) - set(after)))

    def _hold_conflict(
        self, chain: Chain, path: str, base: str, mine: str, theirs: str, is_shared: bool = True
    ) -> None:
        name, last = self.tree.new_name(chain[0].path), chain[-1]
        entries = self.tree.entries.get(path) or self.tree.entries.get(name) if is_shared else None
        sides = base, mine, theirs, self.tree[path], last.new
        author = entries[-1].author[0] if entries else ""
        key = content_id(CONFLICT_KIND, chain[0].id, self._at_stake(path, (base, mine, theirs)))
        conflict = MergeConflict(key, path, *sides, last.branch, author, [e.id for e in chain])
        detail = (
            f"it clashes with a change by {messages.person(author)}, and both versions are kept; "
            f"see `truelore review show {key}`"
        )
        self.holds.append(Hold(chain, Objection(CONFLICT_KIND, detail), conflict))


def _sent(chain: Chain, result: str) -> list[str]:
    """Return the versions that were merged into `result`, for the commit's trailer."""
    return list(dict.fromkeys(edit.new for edit in chain if edit.new and edit.new != result))
