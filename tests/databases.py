"""A real PostgreSQL server. `bin/test-postgres` starts one, named in TRUELORE_TEST_POSTGRES."""

import os
import subprocess
import uuid
from contextlib import contextmanager, nullcontext

import pgbouncer
import pytest
from folders import ROOT

# Read now, since each test starts without truelore's variables.
SERVER = os.environ.get("TRUELORE_TEST_POSTGRES", "")
_ENVIRONMENT = dict(os.environ)
# A number here puts every test's database behind PgBouncer, with a pool of that size.
_POOL_SIZE = int(os.environ.get("TRUELORE_TEST_POOL_SIZE", 0))
STORES = ["embedded", "postgres", "postgres-pooled"] if SERVER else ["embedded"]
needs_server = pytest.mark.skipif(not SERVER, reason="bin/test-postgres runs it")


def _on_server(database):
    return f"{SERVER.rpartition('/')[0]}/{database}"


def sql(url, query, *values):
    """Run it in the URL's database, as the superuser and past any pooler."""
    import psycopg

    with psycopg.connect(_on_server(url.rpartition("/")[2]), autocommit=True) as connection:
        cursor = connection.execute(query, values or None)
        return cursor.fetchall() if cursor.description else None


@contextmanager
def new_database(monkeypatch, pool_size=0):
    """Make it the project's store, and yield its URL. With a `pool_size`, that is PgBouncer's."""
    name, size = f"test_{uuid.uuid4().hex}", pool_size or _POOL_SIZE
    sql(SERVER, f"CREATE DATABASE {name}")
    direct = _on_server(name)
    try:
        with pgbouncer.pooled(direct, size) if size else nullcontext(direct) as url:
            monkeypatch.setenv("TRUELORE_DATABASE_URL", url)
            yield url
    finally:
        sql(SERVER, f"DROP DATABASE {name} WITH (FORCE)")


def reader_url(url, schema):
    """Create a role that may only select from `schema`, and return the database's URL for it."""
    role, password = url.rpartition("/")[2], uuid.uuid4().hex
    sql(
        url,
        f"CREATE ROLE {role} LOGIN PASSWORD '{password}';"
        f"GRANT USAGE ON SCHEMA {schema} TO {role};"
        f"GRANT SELECT ON ALL TABLES IN SCHEMA {schema} TO {role}",
    )
    return f"postgresql://{role}:{password}@{url.split('@')[1]}"


def each_store(request, monkeypatch):
    """The body of a fixture whose parameters are `STORES`."""
    if getattr(request, "param", "embedded") == "embedded":
        yield "embedded"
    else:
        with new_database(monkeypatch, 2 if request.param == "postgres-pooled" else 0):
            yield request.param


def holding(url, data):
    """Return the tables and indexes, of the catalogue too, whose files hold these bytes."""
    sql(url, "CHECKPOINT")
    query = """
        SELECT relname FROM pg_class WHERE (oid > 16383 OR relname ~ 'pg_statistic|pg_toast_2619')
        AND position(%s IN pg_read_binary_file(pg_relation_filepath(oid))) > 0
    """
    return [name for (name,) in sql(url, query, data)]


def control(action, folder):
    """Start or stop a server of the test's own."""
    command = [ROOT / "bin/postgres", action, folder]
    done = subprocess.run(command, env=_ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
