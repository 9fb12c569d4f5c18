"""What spares the next run a download: names, ids and validators, and never any text."""

import os
import sqlite3
from contextlib import closing, suppress
from typing import Any

from truelore.refresh.sources.base import Place
from truelore.system.dirs import cache_home
from truelore.system.sqlite_cache import Memo, discard


def _path() -> str:
    return os.path.join(cache_home(), "origins.db")


def recall(place: Place) -> Any:
    """Return what was last remembered about a place, or None."""
    try:
        with closing(Memo(_path())) as memo:
            return memo.get(repr(place))
    except sqlite3.DatabaseError:
        discard(_path())
        return None


def remember(place: Place, value: object) -> None:
    with suppress(sqlite3.DatabaseError), closing(Memo(_path())) as memo:
        memo.put(repr(place), value)
