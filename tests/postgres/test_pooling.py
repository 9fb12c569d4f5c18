"""Behind a PgBouncer with one server connection, which every client gets in turn."""

from contextlib import closing

import databases
import pgbouncer
import psycopg
import pytest
from handbooks import KEYS, LAUNCH, REFUNDS, pages

from truelore.project.project import Project
from truelore.releases import factory
from truelore.retrieval.search import Searcher

pytestmark = databases.needs_server

_STATE = """
    SELECT pg_backend_pid()::text, ARRAY(
        SELECT name || '=' || setting FROM pg_settings WHERE source = 'session'
        AND name <> 'application_name'
        UNION ALL SELECT statement FROM pg_prepared_statements
        UNION ALL SELECT statement FROM pg_cursors WHERE name <> ''
        UNION ALL SELECT 'a lock' FROM pg_locks
        WHERE locktype = 'advisory' AND pid = pg_backend_pid()
        UNION ALL SELECT relname::text FROM pg_class WHERE relnamespace = pg_my_temp_schema()
        UNION ALL SELECT pg_listening_channels()
    )
"""


@pytest.fixture
def neighbour(isolated, monkeypatch):
    """Another client of the same pool."""
    with (
        databases.new_database(monkeypatch, pool_size=1) as url,
        psycopg.connect(url, autocommit=True, prepare_threshold=None) as connection,
    ):
        yield connection


def test_no_command_leaves_state_on_the_connection(neighbour, team):
    before = neighbour.execute(_STATE).fetchone()
    team.report("database", "migrate")
    team.release(pages(12) | {"a.md": REFUNDS, "plan.md": LAUNCH})
    team.refresh({"b.md": KEYS})
    assert team.report("retract", "handbook/plan.md")["problems"] == []
    team.report("rollback")
    with Project(team.path) as project, closing(Searcher(project, print)) as searcher:
        for _ in range(8):  # By itself, the driver prepares a statement on its sixth use.
            assert searcher.search("refunds", 1)[0].path == "handbook/a.md"
        assert neighbour.execute(_STATE).fetchone() == before


def test_state_that_another_client_left_is_ignored(neighbour, team, other, monkeypatch):
    team.release({"a.md": REFUNDS})
    monkeypatch.setenv("TRUELORE_COMPANY", "second")
    neighbour.execute("""
        SET search_path = truelore_default; SET default_transaction_isolation = serializable;
        CREATE TEMPORARY TABLE passages AS TABLE truelore_default.passages
    """)
    assert other.paths("refunds") == []
    other.release({"k.md": KEYS})
    assert "90 days" in other.said("refunds keys") and "5 days" not in other.said("refunds keys")


def test_a_pool_that_stays_full_is_named(team, monkeypatch, request):
    monkeypatch.setattr(pgbouncer, "WAIT_SECONDS", 1)
    with request.getfixturevalue("neighbour").transaction():
        result = team.run("database")
    assert result.code == 2 and "Enlarge its pool" in result.err


def test_two_companies_write_in_turns(neighbour, team, monkeypatch):
    with factory.opened(Project(team.path)) as first:
        monkeypatch.setenv("TRUELORE_COMPANY", "second")
        with factory.opened(Project(team.path)) as second, first.lock(0), second.lock(0) as is_free:
            for corpus, name in [(first, "first"), (second, "second")] * 2:
                corpus.add_receipt({"by": name})
            assert is_free
            assert [each["by"] for each in first.receipts(9)] == ["first"] * 2
            assert [each["by"] for each in second.receipts(9)] == ["second"] * 2
