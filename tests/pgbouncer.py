"""A real PgBouncer that pools by transaction. `bin/test-postgres` installs it."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

_PROGRAM = os.environ.get("TRUELORE_TEST_PGBOUNCER", "pgbouncer")
WAIT_SECONDS = 60  # For a free server connection.
_SETTINGS = """
[databases]
* = host={server.hostname} port={server.port} auth_user={server.username}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = transaction
default_pool_size = {size}
server_round_robin = 1
query_wait_timeout = {wait}
"""


@contextmanager
def pooled(url, size):
    """Yield the URL of the same database, behind a pool of `size` server connections."""
    server = urlsplit(url)
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), _free_port()
        (folder / "users").write_text(f'"{server.username}" "{server.password}"\n')
        settings = _SETTINGS.format(server=server, port=port, size=size, wait=WAIT_SECONDS)
        (folder / "settings").write_text(settings)
        if user:
            for path in (folder, *folder.iterdir()):
                shutil.chown(path, user)
        with open(folder / "log", "w") as log:
            process = subprocess.Popen([_PROGRAM, "settings"], cwd=folder, stderr=log, user=user)
        with process:
            try:
                while "process up" not in (said := (folder / "log").read_text()):
                    assert process.poll() is None, said
                    time.sleep(0.01)
                yield url.replace(f":{server.port}/", f":{port}/")
            finally:
                process.kill()


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
