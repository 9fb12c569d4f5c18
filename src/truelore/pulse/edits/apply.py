"""Carry out a pulse's edits, and take them back. An edited file keeps its modification time."""

import os
import re
import time
from contextlib import suppress
from typing import Any

from truelore.core.errors import DocumentError, TrueloreError
from truelore.git.file_listing import Listing
from truelore.pulse import state
from truelore.pulse.edits import index_files
from truelore.pulse.target import PulseTarget
from truelore.review import patches
from truelore.review.changeset import Changeset
from truelore.review.patches import Patch

_RUNS_KEPT = 10


def _write(root: str, patch: Patch) -> None:
    if os.path.realpath(path := os.path.join(root, patch.name)) != os.path.normpath(path):
        raise DocumentError(patch.name, "it is behind a symlink, and was left alone")
    patches.write(root, patch, keep_time=not patch.name.endswith(index_files.NAME))


def apply(garden: PulseTarget, workspace: Changeset) -> tuple[list[str], list[DocumentError]]:
    """Return the files that were changed, and why any others were not."""
    planned = [Patch.between(*change) for change in workspace.changes()]
    if not planned:
        return [], []
    # Written down first, so that a run that is killed can be undone too.
    runs = state.load(garden, "undo").get("runs", [])[1 - _RUNS_KEPT :]
    state.save(garden, "undo", {"runs": [*runs, [patch._asdict() for patch in planned]]})
    changed, refused = [], []
    for patch in planned:
        try:
            _write(workspace.root, patch)
            changed.append(patch.name)
        except DocumentError as error:
            refused.append(error)
    return changed, refused


def undo(garden: PulseTarget) -> tuple[list[str], list[DocumentError]]:
    """Take back the last run that changed anything. A later edit by a person stays."""
    runs: list[Any] = state.load(garden, "undo").get("runs", [])
    if not runs:
        raise TrueloreError(f"no pulse of {garden.slug} has changes to undo.")
    workspace, restored, refused = Changeset(garden.project.root), [], []
    unwritten = []  # A folder may be read-only today, and writable at the next try.
    for fields in runs.pop():
        data = None
        try:
            patch = Patch(**fields).reversed()
        except TypeError:
            raise TrueloreError(
                "the record of the last pulse is damaged. Nothing was changed."
            ) from None
        try:
            data = workspace.read(patch.name)
            if (old := patch.applied_to(data)) != data:
                _write(workspace.root, Patch.between(patch.name, data, old))
                restored.append(patch.name)
        except DocumentError as error:
            refused.append(error)
            unwritten += [fields] * (data is not None and patch.fits(data))
    state.save(garden, "undo", {"runs": runs + [unwritten] * bool(unwritten)})
    return restored, refused


def sweep(root: str, files: Listing) -> None:
    """Remove the temporary files of a run that was killed."""
    for path in files.versions:
        if path.endswith(".tmp") and re.search(r"(?:^|/)\.truelore-[0-9a-f]{12}\.tmp$", path):
            with suppress(OSError):
                if time.time() - os.stat(os.path.join(root, path)).st_ctime > 0.1:
                    os.unlink(os.path.join(root, path))
