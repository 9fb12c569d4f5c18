"""The folders whose policies are in force."""

import os
from typing import NamedTuple

from truelore.project.presets import hq


class Folder(NamedTuple):
    scope: str  # "company", "repo", "personal" or "core"
    path: str


def repository_at(home: str, folder: str) -> str | None:
    parts = os.path.relpath(folder, home).split(os.sep)
    is_inside = len(parts) > 2 and "/".join(parts[:2]) in hq.REPOSITORY_FOLDERS
    return os.path.join(home, *parts[:3]) if is_inside else None


def folders(home: str, company: str | None, repository: str | None) -> list[Folder]:
    """Return the folders in force, the highest scope first."""
    found = [Folder("company", f"{home}/{hq.company_folder(company)}/policies")] if company else []
    found += [Folder("repo", f"{repository}/.claude/policies")] if repository else []
    return found + [
        Folder(name.partition("/")[0], f"{home}/{name}") for name in hq.GLOBAL_POLICY_FOLDERS
    ]
