"""The shared corpus: sources, items and versions, as several workers write them."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from hashlib import sha256

from truelore.project.tombstones import Tombstones, record_of
from truelore.releases.postgres import documents, vacuum, vector_search
from truelore.releases.postgres.releases import Releases
from truelore.releases.store import Content, Item, Job, Listing, SourceStatus, Version
from truelore.search.sqlite_tables import decoded, encoded
from truelore.search.store import Unembedded

_PAUSE = 0.2


class PostgresCorpus(Releases):
    def lock(self, deadline: float) -> AbstractContextManager[bool]:
        return self._worker.lock(deadline)

    def unlocked(self, deadline: float) -> AbstractContextManager[None]:
        return self._worker.unlocked(deadline)

    def claim_jobs(self, jobs: Sequence[Job], size: int, deadline: float) -> Iterator[list[Job]]:
        return self._worker.claim_jobs(jobs, size, deadline)

    def sync_tombstones(self, tombstones: Tombstones) -> None:
        stored = self.database.column("SELECT id FROM tombstones")
        if set(tombstones.ids) - set(stored):
            insert = "INSERT INTO tombstones VALUES (%s, %s) ON CONFLICT DO NOTHING"
            self.database.run_many(insert, sorted(map(record_of, tombstones.groups)))
        self._learn(stored)

    def listings(self) -> list[Listing]:
        return list(map(Listing._make, self.database.rows("SELECT * FROM listings ORDER BY 1, 2")))

    def set_listings(self, listings: Iterable[Listing]) -> None:
        with self.writing() as database:
            database.run("DELETE FROM listings")
            database.copy("listings", listings)

    def standings(self) -> dict[str, SourceStatus]:
        rows = self.database.rows("SELECT * FROM standings ORDER BY source")
        return {row[0]: SourceStatus._make(row[1:]) for row in rows}

    def set_standing(self, source: str, standing: SourceStatus) -> None:
        with self.writing() as database:
            if self.standings().get(source, SourceStatus()).access != standing.access:
                update = "UPDATE documents SET access = %s WHERE source = %s"
                database.run(update, standing.access, source)
                self._outdate_sights()
            database.run("DELETE FROM standings WHERE source = %s", source)
            database.copy("standings", [(source, *standing)])

    def items(self, source: str, names: Collection[str] | None = None) -> dict[str, Item]:
        query = f"SELECT {', '.join(Item._fields)} FROM items WHERE"
        if names is None:
            rows = self.database.rows(f"{query} source = %s ORDER BY name", source)
        else:
            keys = [_key(Item(source, name)) for name in names]
            rows = self.database.rows(f"{query} key = ANY(%s)", keys)
        return {(name := decoded(row[1])): Item(source, name, *row[2:]) for row in rows}

    def save(
        self, results: Iterable[tuple[Item, Content | None]], gone: Iterable[Item] = ()
    ) -> None:
        latest = {_key(item): (item, content) for item, content in results}
        with self.writing(is_alone=False) as database:
            self._supersede([*latest, *map(_key, gone)])
            new = {key: content for key, (_, content) in latest.items() if content}
            query = "SELECT nextval('document_numbers') FROM generate_series(1, %s::int)"
            numbers = dict(zip(new, database.column(query, len(new)), strict=True))
            standings = self.standings()
            documents.insert(database, {numbers[k]: _classed(new[k], standings) for k in new})
            held = self._held(item.document or 0 for item, _ in latest.values())
            items = []
            for key, (item, content) in latest.items():
                if content:
                    item = item._replace(document=numbers[key])
                # A retraction may have removed its last good version since the item was read.
                elif item.document and item.document not in held:
                    item = item._replace(document=None, rules="")
                items.append(item)
            self.put_items(items)

    def put_items(self, items: Iterable[Item]) -> None:
        upsert = f"""
            INSERT INTO items VALUES (%s{", %s" * len(Item._fields)}) ON CONFLICT (key) DO UPDATE
            SET {", ".join(f"{name} = excluded.{name}" for name in Item._fields[2:])}
        """
        rows = sorted((_key(item), item.source, encoded(item.name), *item[2:]) for item in items)
        self.database.run_many(upsert, rows)

    def _held(self, numbers: Iterable[int]) -> set[int]:
        query = "SELECT number FROM versions WHERE number = ANY(%s)"
        return set(self.database.column(query, list(numbers)))

    def _supersede(self, keys: list[bytes]) -> None:
        """Forget items, and note in their versions when those were last seen."""
        query = "SELECT document FROM items WHERE key = ANY(%s) ORDER BY key FOR UPDATE"
        ages = self._ages(list(filter(None, self.database.column(query, keys))))
        update = "UPDATE versions SET checked = %s WHERE number = %s"
        self.database.run_many(update, [(age.checked, n) for n, age in sorted(ages.items())])
        self.database.run("DELETE FROM items WHERE key = ANY(%s)", keys)

    def versions(self) -> dict[int, Version]:
        return documents.versions(self.database)

    def content(self, document: int) -> Content | None:
        version = documents.versions(self.database, document).get(document)
        if not version or not (found := documents.parsed(self.database, [document])):
            return None
        vectors = documents.vectors(self.database, document)
        return Content(version, self.text(document), *found[document], vectors)

    def rewrite(self, contents: Iterable[Content], removed: Iterable[int]) -> None:
        changed, removed = {each.version.number: each for each in contents}, list(removed)
        if not changed and not removed:
            return
        with self.writing() as database:
            held, standings = self._held(changed) - set(removed), self.standings()
            documents.delete(database, [*held, *removed])
            documents.compact(database, waste=0)  # Or a version's old words would still find it.
            documents.insert(database, {n: _classed(changed[n], standings) for n in held})
            forget = "UPDATE items SET document = NULL, rules = '' WHERE document = ANY(%s)"
            database.run(forget, removed)
            database.run("DELETE FROM members WHERE number = ANY(%s)", removed)
            self._outdate_sights()

    def mark_cleared(self, documents: Iterable[int], tombstones: str) -> None:
        if numbers := list(documents):
            with self.writing() as database:
                update = "UPDATE versions SET tombstones = %s WHERE number = ANY(%s)"
                database.run(update, tombstones, numbers)

    def erase(self) -> bool:
        with self.writing() as database:
            documents.compact(database, waste=0)
        return vacuum.rewrite_tables(database)

    def unembedded(self, limit: int, newest_first: bool) -> list[Unembedded]:
        """Claim some. While others hold all that is left, yield one that has nothing to do."""
        if claimed := self._worker.to_embed(limit, newest_first):
            with self.writing(is_alone=False) as database:
                found = documents.parsed(database, claimed)
            if found:
                return [Unembedded(n, [p.gist for p in found[n][1]]) for n in found]
        if not self.database.value("SELECT 1 FROM unembedded LIMIT 1"):
            return []
        time.sleep(_PAUSE)
        return [Unembedded(0, [])]

    def add_vectors(self, document: int, vectors: Sequence[bytes]) -> None:
        with self.writing(is_alone=False) as database:
            vector_search.store(database, {document: vectors})


def _key(item: Item) -> bytes:
    """A name may be too long for an index."""
    return sha256(encoded(f"{item.source}\0{item.name}")).digest()[:16]


def _classed(content: Content, standings: Mapping[str, SourceStatus]) -> Content:
    """Another worker may have changed its source's class since it was fetched."""
    standing = standings.get(content.entry.source)
    entry = content.entry._replace(access=standing.access) if standing else content.entry
    return content._replace(entry=entry)
