"""Which names lie inside what was approved."""

import re
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import unquote

from truelore.core.errors import TrueloreError
from truelore.refresh.sources import urls
from truelore.refresh.sources.base import Place

_TOOL_FOLDERS = ("__pycache__", "node_modules", "site-packages")
# `~$` starts the lock file that a word processor keeps beside an open document.
_HIDDEN = re.compile(rf"/(?:\.|~\$|(?:{'|'.join(_TOOL_FOLDERS)})/)")
_LEADS_OUT = re.compile(r"/(?:\.\.?|\.git|[A-Za-z]:|)/")


@lru_cache(maxsize=256)
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    import pathspec

    try:
        return pathspec.GitIgnoreSpec.from_lines(patterns).match_file
    except (ValueError, re.error) as error:
        raise TrueloreError(f"{error}. Write the pattern as in .gitignore.") from None


def _is_excluded(place: Place, path: str) -> bool:
    return bool(place.exclude) and _matcher(place.exclude)(path)


def _is_chosen(place: Place, path: str) -> bool:
    return (not place.include or _matcher(place.include)(path)) and not _is_excluded(place, path)


def holds_path(place: Place, path: str) -> bool:
    if "\0" in path or _LEADS_OUT.search(f"/{path}/".replace("\\", "/")):
        return False
    return _is_chosen(place, path) and not _is_hidden(place, path)


def may_hold_paths(place: Place, folder: str) -> bool:
    """Say whether a folder, named with its closing slash, is worth entering."""
    has_exceptions = any(pattern.startswith("!") for pattern in place.exclude)
    return not _is_hidden(place, folder) and (has_exceptions or not _is_excluded(place, folder))


def _is_hidden(place: Place, path: str) -> bool:
    """A hidden part is let in by an `include` pattern that spells its name."""
    if not _HIDDEN.search(f"/{path}"):
        return False
    named = {part for pattern in place.include for part in pattern.split("/")} - {".git", ""}
    return bool(_HIDDEN.search("".join(f"/{p}" for p in path.split("/") if p not in named)))


def is_one_page(place: Place) -> bool:
    return place.kind == "page" and urls.folder_of(place.location) != place.location


def holds_url(place: Place, url: str) -> bool:
    """Say whether a normal address may be a document of this source."""
    if is_one_page(place):
        return url == place.location
    path = _below(place, url)
    return path is not None and _is_chosen(place, path)


def may_visit(place: Place, url: str) -> bool:
    """Say whether a normal address may be read on the way to documents."""
    if is_one_page(place):
        page, path = urls.without_query(place.location), urls.without_query(url)
        return path in (page, f"{page}.html") or path.startswith(f"{page}/")
    below = _below(place, url)
    return below is not None and (url == place.location or not _is_excluded(place, below))


def _below(place: Place, url: str) -> str | None:
    folder = urls.folder_of(place.location)
    if not url.startswith(folder):
        return None
    # Servers read a doubled slash as one, so it must not slip past a pattern.
    return re.sub("/+", "/", unquote(urls.without_query(url)[len(folder) :])).lstrip("/")
