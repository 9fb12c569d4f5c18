"""Find the project's documents, leaving out excluded, vendored and generated ones."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from truelore.core.errors import TrueloreError
from truelore.documents.parsers import DOCUMENT_SUFFIXES
from truelore.project.config import CONFIG_PATH
from truelore.project.project import Project

if TYPE_CHECKING:
    from truelore.git.file_listing import Listing

# What `init` installs is truelore's own text, and none of the team's knowledge.
_OWN_SKILLS = tuple(
    f"/skills/truelore-{name}/SKILL.md" for name in ("audit", "compound", "distill", "pulse")
)
_VENDORED = frozenset({"node_modules", "vendor", "third_party", "third-party", "site-packages"})


def is_vendored(path: str) -> bool:
    return _vendored_folder(path.rpartition("/")[0])


@cache
def _vendored_folder(folder: str) -> bool:
    parts = folder.split("/")
    # `docs/vendor/` is about vendors; it is not their code.
    return not _VENDORED.isdisjoint(parts) and parts[0] not in ("doc", "docs")


def documents(project: Project, files: "Listing | None" = None) -> list[str]:
    """Return the project's documents. A symlink is left out: its target is listed, or outside."""
    files, excluded = files or project.files, matcher(project.config.exclude)
    paths = [path for path in files.versions if path.lower().endswith(DOCUMENT_SUFFIXES)]
    paths = [path for path in paths if not path.endswith(_OWN_SKILLS)]
    return [p for p in paths if not (p in files.symlinks or is_vendored(p) or excluded(p))]


@cache
def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Return a test for paths, from patterns written as in `.gitignore`."""
    if not patterns:
        return frozenset().__contains__
    import pathspec

    try:
        return pathspec.GitIgnoreSpec.from_lines(patterns).match_file
    except ValueError as error:
        raise TrueloreError(f"{CONFIG_PATH}: {error}. Write it as in .gitignore.") from None


def within(path: str, scopes: Sequence[str]) -> bool:
    """Say whether `path` is one of `scopes` or lies under one. The root is ""."""
    return any(not scope or path == scope or path.startswith(scope + "/") for scope in scopes)
