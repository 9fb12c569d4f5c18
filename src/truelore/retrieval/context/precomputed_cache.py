"""What `precompute` has worked out for hooks. Reading it needs neither the index nor git."""

from collections.abc import Collection
from typing import Any

from truelore.project.project import Project


def _get(project: Project, key: str) -> Any:
    return project.memo.get(key, ascii(project.config.exclude))


def _put(project: Project, key: str, value: object) -> None:
    project.memo.put(key, value, ascii(project.config.exclude))


def snapshot_key(project: Project) -> str:
    """Return the key of the work tree snapshot that the cache was last filled for, or ""."""
    return _get(project, "precomputed for") or ""


def mentions(project: Project, path: str) -> list[Any]:
    """Return the excerpt rows of each document that names a file, the most specific first."""
    return _get(project, f"mentions {path}") or []


def dependents(project: Project, paths: Collection[str]) -> set[str] | None:
    """Return the documents that a change to these files may break, or None if that is unknown."""
    if not _get(project, "all were judged"):
        return None
    folders = {path[:n] for path in paths for n, character in enumerate(path) if character == "/"}
    found = (_get(project, f"dependents {path}") or () for path in folders.union(paths))
    return set().union(*found)


def save(
    project: Project,
    key: str,
    mentions: dict[str, list[Any]],
    dependents: dict[str, set[str]],
    is_complete: bool,
) -> None:
    for path, rows in mentions.items():
        _put(project, f"mentions {path}", rows)
    for path, documents in dependents.items():
        # A document that has just broken depends on nothing now, but may still need reporting.
        if not documents <= (known := _get(project, f"dependents {path}") or set()):
            _put(project, f"dependents {path}", documents | known)
    _put(project, "all were judged", is_complete)
    _put(project, "precomputed for", key)
    project.memo.save()
