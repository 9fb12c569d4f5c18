"""The `[sync]` settings, and which paths they share."""

import os
import re
from typing import NamedTuple

from truelore.core.errors import TrueloreError
from truelore.git import sync_trailer
from truelore.project import config, tombstones
from truelore.project.presets import wiki
from truelore.review.inbox import DECISIONS

REMOTE = "origin"
TRUNK_NAMES = ("main", "master")
TOMBSTONES = f"{tombstones.FOLDER}/"
RECORDS = (f"{DECISIONS}/", TOMBSTONES)

_BRANCH = re.compile(r"(?!.*(?:\.\.|\.lock\b|\.$))\w[\w.-]*(?:/\w[\w.-]*)*", re.ASCII)
# Any spelling that some file system takes for `.git`, and the files that make git run programs.
_GIT_NAME = re.compile(r"(?:\.git(?:attributes|modules)?|git~\d+)[. ]*(?::.*)?", re.I | re.S)
_INVISIBLE = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
# Local settings, and the swap, lock and backup files of editors and merge tools.
_PRIVATE = re.compile(
    r"\.env(?:\.(?!example$|sample$|template$).+)?|\.DS_Store|(?i:Thumbs\.db|desktop\.ini)"
    r"|\..+\.sw[a-px]|.+\.swp|4913|.+~|#.+#|\.#.+|~\$.+|\.~lock\..+#|.+___jb_(?:tmp|old)___"
    r"|\.goutputstream-.+|.+\.(?i:bak|orig|rej|tmp|te?mp\.\d[\w.]*|save(?:\.\d+)?|kate-swp|crswap)"
)


class SyncSettings(NamedTuple):
    enabled: bool = True
    branch: str = sync_trailer.DEFAULT_BRANCH
    trunk: str = "auto"
    paths: tuple[str, ...] = wiki.SHARED
    learnings: tuple[str, ...] = (
        "docs/solutions/",
        "docs/knowledge-base.md",
        "docs/knowledge-base-archive.md",
        "CONCEPTS.md",
    )
    exclude: tuple[str, ...] = ()

    @property
    def places(self) -> list[str]:
        """The folders and files that are shared, without a final slash."""
        return list(dict.fromkeys(p.rstrip("/") for p in (*self.paths, *self.learnings, *RECORDS)))

    @property
    def exchange_ref(self) -> str:
        return f"refs/remotes/{REMOTE}/{self.branch}"


def load_settings(root: str) -> SyncSettings:
    settings = config.section(config.load(root), "sync", SyncSettings())
    if not _BRANCH.fullmatch(settings.branch) or settings.branch == "HEAD":
        raise _invalid(f'`{settings.branch}` is no branch name. Use one like "truelore/knowledge"')
    if settings.trunk not in ("auto", "open", "closed"):
        raise _invalid('`trunk` must be "auto", "open" or "closed"')
    for place in settings.places:
        if not is_safe(place) or place in (".truelore", config.CONFIG_PATH) or "*" in place:
            raise _invalid(f'cannot share `{place}`. Name a folder or file, as in "docs/wiki/"')
    return settings


def _invalid(cause: str) -> TrueloreError:
    return TrueloreError(f"{config.CONFIG_PATH}: in [sync], {cause}.")


def is_safe(path: str) -> bool:
    """Say whether a path stays in the work tree, and clear of git's own files."""
    if os.sep != "/" and re.search(r"[\\:]", path):
        return False
    if any(part in ("", ".", "..") for part in path.split("/")):
        return False
    return not any(map(_GIT_NAME.fullmatch, re.split(r"[/\\]", _INVISIBLE.sub("", path))))


class SharedPaths:
    """The set of paths that the settings share, for use with `in`."""

    def __init__(self, settings: SyncSettings) -> None:
        self.prefixes = tuple(f"{place}/" for place in settings.places)
        configured = (*settings.paths, *settings.learnings, *RECORDS)
        self._folders = {path[:-1] for path in configured if path.endswith("/")}
        self._never = tuple(f"{place.strip('/')}/" for place in wiki.NEVER_SHARED)
        self._patterns = settings.exclude

    def __contains__(self, path: str) -> bool:
        if not f"{path}/".startswith(self.prefixes) or f"{path}/".startswith(self._never):
            return False
        if path in self._folders:  # A file must not replace a shared folder.
            return False
        if self._patterns:
            from truelore.project.discovery import matcher

            if matcher(self._patterns)(path):
                return False
        return not _PRIVATE.fullmatch(path.rpartition("/")[2])
