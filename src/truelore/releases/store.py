"""The records and interfaces that both stores of releases share.

A corpus holds versions of documents, which change only when retracted text is removed. A release is
a set of versions, and one pointer names the live one. So a release costs only what changed in it.
The records' fields are named after the columns that store them.
"""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol

from truelore.core.errors import TrueloreError
from truelore.project.tombstones import Tombstones
from truelore.search.columns import decode_path, encode_path
from truelore.search.store import DocumentEntry, Embeddable, Passage, Readable, View

# Spelled out, so that a record with a new field still reads what was stored before.
SELECT_VERSIONS = """
    SELECT number, source, name, path, access, place, checksum, parser, fetched, checked, digest,
           signature, tombstones FROM versions JOIN documents USING (number)
"""
ITEM_COLUMNS = "source, name, mark, validator, checksum, rules, checked, document, trouble, reason"


class CorpusError(TrueloreError):
    """The releases cannot be reached or read."""


class DocumentVersion(NamedTuple):
    """The metadata of one fetched version of a document."""

    number: int
    source: str
    name: str
    path: str  # As it is shown.
    access: str
    place: str  # The hash of its source's location when it was fetched.
    checksum: str  # The SHA-256 of the fetched bytes.
    parser: str
    fetched: float
    checked: float  # When it was last confirmed to be in the source.
    digest: str  # Of the stored text.
    signature: bytes  # For finding near duplicates.
    tombstones: str  # The fingerprint of the tombstones that were applied to it.


class DocumentContent(NamedTuple):
    version: DocumentVersion
    text: str
    entry: DocumentEntry
    passages: Sequence[Passage]
    vectors: Sequence[bytes] = ()


class SourceItem(NamedTuple):
    """The fetch state of one name in a source. It is saved so that a refresh can resume."""

    source: str
    name: str
    mark: str = ""  # Its version in the listing. If empty, only a fetch can detect a change.
    validator: str = ""  # Such as an ETag.
    checksum: str = ""
    rules: str = ""  # A hash of the settings and code with which it was processed.
    checked: float = 0.0
    document: int | None = None  # Its last good version.
    trouble: str = ""  # The error: unavailable, corrupt, secret, personal or retracted.
    reason: str = ""

    def confirmed(self, listed: float) -> float:
        """Return when its last good version was last seen. With a `mark`, a listing counts."""
        return max(self.checked, listed) if self.mark and not self.trouble else self.checked


class SourceStatus(NamedTuple):
    """The fetch state of a whole source."""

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
    """When a document was fetched, and when it was last confirmed to be in its source."""

    fetched: float
    checked: float
    trouble: str  # Why it could not be confirmed since.


def version_row(number: int, version: DocumentVersion) -> tuple[object, ...]:
    """Return the row for `versions`. The other fields are stored in `documents`."""
    return number, encode_path(version.name), *version[5:]


def version_from(row: Sequence[Any]) -> DocumentVersion:
    return DocumentVersion(row[0], row[1], decode_path(row[2]), decode_path(row[3]), *row[4:])


def item_row(item: SourceItem) -> tuple[Any, ...]:
    return item.source, encode_path(item.name), *item[2:]


def items_from(rows: Iterable[Sequence[Any]]) -> dict[str, SourceItem]:
    items = (SourceItem(row[0], decode_path(row[1]), *row[2:]) for row in rows)
    return {item.name: item for item in items}


def release_from(row: Sequence[Any]) -> Release:
    number, previous, promoted, documents, details = row
    return Release(number, previous, promoted, documents, json.loads(details))


def age_from(row: Sequence[Any]) -> Age:
    """Read a version's row, joined with those of its item and its source, if it has them."""
    fetched, checked, seen, mark, trouble, reason, listed, problem = row
    if seen is None:
        return Age(fetched, checked, "the source has changed since")
    item = SourceItem("", "", mark, checked=seen, trouble=trouble)
    return Age(fetched, item.confirmed(listed or 0), reason or problem or "")


def changes_between(old: set[str], new: set[str]) -> dict[str, list[str]]:
    """Each set has the paths of the versions that the other release lacks."""
    return {"added": sorted(new - old), "changed": sorted(new & old), "removed": sorted(old - new)}


class SourceListing(NamedTuple):
    """A repository's declaration that a source belongs in a shared corpus."""

    source: str
    repository: str
    reading: str  # A hash of the settings that decide its documents, and who may see them.
    authority: str


class FetchJob(NamedTuple):
    """A name to be fetched, with its version in the listing."""

    source: str
    name: str
    mark: str


class ReleaseReader(Readable, Protocol):
    def pinned(self, release: int | None = None) -> AbstractContextManager[int | None]:
        """Read one release, by default the live one, from a snapshot. Yield its number, if any."""

    def find(self, path: str, view: View) -> tuple[int, DocumentEntry] | None:
        """Return a document of the pinned release, and its number."""

    def text(self, document: int) -> str: ...

    def live(self) -> int | None: ...

    def last_run(self) -> float:
        """Return the time of the latest receipt, or 0."""

    def coverage(self) -> tuple[int, int]: ...

    def age(self, document: int) -> Age | None: ...

    def close(self) -> None: ...


class Corpus(ReleaseReader, Embeddable, Protocol):
    def lock(self, deadline: float) -> AbstractContextManager[bool]:
        """Take the lock for listing sources and building a release. Yield False on a timeout."""

    def claim_jobs(
        self, jobs: Sequence[FetchJob], size: int, deadline: float
    ) -> Iterator[list[FetchJob]]:
        """Yield this worker's batches of the jobs, and end once all are saved, by any worker.

        Call it under `lock`. It may release the lock meanwhile, as `unlocked` does.
        """

    def unlocked(self, deadline: float) -> AbstractContextManager[None]:
        """Release the lock for work that others can share, and retake it if `deadline` allows."""

    def sync_tombstones(self, tombstones: Tombstones) -> None:
        """Publish these to all other readers and workers, and copy theirs to this clone."""

    def listings(self) -> list[SourceListing]: ...

    def set_listings(self, listings: Iterable[SourceListing]) -> None:
        """Replace them all. Call it under `lock`."""

    def source_statuses(self) -> dict[str, SourceStatus]: ...

    def set_source_status(self, source: str, status: SourceStatus) -> None:
        """A new access class applies to the source's documents in every release."""

    def items(self, source: str, names: Collection[str] | None = None) -> dict[str, SourceItem]: ...

    def save(
        self,
        results: Iterable[tuple[SourceItem, DocumentContent | None]],
        gone: Iterable[SourceItem] = (),
    ) -> None:
        """Store items, with their new versions, and delete those that are gone, atomically."""

    def versions(self) -> dict[int, DocumentVersion]: ...

    def content(self, document: int) -> DocumentContent | None: ...

    def rewrite(self, contents: Iterable[DocumentContent], removed: Iterable[int]) -> None:
        """Change and remove versions in every release."""

    def mark_cleared(self, documents: Iterable[int], tombstones: str) -> None:
        """Record the fingerprint of the tombstones that were applied to these versions."""

    def erase(self) -> bool:
        """Wipe removed data from the disk. Return False if a reader prevented that."""

    def releases(self) -> list[Release]: ...

    def members(self, release: int) -> set[int]: ...

    def difference(self, before: int, after: int) -> dict[str, list[str]]:
        """Return the paths that were `added`, `changed` and `removed` between two releases."""

    def stage(self, documents: Iterable[int]) -> Release:
        """Store a candidate release, without making it live."""

    def switch(
        self,
        release: int,
        expected: int | None,
        receipt: Mapping[str, Any] | None,
        details: Mapping[str, Any] | None = None,
    ) -> bool:
        """Move the pointer and store the receipt, if `expected` is still live.

        Without a receipt it is a dry run, which is rolled back before anyone sees it.
        """

    def prune(self, releases: Iterable[int]) -> None:
        """Remove these releases, never the live one, and all versions that nothing needs."""

    def add_receipt(self, receipt: Mapping[str, Any]) -> None: ...

    def receipts(self, limit: int, before: int | None = None) -> list[dict[str, Any]]:
        """Return the newest first, each with its number under `run`."""
