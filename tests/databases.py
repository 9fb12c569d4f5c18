"""A real PostgreSQL server. `bin/test-postgres` starts one, named in TRUELORE_TEST_POSTGRES."""

import os
import subprocess
import uuid
from contextlib import contextmanager

import pytest
from folders import ROOT

# Read now, since each test starts without truelore's variables.
SERVER = os.environ.get("TRUELORE_TEST_POSTGRES", "")
_ENVIRONMENT = dict(os.environ)
STORES = ["embedded", "postgres"] if SERVER else ["embedded"]
needs_server = pytest.mark.skipif(not SERVER, reason="bin/test-postgres runs it")


def sql(url, query, *values):
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(query, values or None)
        return cursor.fetchall() if cursor.description else None


@contextmanager
def new_database(monkeypatch):
    """Make it the project's store, and yield its URL."""
    name = f"test_{uuid.uuid4().hex}"
    sql(SERVER, f"CREATE DATABASE {name}")
    monkeypatch.setenv("TRUELORE_DATABASE_URL", url := f"{SERVER.rpartition('/')[0]}/{name}")
    try:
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
        with new_database(monkeypatch):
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
