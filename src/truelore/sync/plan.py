"""Work the queued edits into the team's knowledge: what goes up, and what must wait.

Each edit is merged from the version that it really started from. The same plan tells the worker
what to push and the hook what to write, so being offline changes nothing but the time.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from truelore.review.proposal import identify
from truelore.sync import messages
from truelore.sync.filters import Objection, Screen
from truelore.sync.merge import ancestry, conflict_markers, diff3, renames
from truelore.sync.remote import recover_branch
from truelore.sync.remote.merged_tree import Step, View
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.state import CONTESTED, ECHO, EXACT, SETTLED, STRAY, Clash, Edit, State

CLASH = "clash"

Chain = list[Edit]  # Edits to one file, each made to the version that the one before left.


class Hold(NamedTuple):
    chain: Chain
    objection: Objection
    clash: Clash | None = None

    @property
    def path(self) -> str:
        return self.chain[0].path


def _chains(queue: Sequence[Edit]) -> list[Chain]:
    chains: list[Chain] = []
    ends: dict[tuple[str, str], Chain] = {}
    for edit in queue:
        chain = ends.pop((edit.path, edit.old), None)
        if chain is None or edit.kind in (CONTESTED, SETTLED) or chain[0].kind == CONTESTED:
            chains.append(chain := [])
        chain.append(edit)
        ends[edit.path, edit.new] = chain
    return chains


def _joined(chain: Chain, by_author: bool) -> Iterator[Edit]:
    """Make one edit of several, so that what was written and taken back never leaves."""
    for _, group in groupby(chain, lambda edit: (edit.kind, by_author and edit.author[:2])):
        edits = list(group)
        yield edits[-1]._replace(old=edits[0].old)


class Plan:
    def __init__(self, situation: BranchState, state: State) -> None:
        self._situation, self._contents = situation, situation.contents
        self.view, self.screen = View(situation), Screen(situation)
        self.done: list[str] = []  # The edits that are shared once the steps are pushed.
        self.holds: list[Hold] = []
        self._coming = {edit.path: edit.new for edit in state.queue}
        self._known = {*state.absorbed, *(f"{e.new}\t{e.path}" for e in state.queue)}
        recover_branch.restore(situation, self.view, self.screen)
        chains = _chains([edit for edit in state.queue if edit.path in situation.scope])
        moves = self._moves(chains)
        moved = {source[0].id for source in moves.values()}
        # Deletions go first, so that a folder can take a file's name.
        last = {chain[0].path: chain for chain in chains}
        for chain in sorted(chains, key=lambda chain: bool(last[chain[0].path][-1].new)):
            if source := moves.get(chain[0].id):
                self._move(source, chain)
            elif chain[0].id not in moved:
                self._work_in(chain)

    @property
    def has_work(self) -> bool:
        return bool(self.done or self.view.steps or self._situation.history.to_cover())

    @property
    def held(self) -> dict[str, str]:
        return {hold.path: hold.objection.detail for hold in self.holds}

    def vouches_for(self, path: str, version: str) -> bool:
        """Say whether a version is known to hold nothing that would be lost with it."""
        return (
            not version
            or self.view.lineage.knows(path, version)
            or f"{version}\t{path}" in self._known
            or self.view.trunk.knows(path, version)
            or version in (self.view[path], self._situation.at_fork.get(path))
        )

    def _moves(self, chains: list[Chain]) -> dict[str, Chain]:
        """Return the deletions that are half of a rename, by the other half's first id."""
        counts, view = Counter(chain[0].path for chain in chains), self.view
        last = {c[0].path: c for c in chains if all(edit.kind in (EXACT, ECHO) for edit in c)}
        gone = {
            path: chain[-1].old
            for path, chain in last.items()
            if chain[0].old
            and not (chain[-1].new or self._coming[path])
            and view[view.new_name(path)]
        }
        new = {
            path: chain[0].new
            for path, chain in last.items()
            if gone and chain[-1].new and counts[path] == 1 and not (chain[0].old or view[path])
        }
        pairs = renames.pair(self._contents, gone, new)
        return {last[path][0].id: last[old] for path, old in pairs.items()}

    def _move(self, source: Chain, chain: Chain) -> None:
        """A teammate's edit follows the file to its new name."""
        old_name, new_name, last = self.view.new_name(source[0].path), chain[0].path, chain[-1]
        current = self.view[old_name]
        merged = ancestry.merge(self._contents, source[0].old, last.new, current)
        if not (merged and current) or self._is_in_the_way(new_name):
            self._work_in(source)
            self._work_in(chain)
        elif objection := self.screen.objection(new_name, merged, current):
            self.holds += [
                Hold(chain, objection),
                Hold(source, Objection("rename", "its new name is held")),
            ]
        else:
            origin = last.author, last.branch, max(map(self.view.depth, (old_name, new_name)))
            self.view.put(Step(old_name, current, "", _sent(source, ""), *origin))
            sent = [current] * (current != merged) + _sent(chain, merged)
            self.view.put(Step(new_name, "", merged, sent, *origin))
            self.done += [edit.id for edit in (*source, *chain)]

    def _work_in(self, chain: Chain) -> None:
        first, last = chain[0], chain[-1]
        path = self.view.new_name(first.path) if first.old and first.kind != SETTLED else first.path
        current = self.view[path]
        if first.kind == CONTESTED:
            if path in self.view.contested:
                return self._clash(chain, path, self.view.contested[path], first.new, current)
            return self.done.append(first.id)
        results = self._results(path, list(_joined(chain, by_author=True)))
        passing = (each for _, each in (results or ())[:-1] if each != current)
        if results is None or any(self.screen.objection(path, each, current) for each in passing):
            edits = list(_joined(chain, by_author=False))
            results = (self._results(path, edits) or [])[-1:]
        if results and first.kind == SETTLED and path in self.view.contested:
            results[-1] = results[-1][0], self._caught_up(path, results[-1][1])
        final = results[-1][1] if results else last.new
        if objection := self.screen.objection(path, final, current):
            return self.holds.append(Hold(chain, objection))
        if not results:
            return self._clash(chain, path, first.old, last.new, current)
        if path in self.view.contested and first.kind != SETTLED and final != current:
            rival = self._situation.on_default.get(path, "")
            return self._clash(chain, path, self.view.contested[path], final, rival, False)
        if final and not current and self._is_in_the_way(path):
            detail = "a teammate has a file and you a folder of one name, or the reverse; rename it"
            return self.holds.append(Hold(chain, Objection("name", detail)))
        if final != current or first.kind == SETTLED:
            self.view.contested.pop(path, None)
            for edit, result in results:
                sent = _sent(chain, result) if edit.id == last.id else []
                origin = edit.author, edit.branch, self.view.depth(path)
                sent = sent or [result] * (result == self.view[path])
                self.view.put(Step(path, self.view[path], result, sent, *origin))
        return self.done.extend(edit.id for edit in chain)

    def _caught_up(self, path: str, settled: str) -> str:
        """The default branch may have moved on since the version that was decided on."""
        versions = [new for _, new in self.view.trunk.changes.get(path, ())]
        seen = [each for each in versions if f"{each}\t{path}" in self._known]
        if not seen:
            return settled
        merged = ancestry.merge(self._contents, seen[-1], settled, versions[-1], diff3.BOTH)
        return settled if merged is None else merged

    def _results(self, path: str, edits: Sequence[Edit]) -> list[tuple[Edit, str]] | None:
        """Return the file after each edit, or None if one of them clashes."""
        results, current = [], self.view[path]
        for edit in edits:
            if (merged := self._applied(path, edit, current)) is None:
                return None
            results.append((edit, current := merged))
        return results

    def _applied(self, path: str, edit: Edit, current: str) -> str | None:
        old, new, known, trunk = edit.old, edit.new, self.view.lineage, self.view.trunk
        new = conflict_markers.removed(self._contents, new, old) if edit.kind == STRAY else new
        if new in (old, current):
            return current
        if current == old and (edit.kind != STRAY or path not in known.versions):
            return new
        is_on_trunk = trunk.followed(path, old, new) and path not in self.view.contested
        if known.followed(path, old, new) or is_on_trunk:
            return current  # It has travelled before, and the file has moved on since.
        if edit.kind in (ECHO, STRAY):
            return known.replay(
                path, (old, new), current, edit.kind == ECHO, trunk.changes.get(path, ())
            )
        sizes = self.view.sizes(path, self._coming)
        return ancestry.merge(self._contents, old, new, current, sizes=sizes)

    def _is_in_the_way(self, path: str) -> bool:
        parts = path.split("/")
        folders = ["/".join(parts[:depth]) for depth in range(1, len(parts))]
        return any(self.view[folder] for folder in folders) or self.view.is_folder(path)

    def _clash(
        self, chain: Chain, path: str, base: str, mine: str, theirs: str, is_shared: bool = True
    ) -> None:
        entries, last = self.view.entries.get(path) if is_shared else None, chain[-1]
        sides = base, mine, theirs, self.view[path], last.new
        rival = entries[-1].author[0] if entries else ""
        name = identify(CLASH, chain[0].id, theirs)
        clash = Clash(name, path, *sides, last.branch, rival, [edit.id for edit in chain])
        detail = (
            f"it clashes with a change by {messages.person(rival)}, and both versions are kept; "
            f"see `truelore review show {name}`"
        )
        self.holds.append(Hold(chain, Objection(CLASH, detail), clash))


def _sent(chain: Chain, result: str) -> list[str]:
    return list(dict.fromkeys(edit.new for edit in chain if edit.new and edit.new != result))
