"""Carry a retraction out, and say what still holds the text."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any

from truelore.core.errors import DocumentError
from truelore.models.embedding_cache import VectorCache
from truelore.project import paths, tombstones
from truelore.project.project import Project
from truelore.review import patches
from truelore.review.changeset import Changeset
from truelore.review.inbox import Inbox
from truelore.review.patches import Patch
from truelore.search import chunking
from truelore.services.retract import plan as planning
from truelore.services.retract import purge_state, targets
from truelore.services.retract.targets import Target

RetractionReport = dict[str, Any]


def retract(
    project: Project, typed: str, agrees: Callable[[RetractionReport], bool]
) -> RetractionReport:
    """`agrees` is shown the plan, before anything is changed."""
    if typed in tombstones.load(project).ids:
        return _finish(project, typed, agrees)
    inbox, workspace = Inbox(project), Changeset(project.root)
    inbox.finish_interrupted()
    target = targets.resolve(project, typed)
    plan = planning.plan(project, target, workspace)
    changes = list(workspace.changes())
    names = [name for name, _, _ in changes]
    outcome = _outcome(target.name, tombstones.record_of(plan.marks)[0]) | {
        "files": [{"path": n, "action": "edited" if new else "deleted"} for n, _, new in changes],
        "copies": plan.released,
        "waiting": plan.own,
        "common_sentences": plan.common,
        "origin": target.origin,
        "history": _history(project, [*names, *plan.own, *target.paths]),
    }
    if not agrees(outcome):
        return outcome
    tombstones.add(project, plan.marks)  # From here on it is served nowhere.
    problems = []
    with inbox.locked(False), inbox.locked(True):
        for change in changes:
            try:
                patches.write(project.root, Patch.between(*change))
            except DocumentError as error:
                problems.append(str(error))
    forget_vectors(target)
    done = purge_state.everywhere(project, plan.ids, any(map(paths.is_outside, names)))
    return outcome | done._asdict() | {"done": True, "problems": problems + done.problems}


def _outcome(name: str, tombstone: str) -> RetractionReport:
    lists: RetractionReport = {
        key: [] for key in ("files", "copies", "waiting", "history", "problems")
    }
    counts = {"versions": 0, "proposals": 0, "common_sentences": 0}
    return {"target": name, "tombstone": tombstone, "done": False, "origin": "", **counts, **lists}


def _finish(
    project: Project, tombstone: str, agrees: Callable[[RetractionReport], bool]
) -> RetractionReport:
    """Clear the stores for a teammate's tombstone, or after a run that was cut short."""
    outcome = _outcome(f"the text of tombstone {tombstone}", tombstone)
    if not agrees(outcome):
        return outcome
    return outcome | purge_state.everywhere(project, (), True)._asdict() | {"done": True}


def forget_vectors(target: Target) -> None:
    """A vector is no text, but much of the text can be guessed from it."""
    with closing(VectorCache()) as vectors:
        vectors.forget(p.gist for document in target.documents for p in chunking.split(document))


def _history(project: Project, names: Sequence[str]) -> list[dict[str, Any]]:
    inside = [n for n in dict.fromkeys(names) if os.path.exists(os.path.join(project.root, n))]
    inside = [name for name in inside if not paths.is_outside(name)]
    if not project.git or not inside:
        return []
    request = b"\n".join([b"--", *(os.fsencode(f":(literal){name}") for name in inside), b""])
    options = ("--all", "--reflog", "--stdin", "--no-renames", "--format=", "--name-only", "-z")
    listed = project.git.run("log", *options, stdin=request).replace("\0\n", "\0").split("\0")
    return [{"path": name, "commits": n} for name in inside if (n := listed.count(name))]
