"""Carry out a retraction, and report what still holds the text."""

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
from truelore.services.retract import purge_state, targets
from truelore.services.retract.plan import plan_retraction
from truelore.services.retract.targets import Target

RetractionReport = dict[str, Any]


def retract(
    project: Project, argument: str, confirm: Callable[[RetractionReport], bool]
) -> RetractionReport:
    """`confirm` gets the plan before anything is changed, and cancels it by returning False."""
    if argument in tombstones.load(project).ids:  # A teammate's, or that of an interrupted run.
        report = _empty_report(f"the text of tombstone {argument}", argument)
        if confirm(report):
            report |= purge_state.everywhere(project, (), True)._asdict() | {"done": True}
        return report
    inbox, changeset = Inbox(project), Changeset(project.root)
    inbox.finish_interrupted()
    target = targets.resolve(project, argument)
    plan = plan_retraction(project, target, changeset)
    changes = list(changeset.changes())
    names = [name for name, _, _ in changes]
    report = _empty_report(target.name, tombstones.record_of(plan.fingerprints)[0]) | {
        "files": [{"path": n, "action": "edited" if new else "deleted"} for n, _, new in changes],
        "copies": plan.released,
        "waiting": plan.own,
        "common_sentences": plan.common,
        "origin": target.origin,
        "history": _history(project, [*names, *plan.own, *target.paths]),
    }
    if not confirm(report):
        return report
    tombstones.add(project, plan.fingerprints)  # From here on it is served nowhere.
    problems = []
    with inbox.locked(False), inbox.locked(True):
        for change in changes:
            try:
                patches.write(project.root, Patch.between(*change))
            except DocumentError as error:
                problems.append(str(error))
    _forget_vectors(target)
    done = purge_state.everywhere(project, plan.ids, any(map(paths.is_outside, names)))
    return report | done._asdict() | {"done": True, "problems": problems + done.problems}


def _empty_report(name: str, tombstone: str) -> RetractionReport:
    lists: RetractionReport = {
        key: [] for key in ("files", "copies", "waiting", "history", "problems")
    }
    counts = {"versions": 0, "proposals": 0, "common_sentences": 0}
    return {"target": name, "tombstone": tombstone, "done": False, "origin": "", **counts, **lists}


def _forget_vectors(target: Target) -> None:
    """Delete the embeddings, since much of a text can be recovered from its vector."""
    with closing(VectorCache()) as vectors:
        vectors.forget(
            p.embedding_text for document in target.documents for p in chunking.split(document)
        )


def _history(project: Project, names: Sequence[str]) -> list[dict[str, Any]]:
    inside = [n for n in dict.fromkeys(names) if os.path.exists(os.path.join(project.root, n))]
    inside = [name for name in inside if not paths.is_outside(name)]
    if not project.git or not inside:
        return []
    request = b"\n".join([b"--", *(os.fsencode(f":(literal){name}") for name in inside), b""])
    options = ("--all", "--reflog", "--stdin", "--no-renames", "--format=", "--name-only", "-z")
    listed = project.git.run("log", *options, stdin=request).replace("\0\n", "\0").split("\0")
    return [{"path": name, "commits": n} for name in inside if (n := listed.count(name))]
