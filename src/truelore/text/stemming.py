"""Reduce an English word to its stem, so that "deploys" and "deployed" compare equal."""

from functools import lru_cache

import snowballstemmer


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    """Return the Snowball stem of a word in lower case."""
    # A stemmer holds state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))
