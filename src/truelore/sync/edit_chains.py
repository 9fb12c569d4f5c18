"""Group the queued edits: into chains that follow on from each other, and into renames."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from truelore.sync.merge import renames
from truelore.sync.remote.merged_tree import MergedTree
from truelore.sync.repo.objects import ObjectStore
from truelore.sync.state import CONTESTED, EXACT, FOREIGN, RESOLVED, QueuedEdit

Chain = list[QueuedEdit]  # Edits to one file, each made to the version that the one before left.


def of(queue: Sequence[QueuedEdit]) -> list[Chain]:
    chains: list[Chain] = []
    ends: dict[tuple[str, str], Chain] = {}
    for edit in queue:
        chain = ends.pop((edit.path, edit.old), None)
        if chain is None or edit.kind in (CONTESTED, RESOLVED) or chain[0].kind == CONTESTED:
            chains.append(chain := [])
        chain.append(edit)
        ends[edit.path, edit.new] = chain
    return chains


def squashed(chain: Chain, by_author: bool) -> Iterator[QueuedEdit]:
    """Squash consecutive edits, so that text that was written and then removed is never pushed."""
    for _, group in groupby(chain, lambda edit: (edit.kind, by_author and edit.author[:2])):
        edits = list(group)
        yield edits[-1]._replace(old=edits[0].old)


def moves(objects: ObjectStore, tree: MergedTree, chains: Sequence[Chain]) -> dict[str, Chain]:
    """Return the deletions that are half of a rename, by the other half's first id."""
    numbered = {f"{at:09}": chain for at, chain in enumerate(chains)}
    gone = {key: chain[-1].old for key, chain in numbered.items() if _is_deletion(tree, chain)}
    moved_too = {tree.new_name(numbered[key][0].path) for key in gone}
    latest, new = {chain[0].path: chain[-1].new for chain in chains}, dict[str, tuple[str, str]]()
    for key, chain in numbered.items() if gone else ():
        path = chain[0].path
        is_new = chain[0].kind in (EXACT, FOREIGN) and not chain[0].old and chain[-1].new
        if is_new and latest[path] and (path in moved_too or not tree[path]):
            new.setdefault(path, (key, chain[0].new))
    pairs = renames.pair(objects, gone, dict(new.values()))
    return {numbered[key][0].id: numbered[old] for key, old in pairs.items()}


def _is_deletion(tree: MergedTree, chain: Chain) -> bool:
    """Say whether a chain deletes a file that the team has, or once had."""
    first = chain[0]
    if chain[-1].new or first.kind == CONTESTED or not (first.old or first.kind == RESOLVED):
        return False
    past = (each.changes.get(first.path, ()) for each in (tree.lineage, tree.trunk))
    return bool(tree[tree.new_name(first.path)]) or any(not new for c in past for _, new in c)
