"""The receipt of a refresh."""

from collections.abc import Sequence
from typing import Any

from truelore.core import embedding
from truelore.refresh import preparing, receipts
from truelore.refresh.candidate import Candidate
from truelore.refresh.gates import Gate
from truelore.refresh.receipts import Receipt
from truelore.refresh.run import Run
from truelore.search import passages, terms


def receipt_of(
    run: Run,
    decision: str,
    reason: str,
    candidate: Candidate | None = None,
    results: Sequence[Gate] = (),
    filed: Sequence[dict[str, Any]] = (),
) -> Receipt:
    kind = "import" if run.request.file else "refresh"
    receipt = receipts.new(kind, run.started, decision, reason, run.corpus.live())
    done, total = run.corpus.coverage()
    model = f"{embedding.MODEL.name}@{embedding.MODEL.revision}" if done == total > 0 else None
    index = f"passages/{passages.VERSION} terms/{terms.VERSION}"
    receipt["versions"] |= {"parsers": preparing.parsers(), "index": index, "model": model}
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
        "quarantined": [each for each in troubled if each["kind"] != preparing.UNAVAILABLE],
        "failures": failures + [each for each in troubled if each["kind"] == preparing.UNAVAILABLE],
        "carried": sorted(run.others),
        "counts": dict(run.counts),
        "tombstones": run.retracted.ids,
        "notices": run.notices,
    }
