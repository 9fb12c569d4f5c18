"""How documents and passages map to table columns, in SQLite and PostgreSQL alike.

The lists are spelled out, so that a record with a new field still reads what was stored before.
"""

from collections.abc import Sequence
from typing import Any

from truelore.search.store import DocumentEntry

ENTRY_COLUMNS = "source, path, version, access, title, description, genre, verified, problem"
PASSAGE_COLUMNS = "id, line, end_line, heading, text, context, prose, code, claims"
ENTRY_WIDTH = len(ENTRY_COLUMNS.split())


def encode_path(path: str) -> bytes:
    return path.encode("utf-8", "surrogateescape")  # A file name need not be valid text.


def decode_path(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def folder_bounds(folder: str) -> tuple[bytes, bytes]:
    """Return the half-open range of the paths in a folder. "0" follows "/" in ASCII."""
    return encode_path(folder + "/"), encode_path(folder + "0")


def entry_row(entry: DocumentEntry) -> tuple[object, ...]:
    return entry.source, encode_path(entry.path), encode_path(entry.version), *entry[3:]


def entry_from(row: Sequence[Any]) -> DocumentEntry:
    return DocumentEntry(row[0], decode_path(row[1]), decode_path(row[2]), *row[3:])
