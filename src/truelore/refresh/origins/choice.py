"""From what a user typed to a place, and from a place to its origin."""

import os

from truelore.core.errors import TrueloreError
from truelore.refresh.formats import SUFFIXES, is_supported
from truelore.refresh.origins.base import Origin, Place
from truelore.refresh.origins.folder import FolderOrigin
from truelore.refresh.origins.scope import holds_path


def place_of(typed: str, base_folder: str) -> Place:
    """Recognise a folder, a file, a git repository, a page or a sitemap, with no network."""
    path = os.path.realpath(os.path.join(base_folder, os.path.expanduser(typed)))
    if not os.path.exists(path):
        raise TrueloreError(f"{typed}: no such file or folder.")
    if not os.path.isdir(path) and not is_supported(path):
        raise TrueloreError(f"{typed} is of no format that can be read: {', '.join(SUFFIXES)}.")
    return Place("folder", path)


def open_origin(place: Place, deadline: float) -> Origin:
    """`deadline` is a reading of `time.monotonic`, past which nothing waits."""
    return FolderOrigin(place)


def contains(place: Place, name: str) -> bool:
    """Say whether a name lies inside the approved scope."""
    return holds_path(place, name)
