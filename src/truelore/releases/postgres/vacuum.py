"""Rewrite the tables that hold documents' text. A deleted row keeps its bytes until then."""

import time

from truelore.releases.postgres.connection import Connection
from truelore.releases.postgres.schema import TEXT_TABLES
from truelore.releases.store import CorpusError

WAIT_SECONDS = 10
# Finds a session or slot that may still see deleted rows, which a rewrite would then keep. That
# includes the rewrite's own snapshot, which a write in any database of the server holds back.
_OLDER_SNAPSHOT = """
    SELECT 1 FROM (
        SELECT unnest(ARRAY[backend_xmin, backend_xid]) FROM pg_stat_activity
        WHERE pid <> pg_backend_pid() AND coalesce(datname = current_database(), true)
        UNION ALL SELECT xmin FROM pg_replication_slots
        UNION ALL SELECT pg_snapshot_xmin(pg_current_snapshot())::xid
    ) held (oldest) WHERE age(oldest) >= age(%s::xid8::xid) LIMIT 1
"""
_ORDERED_INDEX = """
    SELECT indexrelid::regclass::text FROM pg_index
    WHERE indrelid = %s::text::regclass AND pg_index_has_property(indexrelid, 'clusterable')
    ORDER BY indisprimary DESC, indexrelid LIMIT 1
"""


def rewrite_tables(database: Connection) -> bool:
    """Return False if another session, or a missing right, prevented it."""
    now, deadline = (
        database.value("SELECT pg_current_xact_id()::text"),
        time.monotonic() + WAIT_SECONDS,
    )
    while database.value(_OLDER_SNAPSHOT, now):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    try:
        for table in TEXT_TABLES:  # Searches wait for one table at a time.
            _rewrite(database, table)
    except CorpusError:
        if not database.is_open:
            raise
        return False
    return True


def _rewrite(database: Connection, table: str) -> None:
    """CLUSTER rewrites as VACUUM FULL does, but can run in a transaction, with its settings."""
    with database.transaction():
        database.configure({"lock_timeout": f"{WAIT_SECONDS}s", "maintenance_work_mem": "1GB"})
        database.run(f"CLUSTER {table} USING {database.value(_ORDERED_INDEX, table)}")
