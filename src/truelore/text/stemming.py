"""Reduce an English word to its stem, so that "deploys" and "deployed" compare equal."""

from _thread import allocate_lock
from functools import lru_cache

import snowballstemmer

_STEMMER = snowballstemmer.stemmer("english")
_LOCK = allocate_lock()  # A stemmer holds state. `threading` would cost a hook a millisecond.


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    """Return the Snowball stem of a word in lower case."""
    with _LOCK:
        return str(_STEMMER.stemWord(word))
