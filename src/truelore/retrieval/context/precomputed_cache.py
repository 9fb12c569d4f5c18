"""What `lookahead` has worked out for hooks. Reading it needs neither the index nor git."""

from collections.abc import Collection
from typing import Any

from truelore.project.project import Project

_PREPARED = "prepared"
_NAMING, _RESTING, _WHOLE = "naming ", "resting on ", "all were judged"


def _tag(project: Project) -> str:
    return ascii(project.config.exclude)


def prepared(project: Project) -> str | None:
    """Return the key of the glance for which all was last worked out."""
    state: str | None = project.memo.get(_PREPARED, _tag(project))
    return state


def naming(project: Project, path: str) -> list[Any]:
    """Return what named a file then, the most pointed first: each a list of packed offers."""
    return project.memo.get(_NAMING + path, _tag(project)) or []


def resting_on(project: Project, paths: Collection[str]) -> set[str] | None:
    """Return the documents that a change to these files may break, or None if that is unknown."""
    if not project.memo.get(_WHOLE, _tag(project)):
        return None
    folders = {path[:n] for path in paths for n, character in enumerate(path) if character == "/"}
    return {name for place in folders.union(paths) for name in _resting(project, place)}


def _resting(project: Project, path: str) -> set[str]:
    return project.memo.get(_RESTING + path, _tag(project)) or set()


def save(
    project: Project,
    state: str,
    passages: dict[str, list[Any]],
    resting: dict[str, set[str]],
    is_whole: bool,
) -> None:
    for path, packed in passages.items():
        project.memo.put(_NAMING + path, packed, _tag(project))
    for path, documents in resting.items():
        # One that has just broken rests on nothing any more, and may still have to be told of.
        if not documents <= (known := _resting(project, path)):
            project.memo.put(_RESTING + path, documents | known, _tag(project))
    project.memo.put(_WHOLE, is_whole, _tag(project))
    project.memo.put(_PREPARED, state, _tag(project))
    project.memo.save()
