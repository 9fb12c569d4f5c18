"""Which names lie inside what was approved."""

import re
from collections.abc import Callable
from functools import lru_cache

from truelore.core.errors import TrueloreError
from truelore.refresh.origins.base import Place

_TOOL_FOLDERS = ("__pycache__", "node_modules", "site-packages")
# `~$` starts the lock file that a word processor keeps beside an open document.
_HIDDEN = re.compile(rf"(?:^|/)(?:\.|~\$|(?:{'|'.join(_TOOL_FOLDERS)})/)")
_LEADS_OUT = re.compile(r"(?:^|[/\\])(?:\.\.?|\.git)(?:[/\\]|$)|^[/\\]|^[A-Za-z]:[/\\]|^$|\0")


@lru_cache(maxsize=256)
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    if not patterns:
        return lambda _: False
    import pathspec

    try:
        return pathspec.GitIgnoreSpec.from_lines(patterns).match_file
    except (ValueError, re.error) as error:
        raise TrueloreError(f"{error}. Write the pattern as in .gitignore.") from None


def is_chosen(place: Place, path: str) -> bool:
    """Say whether the source's patterns let a path through."""
    if place.include and not _matcher(place.include)(path):
        return False
    return not (place.exclude and _matcher(place.exclude)(path))


def holds_path(place: Place, path: str) -> bool:
    if _LEADS_OUT.search(path) or not is_chosen(place, path):
        return False
    return not _is_hidden(place, path)


def may_hold_paths(place: Place, folder: str) -> bool:
    """Say whether a folder, named with its closing slash, is worth entering."""
    if _is_hidden(place, folder):
        return False
    has_exceptions = any(pattern.startswith("!") for pattern in place.exclude)
    return has_exceptions or not _matcher(place.exclude)(folder)


def _is_hidden(place: Place, path: str) -> bool:
    """A hidden part is let in by an `include` pattern that spells its name."""
    if not _HIDDEN.search(path):
        return False
    named = {part for pattern in place.include for part in pattern.split("/")} - {".git"}
    return bool(_HIDDEN.search("/".join(part for part in path.split("/") if part not in named)))
