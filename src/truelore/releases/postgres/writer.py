"""Write the sources, items and versions of a shared corpus. Several workers may do so at once."""

import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from hashlib import sha256

from truelore.project.tombstones import Tombstones, record_of
from truelore.releases import store
from truelore.releases.postgres import documents, vacuum, vector_search
from truelore.releases.postgres.releases import ReleaseWriter
from truelore.releases.store import (
    DocumentContent,
    DocumentVersion,
    FetchJob,
    SourceItem,
    SourceListing,
    SourceStatus,
)
from truelore.search.columns import encode_path
from truelore.search.vectors import unpack

_POLL_SECONDS = 0.2


class PostgresCorpus(ReleaseWriter):
    def lock(self, deadline: float) -> AbstractContextManager[bool]:
        self._migrate_if_outdated()
        return self._locks.lock(deadline)

    def unlocked(self, deadline: float) -> AbstractContextManager[None]:
        return self._locks.unlocked(deadline)

    def claim_jobs(
        self, jobs: Sequence[FetchJob], size: int, deadline: float
    ) -> Iterator[list[FetchJob]]:
        return self._locks.claim_jobs(jobs, size, deadline)

    def sync_tombstones(self, tombstones: Tombstones) -> None:
        stored = self.database.column("SELECT id FROM tombstones")
        if set(tombstones.ids) - set(stored):
            insert = "INSERT INTO tombstones VALUES (%s, %s) ON CONFLICT DO NOTHING"
            self.database.run_many(insert, sorted(map(record_of, tombstones.groups)))
        self._copy_tombstones(stored)

    def listings(self) -> list[SourceListing]:
        query = "SELECT source, repository, reading, authority FROM listings ORDER BY 1, 2"
        return [SourceListing(*row) for row in self.database.rows(query)]

    def set_listings(self, listings: Iterable[SourceListing]) -> None:
        with self.writing() as database:
            database.run("DELETE FROM listings")
            database.copy("listings", listings)

    def source_statuses(self) -> dict[str, SourceStatus]:
        rows = self.database.rows(
            "SELECT source, access, listed, problem FROM standings ORDER BY 1"
        )
        return {source: SourceStatus(*fields) for source, *fields in rows}

    def set_source_status(self, source: str, status: SourceStatus) -> None:
        with self.writing() as database:
            if self.source_statuses().get(source, SourceStatus()).access != status.access:
                update = "UPDATE documents SET access = %s WHERE source = %s"
                database.run(update, status.access, source)
                self._invalidate_filters()
            database.run("DELETE FROM standings WHERE source = %s", source)
            database.copy("standings", [(source, *status)])

    def items(self, source: str, names: Collection[str] | None = None) -> dict[str, SourceItem]:
        query = f"SELECT {store.ITEM_COLUMNS} FROM items WHERE"
        if names is None:
            rows = self.database.rows(f"{query} source = %s ORDER BY name", source)
        else:
            keys = [_key(SourceItem(source, name)) for name in names]
            rows = self.database.rows(f"{query} key = ANY(%s)", keys)
        return store.items_from(rows)

    def save(
        self,
        results: Iterable[tuple[SourceItem, DocumentContent | None]],
        gone: Iterable[SourceItem] = (),
    ) -> None:
        latest = {_key(item): (item, content) for item, content in results}
        with self.writing(exclusive=False) as database:
            self._delete_items([*latest, *map(_key, gone)])
            new = {key: content for key, (_, content) in latest.items() if content}
            query = "SELECT nextval('document_numbers') FROM generate_series(1, %s::int)"
            numbers = dict(zip(new, database.column(query, len(new)), strict=True))
            self._insert({numbers[key]: content for key, content in new.items()})
            existing = self._existing(item.document or 0 for item, _ in latest.values())
            items = []
            for key, (item, content) in latest.items():
                if content:
                    item = item._replace(document=numbers[key])
                # A retraction may have removed its last good version since the item was read.
                elif item.document and item.document not in existing:
                    item = item._replace(document=None, rules="")
                items.append(item)
            self.put_items(items)

    def put_items(self, items: Iterable[SourceItem]) -> None:
        names = store.ITEM_COLUMNS.split(", ")
        upsert = f"""
            INSERT INTO items VALUES (%s{", %s" * len(names)}) ON CONFLICT (key) DO UPDATE
            SET {", ".join(f"{name} = excluded.{name}" for name in names)}
        """
        rows = sorted((_key(item), *store.item_row(item)) for item in items)
        self.database.run_many(upsert, rows)

    def _insert(self, contents: dict[int, DocumentContent]) -> None:
        """Use each source's current access class: another worker may have changed it."""
        statuses = self.source_statuses()
        for number, content in contents.items():
            if status := statuses.get(content.entry.source):
                entry = content.entry._replace(access=status.access)
                contents[number] = content._replace(entry=entry)
        documents.insert(self.database, contents)

    def _existing(self, numbers: Iterable[int]) -> set[int]:
        query = "SELECT number FROM versions WHERE number = ANY(%s)"
        return set(self.database.column(query, list(numbers)))

    def _delete_items(self, keys: list[bytes]) -> None:
        """Delete items' rows, and record in their versions when those were last seen."""
        query = "SELECT document FROM items WHERE key = ANY(%s) ORDER BY key FOR UPDATE"
        ages = self._ages(list(filter(None, self.database.column(query, keys))))
        update = "UPDATE versions SET checked = %s WHERE number = %s"
        self.database.run_many(update, [(age.checked, n) for n, age in sorted(ages.items())])
        self.database.run("DELETE FROM items WHERE key = ANY(%s)", keys)

    def versions(self) -> dict[int, DocumentVersion]:
        rows = self.database.rows(f"{store.SELECT_VERSIONS} ORDER BY number")
        return {row[0]: store.version_from(row) for row in rows}

    def content(self, document: int) -> DocumentContent | None:
        rows = self.database.rows(f"{store.SELECT_VERSIONS} WHERE number = %s", document)
        if not rows or not (found := documents.load(self.database, [document])):
            return None
        matrix = self.database.value("SELECT matrix FROM matrices WHERE number = %s", document)
        version, vectors = store.version_from(rows[0]), unpack(matrix or b"")
        return DocumentContent(version, self.text(document), *found[document], vectors)

    def rewrite(self, contents: Iterable[DocumentContent], removed: Iterable[int]) -> None:
        changed, removed = {each.version.number: each for each in contents}, list(removed)
        if not changed and not removed:
            return
        with self.writing() as database:
            existing = self._existing(changed) - set(removed)
            documents.delete(database, [*existing, *removed])
            documents.compact(database, waste=0)  # Or a version's old words would still find it.
            self._insert({number: changed[number] for number in existing})
            unlink = "UPDATE items SET document = NULL, rules = '' WHERE document = ANY(%s)"
            database.run(unlink, removed)
            database.run("DELETE FROM members WHERE number = ANY(%s)", removed)
            self._invalidate_filters()

    def mark_cleared(self, documents: Iterable[int], tombstones: str) -> None:
        if numbers := list(documents):
            with self.writing() as database:
                update = "UPDATE versions SET tombstones = %s WHERE number = ANY(%s)"
                database.run(update, tombstones, numbers)

    def erase(self) -> bool:
        with self.writing() as database:
            documents.compact(database, waste=0)
        return vacuum.rewrite_tables(database)

    def unembedded(self, limit: int, newest_first: bool) -> dict[int, list[str]]:
        """Claim some. While others hold the rest, return an empty one to keep the caller going."""
        if not self.database.value("SELECT 1 FROM unembedded LIMIT 1"):
            return {}  # Asked first, since a claim is a write, which a reader's role may not make.
        self._migrate_if_outdated()
        if claimed := self._locks.claim_unembedded(limit, newest_first):
            with self.writing(exclusive=False) as database:
                found = documents.load(database, claimed)
            if found:
                return {
                    n: [each.embedding_text for each in passages]
                    for n, (_, passages) in found.items()
                }
        time.sleep(_POLL_SECONDS)
        return {0: []}

    def add_vectors(self, document: int, vectors: Sequence[bytes]) -> None:
        with self.writing(exclusive=False) as database:
            vector_search.store(database, {document: vectors})


def _key(item: SourceItem) -> bytes:
    """Hash the name, which may be too long for an index."""
    return sha256(encode_path(f"{item.source}\0{item.name}")).digest()[:16]
