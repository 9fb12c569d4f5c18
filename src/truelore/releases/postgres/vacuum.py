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
    files = "SELECT pg_relation_filenode(name::regclass) FROM unnest(%s::text[]) name"
    before = database.column(files, list(TEXT_TABLES))
    database.configure({"lock_timeout": f"{WAIT_SECONDS}s", "maintenance_work_mem": "1GB"})
    try:
        for table in TEXT_TABLES:  # Searches wait for one table at a time.
            database.run(f"VACUUM FULL {table}")
    except CorpusError:
        if not database.is_open:
            raise
    database.run("RESET lock_timeout; RESET maintenance_work_mem")
    # A role that does not own a table gets only a warning.
    return set(before).isdisjoint(database.column(files, list(TEXT_TABLES)))
