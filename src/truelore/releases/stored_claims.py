"""The stored form of a passage's claims, in both stores of releases.

Version 2 is a JSON array of objects. A field that an object lacks takes its default and an unknown
one is ignored, so `Claim` can gain a field that has a default without a migration. Version 1 was an
array of tuples: marshalled in SQLite, and JSON in PostgreSQL.
"""

import json
import marshal
from collections.abc import Sequence
from typing import Any

from truelore.core.findings import Claim
from truelore.releases.store import CorpusError

# The order in which version 1 was written. It must not follow changes to `Claim`.
_VERSION_1_FIELDS = (
    "kind text name line column start used_at detail folder weak block at lead headings".split()
)


def encode(claims: Sequence[Claim]) -> str:
    return json.dumps([claim._asdict() for claim in claims])


def decode(stored: str | bytes) -> list[Claim]:
    """Read either version, so that a release can be read before it is migrated."""
    records = _records(stored)
    try:
        return [Claim(**{n: each[n] for n in Claim._fields if n in each}) for each in records]
    except TypeError as error:
        raise _damaged(error) from None


def upgrade(stored: str | bytes) -> str:
    """Return version 2 of a stored value, with every field that it has."""
    return json.dumps(_records(stored))


def _records(stored: str | bytes) -> list[dict[str, Any]]:
    if not stored:  # Version 1 in SQLite, for a passage without claims.
        return []
    try:
        items = marshal.loads(stored) if isinstance(stored, bytes) else json.loads(stored)
        return [
            item if isinstance(item, dict) else dict(zip(_VERSION_1_FIELDS, item, strict=True))
            for item in items
        ]
    except (ValueError, EOFError, TypeError) as error:
        raise _damaged(error) from None


def _damaged(error: Exception) -> CorpusError:
    return CorpusError(
        f"a release holds claims that cannot be read ({error}). Nothing was changed. "
        f"Restore the releases from a backup, or remove them and run `truelore refresh`."
    )
