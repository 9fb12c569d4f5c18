"""Judge every passage ahead of need, so that searches and hooks only look verdicts up."""

import os
import time
from contextlib import closing
from itertools import islice

from truelore.core.errors import DocumentError
from truelore.project import tombstones, worktree_snapshot
from truelore.project.project import Project
from truelore.project.worktree_snapshot import WorktreeSnapshot
from truelore.retrieval import indexer
from truelore.retrieval.context import expand_learning, precomputed_cache
from truelore.retrieval.context import select as prompting
from truelore.retrieval.context.passages import Offer, completed
from truelore.retrieval.context.verdict_cache import VerdictCache
from truelore.retrieval.verdicts import Verdicts
from truelore.search.store import PROJECT, Entry, Passage, Store
from truelore.system import process
from truelore.system.dirs import cache_home
from truelore.system.lock import try_lock

# In a smaller project, the passages that searches return are soon all judged anyway.
MANY_PASSAGES = 1000
_PAUSE_SECONDS = 600
_BACKGROUND_SECONDS = 120
_BATCH = 2000
_MAX_NAMING = 4


def judge_all(project: Project, store: Store, seconds: float = float("inf")) -> None:
    """The store must be level with the project's files."""
    seen = worktree_snapshot.take(project)
    with Project(project.root) as now:
        if now.fingerprint == project.fingerprint:  # Else the glance saw a later state.
            _judge(project, store, seen, seconds, for_search=True)


def catch_up(project: Project, seen: WorktreeSnapshot) -> None:
    """Bring the index, and the verdicts that hooks use, to the state of an earlier glance."""
    with closing(indexer.open_store(project)) as store:
        indexer.update(project, store, *indexer.outdated(project, store))
        indexer.update_personal(project, store)
        _judge(project, store, seen, _BACKGROUND_SECONDS, for_search=False)


def _judge(
    project: Project, store: Store, seen: WorktreeSnapshot, seconds: float, for_search: bool
) -> None:
    deadline, passages = time.monotonic() + seconds, store.with_claims(PROJECT)
    state, naming = seen.key(), dict[str, list[tuple[int, Entry, Passage]]]()
    witnesses, resting = VerdictCache(project, lambda: state), dict[str, set[str]]()
    prompting.note_level(project, store, seen)
    with closing(Verdicts(project)) as verdicts:
        while time.monotonic() < deadline and (batch := list(islice(passages, _BATCH))):
            known = [None if for_search else witnesses.recall(*pair) for pair in batch]
            pending = [pair for pair, found in zip(batch, known, strict=True) if not found]
            fresh = iter(witnesses.judge(verdicts, pending))
            for (entry, passage), found in zip(batch, known, strict=True):
                _, named, paths = found or next(fresh)
                for path in paths:
                    resting.setdefault(path, set()).add(entry.path)
                for path in named:  # The fewer files a passage names, the more it says of each.
                    naming.setdefault(path, []).append((len(named), entry, passage))
            project.memo.save()
    pointed = {path: _most_pointed(project, each) for path, each in naming.items()}
    precomputed_cache.save(project, state, pointed, resting, is_whole=next(passages, None) is None)


def _most_pointed(project: Project, naming: list[tuple[int, Entry, Passage]]) -> list[object]:
    ranked = sorted(naming, key=lambda each: (each[0], -each[1].verified, each[1].path))
    best = {entry.path: Offer(entry, passage) for _, entry, passage in reversed(ranked)}
    paths = list(dict.fromkeys(entry.path for _, entry, _ in ranked))[:_MAX_NAMING]
    return [_packed(project, best[path]) for path in paths]


def _packed(project: Project, offer: Offer) -> list[object]:
    retracted, entry = tombstones.load(project), offer.entry
    key, tag = f"offer {entry.path} {offer.passage.line}", entry.version + retracted.fingerprint
    if not (rows := project.memo.get(key, tag)):
        found = _passages_of(project, entry.path, retracted)
        whole = (
            found if offer.passage in found and len(found) <= expand_learning.MAX_PASSAGES else []
        )
        rows = [each.packed() for each in completed(offer, whole)]
        project.memo.put(key, rows, tag)
    return list(rows)


def _passages_of(project: Project, path: str, retracted: tombstones.Tombstones) -> list[Passage]:
    from truelore.documents.document import Document
    from truelore.search import chunking
    from truelore.verify.claims import parsed_document

    try:
        document = indexer.fit_to_serve(Document.load(project.root, path), retracted)
    except DocumentError:
        return []
    return chunking.split(document, parsed_document.of_document(document).claims)


def start_if_due(project: Project, store: Store) -> None:
    """Every edit outdates the verdicts, so this work is repeated only now and then."""
    if store.coverage()[1] < MANY_PASSAGES or not os.access(project.cache_folder, os.W_OK):
        return
    if time.time() - (project.memo.get("looked ahead") or 0) > _PAUSE_SECONDS:
        project.memo.put("looked ahead", time.time())
        if process.in_foreground():
            judge_all(project, store)
        else:
            process.start(work_in_background, project.root, detach=True)


def work_in_background(folder: str) -> None:
    with try_lock(os.path.join(cache_home(), "verdicts.lock")) as taken:
        if taken:
            process.yield_to_others()
            with Project(folder) as project, closing(indexer.open_store(project)) as store:
                # Verdicts on passages that the files no longer hold must not be cached.
                indexer.update(project, store, *indexer.outdated(project, store))
                judge_all(project, store, _BACKGROUND_SECONDS)
