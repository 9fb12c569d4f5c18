"""What `lookahead` has worked out for hooks. Reading it needs neither the index nor git."""

from typing import Any

from truelore.core.project import Project

_PREPARED = "prepared"
_NAMING = "naming "


def _tag(project: Project) -> str:
    return ascii(project.config.exclude)


def prepared(project: Project) -> str | None:
    """Return the key of the glance for which all was last worked out."""
    state: str | None = project.memo.get(_PREPARED, _tag(project))
    return state


def naming(project: Project, path: str) -> list[Any]:
    """Return what named a file then, the most pointed first: each a list of packed offers."""
    return project.memo.get(_NAMING + path, _tag(project)) or []


def save(project: Project, state: str, passages: dict[str, list[Any]]) -> None:
    for path, packed in passages.items():
        project.memo.put(_NAMING + path, packed, _tag(project))
    project.memo.put(_PREPARED, state, _tag(project))
    project.memo.save()
