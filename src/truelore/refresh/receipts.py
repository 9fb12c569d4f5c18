"""The receipt of a refresh."""

import time
from collections.abc import Sequence
from typing import Any

from truelore import __version__
from truelore.models import embedding
from truelore.refresh import convert
from truelore.refresh.candidate import Candidate
from truelore.refresh.context import Run
from truelore.refresh.gates.run import Gate
from truelore.releases.store import Version
from truelore.retrieval.hits import moment
from truelore.search import chunking, tokenize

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


def receipt_of(
    run: Run,
    decision: str,
    reason: str,
    candidate: Candidate | None = None,
    results: Sequence[Gate] = (),
    filed: Sequence[dict[str, Any]] = (),
) -> Receipt:
    kind = "import" if run.request.file else "refresh"
    receipt = new(kind, run.started, decision, reason, run.corpus.live())
    done, total = run.corpus.coverage()
    model = f"{embedding.MODEL.name}@{embedding.MODEL.revision}" if done == total > 0 else None
    index = f"passages/{chunking.VERSION} terms/{tokenize.VERSION}"
    receipt["versions"] |= {"parsers": convert.parsers(), "index": index, "model": model}
    troubled = [
        {
            "path": run.sources[i.source].address(i.name),
            "kind": i.trouble,
            "reason": i.reason,
            "kept": i.document is not None,
        }
        for i in (candidate.items if candidate else ())
        if i.trouble
    ]
    standings = run.corpus.standings()
    failures = [
        {"path": name, "kind": "source", "reason": standing.problem, "kept": bool(standing.listed)}
        for name, standing in standings.items()
        if standing.problem and name in run.sources
    ]
    return receipt | {
        "gates": [gate.as_json() for gate in results],
        "escalations": list(filed),
        "quarantined": [each for each in troubled if each["kind"] != convert.UNAVAILABLE],
        "failures": failures + [each for each in troubled if each["kind"] == convert.UNAVAILABLE],
        "carried": sorted(run.others),
        "counts": dict(run.counts),
        "tombstones": run.retracted.ids,
        "notices": run.notices,
    }
