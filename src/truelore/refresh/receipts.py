"""A run's receipt. It holds paths, hashes, times and results, and none of a document's text."""

import time
from typing import Any

from truelore import __version__
from truelore.answers.hits import moment
from truelore.search.corpus import Version

FORMAT_VERSION = 1
PROMOTED, UNCHANGED, REFUSED, HELD = "promoted", "unchanged", "refused", "held"
STOPPED, FAILED, ROLLED_BACK = "stopped", "failed", "rolled back"

Receipt = dict[str, Any]


def new(kind: str, started: float, decision: str, reason: str, release: int | None) -> Receipt:
    """`release` is the one that is live afterwards."""
    return {
        "version": FORMAT_VERSION,
        "kind": kind,
        "started": moment(started),
        "seconds": round(time.time() - started, 3),
        "decision": decision,
        "reason": reason,
        "release": release,
        "gates": [],
        "changes": {"added": [], "changed": [], "removed": []},
        "escalations": [],
        "versions": {"truelore": __version__},
    }


def manifest_row(version: Version) -> dict[str, Any]:
    fields = ("path", "source", "access", "checksum", "parser")
    return {key: getattr(version, key) for key in fields} | {"fetched": moment(version.fetched)}
