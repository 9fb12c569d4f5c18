"""Put back what a deleted or rewritten exchange branch had."""

from truelore.git.plumbing import is_regular
from truelore.sync.hold_back import ContentFilter
from truelore.sync.merge import ancestry, diff3
from truelore.sync.merge.ancestry import Lineage
from truelore.sync.remote import history
from truelore.sync.remote.merged_tree import MergedTree, PushStep
from truelore.sync.repo.branch_state import BranchState
from truelore.sync.settings import is_safe


def restore(branches: BranchState, tree: MergedTree, content_filter: ContentFilter) -> None:
    """The branch may have been deleted to remove a secret, so every file is filtered again."""
    past = branches.history
    if not (lost := list(past.lost())):
        return
    former = Lineage(branches.objects, (e for line in past.former for e in line.entries))
    present = Lineage(branches.objects, past.current.entries)
    for entries in lost:
        for path, touching in history.by_path(entries).items():
            changes = [entry.changes[path] for entry in touching if path in entry.changes]
            if not (path in branches.scope and is_safe(path)):
                continue
            last = touching[-1]
            if not (tree[path] or path in present.versions) and (gone := former.deleted(path)):
                # A clone that was offline when it was deleted must still learn of that.
                origin = last.author, last.note.branch, tree.depth(path), list[str]()
                tree.put(PushStep(path, "", "", [gone], *origin))
                continue
            if not changes:
                continue
            old, new, current = changes[0][0], changes[-1][1], tree[path]
            if not is_regular(new) or new in present.versions.get(path, [])[1:]:
                continue
            if current == old or (former.knows(path, current) and path not in present.versions):
                result = new
            elif (merged := former.replay(path, (old, current), new, deletes=True)) is not None:
                result = merged
            else:
                both = ancestry.merge(branches.objects, old, new, current, diff3.BOTH)
                result = current if both is None else both
            if result != current and not content_filter.objection(path, result, current):
                claims = [c for e in touching for c in e.note.claims]
                origin = last.author, last.note.branch, tree.depth(path), claims
                tree.put(PushStep(path, current, result, [] if new == result else [new], *origin))
