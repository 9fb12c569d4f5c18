"""Claims in releases of every version stay readable, in both stores, when `Claim` changes."""

import json
import os
import sqlite3
from collections import namedtuple
from contextlib import closing
from pathlib import Path

import databases
import pytest
from record import CLAIMS

from truelore.core.findings import Claim
from truelore.project.project import Project
from truelore.releases import factory, stored_claims
from truelore.releases.sqlite import reader as sqlite_reader
from truelore.releases.store import CorpusError

FIXTURES = Path(__file__).parent
CURRENT = 2
POSTGRES_SCHEMA = 3  # It stores claims as 2 does.
each_version = pytest.mark.parametrize("version", range(1, CURRENT + 1))


class Release:
    """A recorded release, restored into one of the stores."""

    def __init__(self, folder, version):
        self.project, self.url = Project(folder.path), factory.database_url()
        self.path = Path(factory.embedded_path(self.project))
        recorded = FIXTURES / f"claims-{version}"
        if self.url:
            dump = (recorded / "database.sql").read_text(encoding="utf-8")
            databases.sql(self.url, f"CREATE EXTENSION vector; {dump}")
        else:
            self.path.parent.mkdir(parents=True)
            self.path.write_bytes((recorded / "claims.db").read_bytes())

    def sql(self, query):
        if self.url:
            return databases.sql(f"{self.url}?options=-csearch_path%3Dtruelore_claims", query)
        with closing(sqlite3.connect(self.path)) as database, database:
            return database.execute(query).fetchall()

    def stored(self):
        """Return the store's version, and each passage's claims as they are stored."""
        ((version,),) = self.sql("SELECT version FROM state" if self.url else "PRAGMA user_version")
        return version, [row[0] for row in self.sql("SELECT claims FROM passages ORDER BY line")]

    def read(self):
        with closing(factory.reader(self.project)) as reader, reader.pinned():
            return claims_in(reader)

    def write(self):
        with factory.opened(self.project) as corpus:
            corpus.mark_cleared([1], "fingerprint")


def claims_in(reader):
    """Return the first passage's claims, with the fields that were recorded."""
    first, second = (reader.fetch((1, place))[1].claims for place in (0, 1))
    assert second == []
    return [{name: getattr(claim, name) for name in CLAIMS[0]} for claim in first]


@pytest.fixture(params=databases.STORES)
def store(request, monkeypatch, isolated):
    monkeypatch.setenv("TRUELORE_COMPANY", "claims")
    yield from databases.each_store(request, monkeypatch)


@each_version
def test_reading_gives_every_claim_and_changes_nothing(store, folder, version):
    release = Release(folder, version)
    before = release.stored()
    assert release.read() == CLAIMS
    assert folder.paths("seeding", "--keywords") == ["book/guide.md"]
    with factory.opened(release.project) as corpus:
        assert [claim.name for claim in corpus.content(1).passages[0].claims] == ["seed", "手順.md"]
    assert release.stored() == before and before[0] == version


@each_version
def test_a_claim_may_gain_a_field_and_change_its_order(store, folder, version, monkeypatch):
    names = ["added", *reversed(Claim._fields)]
    later = namedtuple("Claim", names, defaults=["default"] * len(names))
    monkeypatch.setattr(stored_claims, "Claim", later)
    release = Release(folder, version)
    assert release.read() == CLAIMS
    release.write()
    assert release.read() == CLAIMS
    claims = stored_claims.decode(release.stored()[1][0])
    assert [claim.added for claim in claims] == ["default", "default"]


def test_the_first_write_migrates_even_under_an_open_reader(store, folder):
    release = Release(folder, 1)
    with closing(factory.reader(release.project)) as reader:
        with reader.pinned():
            release.write()
            assert claims_in(reader) == CLAIMS
        with reader.pinned():
            assert claims_in(reader) == CLAIMS
    version, claims = release.stored()
    assert json.loads(claims[0]) == CLAIMS
    assert version == (POSTGRES_SCHEMA if release.url else CURRENT)


def test_a_failed_migration_changes_nothing(store, folder):
    release = Release(folder, 1)
    release.sql("UPDATE passages SET claims = '[[1]]' WHERE heading = 'Other'")
    before = release.stored()
    with pytest.raises(CorpusError, match="claims that cannot be read"):
        release.write()
    assert release.stored() == before


def test_a_write_that_fails_takes_its_migration_back(folder, monkeypatch):
    monkeypatch.setenv("TRUELORE_COMPANY", "claims")
    release = Release(folder, 1)
    before = release.stored()
    with pytest.raises(CorpusError), factory.opened(release.project) as corpus:
        corpus.mark_cleared([1], object())
    assert release.stored() == before


def test_a_truelore_that_knows_only_version_1_refuses_version_2(store, folder, monkeypatch):
    release = Release(folder, CURRENT)
    monkeypatch.setattr(sqlite_reader, "FORMAT_VERSION", 1)
    if release.url:
        from truelore.releases.postgres import schema

        monkeypatch.setattr(schema, "STEPS", schema.STEPS[:1])
    for action in (release.read, release.write):
        with pytest.raises(CorpusError, match=r"later.*Upgrade"):
            action()


def test_version_1_opens_in_a_read_only_folder(folder, monkeypatch):
    monkeypatch.setenv("TRUELORE_COMPANY", "claims")
    release, access = Release(folder, 1), os.access
    # Root may write anywhere. SQLite opens the file as immutable when it is told otherwise.
    monkeypatch.setattr(
        os, "access", lambda path, mode: path != str(release.path.parent) and access(path, mode)
    )
    assert release.read() == CLAIMS
    with factory.opened(release.project) as corpus:
        assert claims_in(corpus) == CLAIMS
    with pytest.raises(CorpusError, match="readonly"):
        release.write()


@databases.needs_server
def test_version_1_opens_for_a_postgres_role_that_may_only_select(folder, monkeypatch):
    monkeypatch.setenv("TRUELORE_COMPANY", "claims")
    with databases.new_database(monkeypatch) as url:
        release = Release(folder, 1)
        with monkeypatch.context() as patch:
            patch.setenv("TRUELORE_DATABASE_URL", databases.reader_url(url, "truelore_claims"))
            assert release.read() == CLAIMS
            with factory.opened(release.project) as corpus:
                assert claims_in(corpus) == CLAIMS
            assert folder.report("database")["state"] == "outdated"
            assert "permission denied" in folder.run("database", "migrate").err
        assert folder.report("database", "migrate")["schema"] == POSTGRES_SCHEMA
        assert json.loads(release.stored()[1][0]) == CLAIMS


def test_a_missing_field_takes_its_default_and_an_unknown_one_is_ignored():
    required = {"kind": "path", "text": "a", "name": "a", "line": 1, "column": 2}
    required |= {"start": 3, "used_at": 4}
    assert stored_claims.decode(json.dumps([required | {"later": [1]}])) == [Claim(**required)]


@pytest.mark.parametrize("stored", ["[", "7", '[{"kind": "path"}]', "[[1, 2]]", b"\xff"])
def test_damaged_claims_are_reported(stored):
    with pytest.raises(CorpusError, match="claims that cannot be read"):
        stored_claims.decode(stored)
