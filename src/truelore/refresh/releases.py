"""List, compare, roll back and prune releases."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from truelore.core.errors import TrueloreError
from truelore.project.project import Project
from truelore.refresh import receipts
from truelore.refresh.receipts import Receipt
from truelore.releases import factory
from truelore.releases.store import Corpus
from truelore.retrieval.hits import iso_time

RUNS_SHOWN = 20
NO_RELEASE = "there is no release yet. `truelore refresh` builds one."

_SUMMARY_KEYS = "run kind started seconds decision reason release gates escalations".split()


@contextmanager
def existing(project: Project) -> Iterator[Corpus]:
    if not factory.exists(project):
        raise TrueloreError(NO_RELEASE)
    with factory.opened(project) as corpus:
        yield corpus


def overview(project: Project, runs: int = RUNS_SHOWN) -> dict[str, Any]:
    """Return the kept releases and the latest runs, both newest first."""
    if not factory.exists(project):
        return {"release": None, "releases": [], "runs": []}
    with factory.opened(project) as corpus:
        live = corpus.live()
        listed = [
            {
                "release": each.number,
                "live": each.number == live,
                "previous": each.previous,
                "promoted": iso_time(each.promoted),
                "documents": each.documents,
            }
            for each in corpus.releases()[::-1]
            if each.promoted
        ]
        summaries = [_summary(receipt) for receipt in corpus.receipts(runs)]
    return {"release": live, "releases": listed, "runs": summaries}


def _summary(receipt: Receipt) -> Receipt:
    counts = {name: len(paths) for name, paths in receipt["changes"].items()}
    return {key: receipt[key] for key in _SUMMARY_KEYS} | {"changes": counts}


def receipt(project: Project, run: int) -> Receipt:
    with existing(project) as corpus:
        found = corpus.receipts(1, before=run + 1)
    if not found or found[0]["run"] != run:
        raise TrueloreError(f"there is no run {run}. See `truelore releases`.")
    return found[0]


def _require_kept(corpus: Corpus, number: int) -> int:
    if all(each.number != number or not each.promoted for each in corpus.releases()):
        raise TrueloreError(f"release {number} is not kept. See `truelore releases`.")
    return number


def compare(project: Project, first: int, second: int | None = None) -> dict[str, Any]:
    """Return what changed from one release to another, by default the live one."""
    with existing(project) as corpus:
        before, after = (
            _require_kept(corpus, first),
            _require_kept(corpus, second or corpus.live() or 0),
        )
        versions, new = corpus.versions(), corpus.members(after) - corpus.members(before)
        rows = [receipts.manifest_row(versions[number]) for number in sorted(new)]
        changes = corpus.difference(before, after)
    return {"from": before, "to": after, "changes": changes, "documents": rows}


def roll_back(project: Project, target: int | None = None) -> Receipt:
    """Make an earlier release live; by default the one that was live before this one."""
    started = time.time()
    with existing(project) as corpus:
        live, kept = corpus.live(), {r.number: r for r in corpus.releases() if r.promoted}
        wanted = target or (kept[live].previous if live else None)
        if wanted not in kept or wanted is None:
            cause = f"release {wanted} is not kept" if wanted else "there is no earlier release"
            raise TrueloreError(f"{cause}. Nothing was changed. See `truelore releases`.")
        if wanted == live:
            return receipts.new("rollback", started, receipts.UNCHANGED, "it is live already", live)
        result = receipts.new(
            "rollback", started, receipts.ROLLED_BACK, f"from release {live}", wanted
        )
        result |= {"previous": live, "changes": corpus.difference(live or 0, wanted)}
        if not corpus.switch(wanted, live, result):
            raise TrueloreError("the live release changed just now. Check it, then try again.")
    return result


def prune(corpus: Corpus, keep: int) -> None:
    """Keep the live release, the one before it, and the latest `keep` others."""
    live, listed = corpus.live(), corpus.releases()
    others = [each.number for each in listed[::-1] if each.promoted and each.number != live]
    previous = [each.previous for each in listed if each.number == live]
    corpus.prune({each.number for each in listed} - {live, *previous, *others[:keep]})
