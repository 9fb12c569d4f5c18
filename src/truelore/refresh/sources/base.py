"""What every kind of source offers: a listing, and each document's bytes."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple, Protocol

from truelore.core.errors import TrueloreError

KINDS = ("folder", "git", "page", "sitemap")
MAX_BYTES = 50 * 1024 * 1024
TOO_LARGE = f"it is larger than {MAX_BYTES >> 20} MB; split or exclude it"


class Place(NamedTuple):
    """What was approved. A folder's location is a full path, and may be that of one file."""

    kind: str
    location: str
    ref: str = ""  # A branch or tag.
    include: tuple[str, ...] = ()  # Patterns as in .gitignore. With none, all is included.
    exclude: tuple[str, ...] = ()


class Unavailable(TrueloreError):
    """A source or a document cannot be read now, which is no sign that it was deleted.

    `retry_after` is in seconds, and None if trying again in this run is pointless.
    """

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Fetched(NamedTuple):
    data: bytes
    media: str = ""  # The content type with its charset, if the origin states one.
    validator: str = ""  # For the next fetch of this name.


class Answer(Enum):
    UNCHANGED = "unchanged"
    GONE = "gone"


class Origin(Protocol):
    """One source during one run. Nothing here retries: any call may raise Unavailable."""

    @property
    def unlisted(self) -> Sequence[str]:
        """Prefixes of names that `list` could not see. Absence below one is no deletion."""

    def list(self) -> dict[str, str]:
        """Return each name's version: a cheap mark of change, or "" if only a fetch can tell."""

    def fetch(self, name: str, validator: str = "") -> Fetched | Answer: ...

    def close(self) -> None: ...
