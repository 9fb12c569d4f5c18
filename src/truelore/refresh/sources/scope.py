"""Match paths against a source's `include` and `exclude` patterns."""

import re
from collections.abc import Callable
from functools import lru_cache

from truelore.core.errors import TrueloreError
from truelore.refresh.sources.base import SourceSpec

# `~$` starts the lock file that a word processor keeps beside an open document.
_HIDDEN = re.compile(r"/(?:\.|~\$|(?:__pycache__|node_modules|site-packages)/)")
_ESCAPES_ROOT = re.compile(r"/(?:\.\.?|\.git|[A-Za-z]:|)/")


@lru_cache(maxsize=256)
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    import pathspec

    try:
        return pathspec.GitIgnoreSpec.from_lines(patterns).match_file
    except (ValueError, re.error) as error:
        raise TrueloreError(f"{error}. Write the pattern as in .gitignore.") from None


def check_patterns(spec: SourceSpec) -> None:
    """Raise TrueloreError if a pattern is malformed."""
    _matcher(spec.include + spec.exclude)


def is_excluded(spec: SourceSpec, path: str) -> bool:
    return bool(spec.exclude) and _matcher(spec.exclude)(path)


def is_selected(spec: SourceSpec, path: str) -> bool:
    return (not spec.include or _matcher(spec.include)(path)) and not is_excluded(spec, path)


def contains_file(spec: SourceSpec, path: str) -> bool:
    """Say whether a relative path is selected, not hidden, and stays inside the source."""
    if "\0" in path or _ESCAPES_ROOT.search(f"/{path}/".replace("\\", "/")):
        return False
    return is_selected(spec, path) and not _is_hidden(spec, path)


def may_contain_files(spec: SourceSpec, folder: str) -> bool:
    """Say whether a folder, named with its closing slash, is worth entering."""
    has_exceptions = any(pattern.startswith("!") for pattern in spec.exclude)
    return not _is_hidden(spec, folder) and (has_exceptions or not is_excluded(spec, folder))


def _is_hidden(spec: SourceSpec, path: str) -> bool:
    """A hidden file or folder counts as visible if an `include` pattern spells out its name."""
    if not _HIDDEN.search(f"/{path}"):
        return False
    named = {part for pattern in spec.include for part in pattern.split("/")} - {".git", ""}
    return bool(_HIDDEN.search("".join(f"/{p}" for p in path.split("/") if p not in named)))
