"""The record of which passages were judged, as hashes of their text and their code."""

import os
from collections.abc import Iterable

from truelore.core.errors import DocumentError
from truelore.project import paths
from truelore.project.project import Project
from truelore.system import json_records
from truelore.system.lock import locked

FORMAT_VERSION = 1
_MAX_KEYS = 50_000  # Past it the oldest are dropped, and those passages are asked about again.


def _path(project: Project) -> str:
    return os.path.join(paths.clone_state(project), "audit.json")


def load(project: Project) -> list[str]:
    keys = (json_records.load(_path(project), FORMAT_VERSION) or {"judged": []}).get("judged")
    if not isinstance(keys, list) or not all(isinstance(key, str) for key in keys):
        raise DocumentError(_path(project), "it is damaged; remove it, and all is judged anew")
    return keys


def add(project: Project, keys: Iterable[str]) -> None:
    if new := list(keys):
        os.makedirs(paths.clone_state(project), mode=0o700, exist_ok=True)
        with locked(f"{_path(project)}.lock"):
            kept = list(dict.fromkeys([*load(project), *new]))[-_MAX_KEYS:]
            json_records.save(_path(project), {"version": FORMAT_VERSION, "judged": kept}, None)
