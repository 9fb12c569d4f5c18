"""Find the commit that broke a claim, starting from a step at which it held."""

from bisect import bisect_left, bisect_right

from truelore.core.findings import Claim, Commit
from truelore.verify.code.tree import Tree
from truelore.verify.evidence import Proof, Removal
from truelore.verify.history.history import History
from truelore.verify.history.timeline import RAW_DIFF, raw_changes
from truelore.verify.kinds.base import Kind

_MAX_MERGED_COMMITS = 500


def find(
    history: History, kind: Kind, document: str, claim: Claim, edits: list[int]
) -> Removal | None:
    """Return the removal of a thing that was there at one of the steps `edits`, if any."""
    for step in edits:
        tree = history.tree(step)
        if step < history.now and (proof := kind.prove(history.checkout, tree, document, claim)):
            return _trace(history, kind, document, claim, proof, step)
    # A document can come before the file that it announces.
    for place in kind.places(document, claim):
        later = [step for step in history.file_log(place)[0] if edits[-1] < step < history.now]
        if later and history.version(place, later[0]) and not kind.context(claim).is_doubtful:
            return _trace(history, kind, document, claim, Proof(place, claim.kind, True), later[0])
    return None


def _trace(
    history: History, kind: Kind, document: str, claim: Claim, proof: Proof, start: int
) -> Removal | None:
    """Follow the thing from file to file, until it is in none."""
    word, removal = kind.search_word(claim), None
    also_had_it = history.tree(start).files_with(word[0]) if word else []
    while True:
        step = _step_of_removal(history, kind, document, claim, proof, start)
        if step is None:
            # A file that still exists under a longer path has still left the place that was named.
            return removal if proof.whole_file else None
        removal = Removal(proof, step)
        others = history.part(step, [*history.changed(step), *also_had_it])
        moved = kind.prove(history.checkout, others, document, claim) if proof.can_move else None
        if moved is None or moved.place == proof.place:
            return removal
        proof, start = moved, step


def _step_of_removal(
    history: History, kind: Kind, document: str, claim: Claim, proof: Proof, start: int
) -> int | None:
    steps = history.steps_touching(proof.place)
    steps = steps[bisect_right(steps, start) :]
    if proof.whole_file:
        return steps[-1] if steps and not history.checkout.exists(proof.place) else None

    def is_gone(step: int) -> bool:
        return not kind.prove(history.checkout, history.part(step, [proof.place]), document, claim)

    index = bisect_left(steps, True, key=is_gone)
    return steps[index] if index < len(steps) else None


def removing_commit(
    history: History, kind: Kind, document: str, claim: Claim, removal: Removal
) -> Commit | None:
    """Return the commit behind a removal, looking inside a merge; None if it is uncommitted."""
    commit_id = history.commit_id(removal.step)
    if commit_id is None:
        return None
    commit, parents = history.describe(commit_id)
    if len(parents) < 2:
        return commit
    place, found = removal.proof.place, None
    for merged, changes in _merged_changes(history, commit_id, parents[0]):
        blobs = [blob for path, blob in changes if path == place or path.startswith(place + "/")]
        if not blobs:
            continue
        if removal.proof.whole_file:
            if not any(blobs):
                return history.describe(merged)[0]
            continue
        tree = Tree(history.checkout.contents, {place: blobs[0]})
        if blobs[0] and kind.prove(history.checkout, tree, document, claim):
            break
        found = merged
    return history.describe(found)[0] if found else commit


def _merged_changes(
    history: History, merge: str, parent: str
) -> list[tuple[str, list[tuple[str, str]]]]:
    """Return the commits that a merge brought in, newest first, with their changes."""
    memo, git = history.checkout.project.memo, history.git
    changes: list[tuple[str, list[tuple[str, str]]]] | None = memo.get(f"merge {merge}")
    if changes is None:
        limits = ("--no-merges", "--topo-order", f"-{_MAX_MERGED_COMMITS}")
        commits = git.run("rev-list", *limits, merge, f"^{parent}", "--")
        changes = list(raw_changes(git.run(*RAW_DIFF, stdin=commits.encode())))
        memo.put(f"merge {merge}", changes)
    return changes
