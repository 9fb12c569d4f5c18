"""The server's log, on stderr. It holds no query, token or password."""

import logging
import os
import re
import sys
import time
import traceback
from contextlib import suppress
from urllib.parse import unquote

from truelore.retrieval.hits import iso_time
from truelore.text import secrets
from truelore.web.server import tokens

_PASSWORD = re.compile(r"://[^/:@]*:(.+)@|password *= *'?([^\s&']+)")


def write(message: str) -> None:
    given = _PASSWORD.findall(os.environ.get("TRUELORE_DATABASE_URL", ""))
    for password in filter(None, (os.environ.get("PGPASSWORD"), *map("".join, given))):
        for spelling in (password, unquote(password)):
            message = message.replace(spelling, secrets.REDACTED)
    words = " ".join(secrets.redact(tokens.PATTERN.sub(secrets.REDACTED, message)).split())
    line = "".join(each if each.isprintable() else "\ufffd" for each in words[:1000])
    with suppress(OSError):  # A full disk is no reason to stop answering.
        sys.stderr.write(f"{iso_time(time.time())} {line}\n")
        sys.stderr.flush()


def bug(error: BaseException) -> None:
    """An exception's own text may quote a query or a passage, so only its place is given."""
    frames = traceback.extract_tb(error.__traceback__)[-3:]
    where = ", ".join(f"{os.path.basename(each.filename)}:{each.lineno}" for each in frames)
    write(f"error: truelore has a bug ({type(error).__name__} at {where}).")


class _LibraryHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        """Only uvicorn's text is logged: the MCP library quotes the requests that it refuses."""
        is_plain = record.name.startswith("uvicorn")
        write(record.getMessage() if is_plain else f"{record.name}: {record.levelname.lower()}")


def capture_library_logs() -> None:
    logging.basicConfig(level=logging.WARNING, handlers=[_LibraryHandler()], force=True)
