"""Find the commit that broke a claim, starting from a step at which it held."""

from bisect import bisect_left, bisect_right

from truelore.core.findings import Claim, Commit
from truelore.verify.code import declared_dependencies
from truelore.verify.code.filetypes import folder_of
from truelore.verify.code.tree import Tree
from truelore.verify.evidence import Proof, Removal
from truelore.verify.history.history import History
from truelore.verify.history.timeline import RAW_DIFF, raw_changes
from truelore.verify.kinds.base import Kind

_MAX_MERGED_COMMITS = 500


def find(
    history: History, kind: Kind, document: str, claim: Claim, edits: list[int], place: str = ""
) -> Removal | None:
    """Return the removal of a thing that was there at one of the steps `edits`, if any.

    `place` is the file that should have the thing today.
    """
    for step in [*edits, *(_steps_since(history, place, edits[0]) if kind.is_bound else ())]:
        tree = history.tree(step)
        if step < history.now and (proof := kind.prove(history.checkout, tree, document, claim)):
            return _trace(history, kind, document, claim, proof, step)
    # A document can come before the file that it announces.
    for path in kind.places(document, claim):
        later = [step for step in history.file_log(path)[0] if edits[-1] < step < history.now]
        if later and history.version(path, later[0]) and not kind.context(claim).is_doubtful:
            return _trace(history, kind, document, claim, Proof(path, claim.kind, True), later[0])
    return None


def _steps_since(history: History, place: str, edit: int) -> list[int]:
    """Return a few of the file's versions since the edit, closer together towards the present.

    When the line was written, the thing may have been in another file, or not yet merged.
    """
    steps = [step for step in history.file_log(place)[0][:-1] if step > edit][::-1]
    return [steps[index] for index in (0, 1, 3, 7, 15, 31, 63) if index < len(steps)]


def _trace(
    history: History, kind: Kind, document: str, claim: Claim, proof: Proof, start: int
) -> Removal | None:
    """Follow the thing from file to file, until it is in none."""
    words, removal = kind.search_words(history.checkout, claim), None
    also_had_it = [path for word, _ in words for path in history.tree(start).files_with(word)]
    while True:
        step = _step_of_removal(history, kind, document, claim, proof, start)
        if step is None:
            # A file that still exists under a longer path has still left the place that was named.
            return removal if proof.whole_file else None
        removal = Removal(proof, step)
        if proof.kind == "dependency":  # One manifest often takes over before the other is deleted.
            manifests = declared_dependencies.by_folder(history.checkout)
            also_had_it += manifests.get(folder_of(proof.place), ())
        others = history.part(step, [*history.changed(step), *also_had_it, *proof.support])
        moved = kind.prove(history.checkout, others, document, claim) if proof.can_move else None
        if moved is None and proof.support and step < history.now:
            moved = kind.prove(history.checkout, history.tree(step), document, claim)
        if moved is None or moved == proof:
            return removal
        proof, start = moved, step


def _step_of_removal(
    history: History, kind: Kind, document: str, claim: Claim, proof: Proof, start: int
) -> int | None:
    files = proof.place, *proof.support
    steps = sorted({step for path in files for step in history.steps_touching(path)})
    steps = steps[bisect_right(steps, start) :]
    if proof.whole_file:
        return steps[-1] if steps and not history.checkout.exists(proof.place) else None

    def is_gone(step: int) -> bool:
        return not kind.prove(history.checkout, history.part(step, files), document, claim)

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
        others = history.part(removal.step - 1, removal.proof.support).versions
        tree = Tree(history.checkout.contents, {**others, place: blobs[0]})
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
