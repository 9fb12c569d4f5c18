"""What refreshing and reading need from a store of releases.

A corpus holds versions of documents, which never change but to lose retracted text. A release is
a set of versions, and one pointer names the live one. So a release costs only what changed in it.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol

from truelore.core.errors import TrueloreError
from truelore.project.tombstones import Tombstones
from truelore.search.store import Embeddable, Entry, Passage, Readable, View


class CorpusError(TrueloreError):
    """The releases cannot be reached or read."""


class Version(NamedTuple):
    """One document as it was fetched once. It holds none of the text."""

    number: int
    source: str
    name: str
    path: str  # As it is shown.
    access: str
    place: str  # `Source.place` when it was fetched.
    checksum: str  # The SHA-256 of the fetched bytes.
    parser: str
    fetched: float
    checked: float  # When the source was last seen to hold it; see `Item.confirmed`.
    digest: str  # Of the stored text.
    signature: bytes  # For finding near duplicates.
    tombstones: str  # The fingerprint of those whose text it lacks.


class Content(NamedTuple):
    version: Version
    text: str
    entry: Entry
    passages: Sequence[Passage]
    vectors: Sequence[bytes] = ()


class Item(NamedTuple):
    """What is known of one name in a source. Saving it is what lets a build resume."""

    source: str
    name: str
    mark: str = ""  # From the listing. Empty means that only a fetch can tell of a change.
    validator: str = ""
    checksum: str = ""
    rules: str = ""  # A hash of all else that its outcome depends on.
    checked: float = 0.0
    document: int | None = None  # Its last good version.
    trouble: str = ""  # "unavailable", "corrupt", "secret", "personal" or "retracted".
    reason: str = ""

    def confirmed(self, listed: float) -> float:
        """Return when its last good version was last seen. A listing vouches for a mark."""
        return max(self.checked, listed) if self.mark and not self.trouble else self.checked


class SourceStatus(NamedTuple):
    """What is known of a source as a whole."""

    access: str = ""  # The class that its documents are served under.
    listed: float = 0.0  # When it was last listed in full.
    problem: str = ""  # Why the last attempt failed.


class Release(NamedTuple):
    number: int
    previous: int | None  # What was live before it.
    promoted: float  # Zero for a candidate.
    documents: int
    details: Mapping[str, Any]


class Age(NamedTuple):
    fetched: float
    checked: float
    trouble: str  # Why it could not be confirmed since.


def age_from(row: Sequence[Any]) -> Age:
    """Read a version's row, joined with those of its item and its source, if it has them."""
    fetched, checked, seen, mark, trouble, reason, listed, problem = row
    if seen is None:
        return Age(fetched, checked, "the source has changed since")
    item = Item("", "", mark, checked=seen, trouble=trouble)
    return Age(fetched, item.confirmed(listed or 0), reason or problem or "")


def changes_between(old: set[str], new: set[str]) -> dict[str, list[str]]:
    """Each has the paths of the versions that the other release lacks."""
    return {"added": sorted(new - old), "changed": sorted(new & old), "removed": sorted(old - new)}


class Listing(NamedTuple):
    """One repository's word that a source belongs in a shared corpus."""

    source: str
    repository: str
    reading: str  # A hash of all that decides which documents it has, and who may see them.
    authority: str


class Job(NamedTuple):
    """A name to be fetched, with the mark under which it was listed."""

    source: str
    name: str
    mark: str


class Reader(Readable, Protocol):
    def pinned(self, release: int | None = None) -> AbstractContextManager[int | None]:
        """Show one whole release, by default the live one, whatever is switched meanwhile."""

    def find(self, path: str, view: View) -> tuple[int, Entry] | None:
        """Return a document of the pinned release, and its number."""

    def text(self, document: int) -> str: ...

    def live(self) -> int | None: ...

    def last_run(self) -> float:
        """Return the time of the latest receipt, or 0."""

    def coverage(self) -> tuple[int, int]: ...

    def age(self, document: int) -> Age | None: ...

    def close(self) -> None: ...


class Corpus(Reader, Embeddable, Protocol):
    def lock(self, deadline: float) -> AbstractContextManager[bool]:
        """Wait until no other worker lists sources or builds a release. Yield False if late."""

    def claim_jobs(self, jobs: Sequence[Job], size: int, deadline: float) -> Iterator[list[Job]]:
        """Yield this worker's share of the jobs, and end once all are saved, by anyone.

        It is called within a turn, which it may give up meanwhile, and holds again at its end.
        """

    def unlocked(self, deadline: float) -> AbstractContextManager[None]:
        """Give up the turn for work that others can share. Only the deadline keeps it lost."""

    def sync_tombstones(self, tombstones: Tombstones) -> None:
        """Hand these to all other readers and workers, and have this clone keep theirs."""

    def listings(self) -> list[Listing]: ...

    def set_listings(self, listings: Iterable[Listing]) -> None:
        """Replace them all, within a turn."""

    def standings(self) -> dict[str, SourceStatus]: ...

    def set_standing(self, source: str, standing: SourceStatus) -> None:
        """A new access class applies to the source's documents in every release."""

    def items(self, source: str, names: Collection[str] | None = None) -> dict[str, Item]: ...

    def save(
        self, results: Iterable[tuple[Item, Content | None]], gone: Iterable[Item] = ()
    ) -> None:
        """Store items, with their new versions, and forget those that are gone: all or none."""

    def versions(self) -> dict[int, Version]: ...

    def content(self, document: int) -> Content | None: ...

    def rewrite(self, contents: Iterable[Content], removed: Iterable[int]) -> None:
        """Change and remove versions in every release."""

    def mark_cleared(self, documents: Iterable[int], tombstones: str) -> None: ...

    def erase(self) -> bool:
        """Leave no byte of what was removed. Return False if a reader stood in the way."""

    def releases(self) -> list[Release]: ...

    def members(self, release: int) -> set[int]: ...

    def difference(self, before: int, after: int) -> dict[str, list[str]]:
        """Return the paths that were `added`, `changed` and `removed` between two releases."""

    def stage(self, documents: Iterable[int]) -> Release:
        """Store a candidate beside the live release."""

    def switch(
        self,
        release: int,
        expected: int | None,
        receipt: Mapping[str, Any] | None,
        details: Mapping[str, Any] | None = None,
    ) -> bool:
        """Move the pointer and store the receipt, if `expected` is still live.

        Without a receipt it is a rehearsal, which is taken back before anyone sees it.
        """

    def prune(self, releases: Iterable[int]) -> None:
        """Remove these releases, never the live one, and all versions that nothing needs."""

    def add_receipt(self, receipt: Mapping[str, Any]) -> None: ...

    def receipts(self, limit: int, before: int | None = None) -> list[dict[str, Any]]:
        """Return the latest first, each with its number under `run`."""
