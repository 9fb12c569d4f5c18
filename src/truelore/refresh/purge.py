"""Remove text from every release: what was retracted, and what is past its source's retention."""

import os
import time
from collections.abc import Mapping

from truelore.project import source_registry
from truelore.project.project import Project
from truelore.project.source_registry import Source
from truelore.project.tombstones import Tombstones, of_files
from truelore.refresh import convert
from truelore.releases.store import Corpus, DocumentVersion
from truelore.system import sqlite_cache
from truelore.system.parallel import map_in_order

_BATCH = 2000


def retracted(corpus: Corpus, tombstones: Tombstones) -> list[DocumentVersion]:
    """Remove retracted text, and return the versions that had some.

    Each version is scanned only once for a given set of tombstones.
    """
    if not tombstones or tombstones.problems:
        return []
    versions = [v for v in corpus.versions().values() if v.tombstones != tombstones.fingerprint]
    touched: list[DocumentVersion] = []
    for first in range(0, len(versions), _BATCH):
        batch = versions[first : first + _BATCH]
        jobs = [(corpus.text(version.number), tombstones.files) for version in batch]
        kept = zip(batch, map_in_order(_remaining_text, jobs), strict=True)
        changed = {version: text for version, text in kept if text != ""}
        corpus.rewrite(
            [convert.content_of(version, text) for version, text in changed.items() if text],
            [version.number for version, text in changed.items() if text is None],
        )
        touched += changed
    corpus.mark_cleared([version.number for version in versions], tombstones.fingerprint)
    return touched


def erase(project: Project, corpus: Corpus) -> bool:
    """Wipe removed text from the disk. Return False if a reader of the corpus prevented it."""
    sqlite_cache.discard(os.path.join(project.cache_folder, "disputes.db"))
    return corpus.erase()


def _remaining_text(job: tuple[str, tuple[str, ...]]) -> str | None:
    """Return what is left, None if nothing is, and "" if nothing had to go."""
    text, tombstone_files = job
    kept = convert.without_retracted(text, of_files(tombstone_files))
    return "" if kept == text else kept


def expired(corpus: Corpus, registry: Mapping[str, Source]) -> list[DocumentVersion]:
    """Remove and return the versions last seen longer ago than their source's retention."""
    retaining = [source for source in registry.values() if source.retention]
    limits = {each.id: time.time() - source_registry.seconds(each.retention) for each in retaining}
    if not limits:
        return []
    listed = {name: status.listed for name, status in corpus.source_statuses().items()}
    current = {
        item.document: item.confirmed(listed.get(name, 0))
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
