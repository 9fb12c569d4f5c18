"""The interface of a kind of source: recognise its address, list its documents, fetch each.

What a connector caches between runs is names, hashes and HTTP validators, and never text.
"""

import os
from abc import ABC, abstractmethod
from enum import Enum
from typing import Any, NamedTuple

from truelore.core.errors import TrueloreError
from truelore.system import cache
from truelore.system.dirs import cache_home

MAX_BYTES = 50 * 1024 * 1024
TOO_LARGE = f"it is larger than {MAX_BYTES >> 20} MB; split or exclude it"


class Address(NamedTuple):
    """What a user typed to name a source, split into its parts."""

    scheme: str  # In lower case: "file" for a path that exists, and "ssh" for `host:path` too.
    location: str  # Without the fragment. A path is absolute, and a web URL is normalised.
    fragment: str | None = None  # What follows `#`. None only for a plain path.

    @property
    def is_web(self) -> bool:
        return self.scheme in ("http", "https")


class SourceSpec(NamedTuple):
    """Where a source is read from, and which of its documents are approved."""

    kind: str
    location: str  # A URL or an absolute path.
    ref: str = ""  # A branch or tag.
    include: tuple[str, ...] = ()  # Patterns as in .gitignore. With none, all is included.
    exclude: tuple[str, ...] = ()


class Unavailable(TrueloreError):
    """A source or a document cannot be read now. That does not mean that it was deleted.

    `retry_after` is in seconds, and None if trying again in this run is pointless.
    """

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Fetched(NamedTuple):
    data: bytes
    content_type: str = ""  # With its charset, if the server states one.
    validator: str = ""  # Such as an ETag, for the next fetch of this document.


class FetchStatus(Enum):
    UNCHANGED = "unchanged"
    GONE = "gone"


class Connector(ABC):
    """Reads one source during one run. It never retries: `list` and `fetch` raise Unavailable."""

    # If not, a document past its maximum age is fetched even though its version is the same.
    has_reliable_versions = True

    def __init__(self, spec: SourceSpec, deadline: float = 0) -> None:
        """Nothing is opened yet. No request waits past `deadline`, a `time.monotonic` value."""
        self.spec, self.deadline = spec, deadline
        # Prefixes of names that `list` could not see. A name missing below one was not deleted.
        self.unlisted: tuple[str, ...] = ()

    @staticmethod
    @abstractmethod
    def recognize(address: Address) -> SourceSpec | None:
        """Return the source at this address if it is of this kind, without using the network."""

    @staticmethod
    def problem(spec: SourceSpec) -> str | None:
        """Return why a location or ref is invalid. It may come from a committed file."""
        return None

    @abstractmethod
    def contains(self, name: str) -> bool:
        """Say whether a document's name lies inside the approved scope."""

    @abstractmethod
    def list(self) -> dict[str, str]:
        """Return each document's name and version. "" means that only a fetch shows a change."""

    @abstractmethod
    def fetch(self, name: str, validator: str = "") -> Fetched | FetchStatus: ...

    def close(self) -> None:
        return None

    def cached_listing(self) -> Any:
        """Return what an earlier run gave to `cache_listing`, or None."""
        return cache.load(self._cache_path(), cache.code_version())

    def cache_listing(self, listing: object) -> None:
        """Cache names, hashes and validators. Never text, which a retraction would miss here."""
        cache.store(self._cache_path(), cache.code_version(), listing)

    def _cache_path(self) -> str:
        return os.path.join(cache_home(), "listings", cache.digest(repr(self.spec).encode()))
