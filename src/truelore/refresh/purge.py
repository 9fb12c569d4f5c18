"""Remove text from every release: what was retracted, and what is past its source's retention."""

import os
import time
from collections.abc import Mapping

from truelore.project import source_registry
from truelore.project.project import Project
from truelore.project.source_registry import Source
from truelore.project.tombstones import Tombstones, of_files
from truelore.refresh import convert
from truelore.releases.store import Corpus, Version
from truelore.system import sqlite_cache
from truelore.system.parallel import map_in_order

_BATCH = 2000


def retracted(corpus: Corpus, tombstones: Tombstones) -> list[Version]:
    """Return the versions that lost text. Each is looked at once for each set of tombstones."""
    if not tombstones or tombstones.problems:
        return []
    versions = [v for v in corpus.versions().values() if v.tombstones != tombstones.fingerprint]
    touched: list[Version] = []
    for first in range(0, len(versions), _BATCH):
        batch = versions[first : first + _BATCH]
        jobs = [(corpus.text(version.number), tombstones.files) for version in batch]
        kept = zip(batch, map_in_order(_cleared, jobs), strict=True)
        cut = {version: text for version, text in kept if text != ""}
        corpus.rewrite(
            [convert.content_of(version, text) for version, text in cut.items() if text],
            [version.number for version, text in cut.items() if text is None],
        )
        touched += cut
    corpus.mark_cleared([version.number for version in versions], tombstones.fingerprint)
    return touched


def erase(project: Project, corpus: Corpus) -> bool:
    """Leave no byte of removed text in the corpus, nor in what was worked out from it."""
    sqlite_cache.discard(os.path.join(project.cache_folder, "disputes.db"))
    return corpus.erase()


def _cleared(job: tuple[str, tuple[str, ...]]) -> str | None:
    """Return what is left, None if nothing is, and "" if nothing had to go."""
    kept = convert.without_retracted(job[0], of_files(job[1]))
    return "" if kept == job[0] else kept


def expired(corpus: Corpus, registry: Mapping[str, Source]) -> list[Version]:
    """Remove and return the versions that their source has not been seen to hold for too long."""
    limits = {
        s.id: time.time() - source_registry.seconds(s.retention)
        for s in registry.values()
        if s.retention
    }
    if not limits:
        return []
    standings = corpus.standings()
    current = {
        item.document: item.confirmed(standings[name].listed if name in standings else 0)
        for name in limits
        for item in corpus.items(name).values()
    }
    old = [
        version
        for number, version in corpus.versions().items()
        if current.get(number, version.checked) < limits.get(version.source, 0)
    ]
    if old:
        corpus.rewrite([], [version.number for version in old])
    return old
