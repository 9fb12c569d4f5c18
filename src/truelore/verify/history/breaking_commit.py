"""Follow a claim from a step at which it held to the change that ended it."""

from bisect import bisect_left, bisect_right

from truelore.core.findings import Claim, Commit
from truelore.verify.code.tree import Tree
from truelore.verify.filters.sentence_context import Wording
from truelore.verify.history.history import History
from truelore.verify.history.timeline import RAW_DIFF, raw_changes
from truelore.verify.kinds.base import Kind, Proof, Removal

_MAX_MERGED_COMMITS = 500


def find(
    history: History, kind: Kind, document: str, claim: Claim, moments: list[int]
) -> Removal | None:
    """Return the loss of a thing that was there at one of `moments`, if there was one."""
    for step in moments:
        if step < history.now and (proof := kind.prove(history.tree(step), document, claim)):
            return _trace(history, kind, document, claim, proof, step)
    # A document can come before the file that it announces.
    for place in kind.places(document, claim):
        later = [step for step in history.life(place)[0] if moments[-1] < step < history.now]
        if later and history.version(place, later[0]) and not Wording(claim).is_doubtful:
            return _trace(history, kind, document, claim, Proof(place, claim.kind, True), later[0])
    return None


def _trace(
    history: History, kind: Kind, document: str, claim: Claim, proof: Proof, start: int
) -> Removal | None:
    word, loss = kind.word(claim), None
    also_had_it = history.tree(start).files_with(word[0]) if word else []
    while True:
        step = _end_in_place(history, kind, document, claim, proof, start)
        if step is None:
            # A file that lives on under a longer path has still left the place that was named.
            return loss if proof.whole_file else None
        loss, others = (
            Removal(proof, step),
            history.part(step, [*history.changed(step), *also_had_it]),
        )
        moved = None if proof.kind == "anchor" else kind.prove(others, document, claim)
        if moved is None or moved.place == proof.place:
            return loss
        proof, start = moved, step


def _end_in_place(
    history: History, kind: Kind, document: str, claim: Claim, proof: Proof, start: int
) -> int | None:
    steps = history.steps_touching(proof.place)
    steps = steps[bisect_right(steps, start) :]
    if proof.whole_file:
        return steps[-1] if steps and not history.checkout.exists(proof.place) else None

    def is_gone(step: int) -> bool:
        return not kind.prove(history.part(step, [proof.place]), document, claim)

    index = bisect_left(steps, True, key=is_gone)
    return steps[index] if index < len(steps) else None


def culprit(
    history: History, kind: Kind, document: str, claim: Claim, loss: Removal
) -> Commit | None:
    """Return the commit behind a loss, looking inside a merge; None if it is not committed yet."""
    commit_id = history.commit_id(loss.step)
    if commit_id is None:
        return None
    commit, parents = history.describe(commit_id)
    if len(parents) < 2:
        return commit
    place, found = loss.proof.place, None
    for merged, changes in _merged_changes(history, commit_id, parents[0]):
        blobs = [blob for path, blob in changes if path == place or path.startswith(place + "/")]
        if not blobs:
            continue
        if loss.proof.whole_file:
            if not any(blobs):
                return history.describe(merged)[0]
        elif blobs[0] and kind.prove(
            Tree(history.checkout.contents, {place: blobs[0]}), document, claim
        ):
            break
        else:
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
