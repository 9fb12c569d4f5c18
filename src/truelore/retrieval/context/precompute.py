"""Judge every passage in advance, so that searches and hooks only look verdicts up."""

import os
import time
from collections import defaultdict
from contextlib import closing, suppress
from itertools import islice

from truelore.core.errors import DocumentError
from truelore.project import tombstones, worktree_snapshot
from truelore.project.project import Project
from truelore.project.worktree_snapshot import WorktreeSnapshot
from truelore.retrieval import indexer, stores
from truelore.retrieval.context import document_text, expand_learning, precomputed_cache, select
from truelore.retrieval.context.passages import Excerpt
from truelore.retrieval.context.verdict_cache import VerdictCache
from truelore.retrieval.verdicts import Verdicts
from truelore.search.store import PROJECT, Passage, Store
from truelore.system import dry_run, process
from truelore.system.dirs import cache_home
from truelore.system.lock import try_lock
from truelore.verify.code.tree import FileReader

# In a smaller project, the passages that searches return are soon all judged anyway.
MANY_PASSAGES = 1000
_INTERVAL_SECONDS = 600
_BACKGROUND_SECONDS = 120
_BATCH = 2000
_MAX_DOCUMENTS_PER_FILE = 4


def judge_all(project: Project, store: Store, seconds: float = float("inf")) -> None:
    """The store must be up to date with the project's files."""
    snapshot = worktree_snapshot.take(project)
    with Project(project.root) as now:
        if now.fingerprint == project.fingerprint:  # Else the snapshot is of a later state.
            _judge(project, store, snapshot, seconds, for_search=True)


def update(project: Project, snapshot: WorktreeSnapshot) -> None:
    """Update the index, and the verdicts that hooks use. Take the snapshot first."""
    with closing(indexer.open_store(project)) as store:
        indexer.update(project, store, *indexer.outdated(project, store))
        indexer.update_personal(project, store)
        _judge(project, store, snapshot, _BACKGROUND_SECONDS, for_search=False)


def update_if_small(project: Project, snapshot: WorktreeSnapshot) -> None:
    """Like `update`, but only if a hook can wait for it."""
    with suppress(select.TooManyChanges), closing(indexer.open_store(project)) as store:
        select.update_index(project, store, snapshot)
        if store.coverage()[1] <= MANY_PASSAGES:
            _judge(project, store, snapshot, _BACKGROUND_SECONDS, for_search=False)


def read_documents(project: Project) -> None:
    """Cache the encoding of each indexed document, so that no hook has to detect it."""
    with closing(indexer.open_store(project)) as store:
        versions = store.versions(PROJECT) | store.versions(stores.PERSONAL)
    reader = FileReader(project)
    for name, version in versions.items():
        if not project.memo.get(f"read {name}", version):
            document_text.read(project, name)
            if project.files.versions.get(name) == version:  # The verifier has its own cache.
                reader.codec(name, version)
            project.memo.put(f"read {name}", True, version)


def _judge(
    project: Project, store: Store, snapshot: WorktreeSnapshot, seconds: float, for_search: bool
) -> None:
    """Searches have a verdict cache of their own, which only judging a passage anew fills."""
    deadline, passages = time.monotonic() + seconds, store.with_claims(PROJECT)
    key = snapshot.key()
    cache = VerdictCache(project, lambda: key)
    mentions: dict[str, list[tuple[int, Excerpt]]] = defaultdict(list)
    dependents: dict[str, set[str]] = defaultdict(set)
    select.mark_up_to_date(project, store, snapshot)
    with closing(Verdicts(project)) as verdicts:
        while time.monotonic() < deadline and (batch := list(islice(passages, _BATCH))):
            known = [(pair, None if for_search else cache.get(*pair)) for pair in batch]
            computed = iter(cache.compute(verdicts, [pair for pair, hit in known if not hit]))
            for (entry, passage), hit in known:
                _, mentioned, dependencies = hit or next(computed)
                for path in dependencies:
                    dependents[path].add(entry.path)
                for path in mentioned:
                    mentions[path].append((len(mentioned), Excerpt(entry, passage)))
            project.memo.save()
    best = {path: _most_specific(project, found) for path, found in mentions.items()}
    precomputed_cache.save(project, key, best, dependents, is_complete=next(passages, None) is None)


def _most_specific(project: Project, mentions: list[tuple[int, Excerpt]]) -> list[object]:
    """Pick one passage per document. The fewer files a passage names, the more it says of each."""
    best: dict[str, Excerpt] = {}
    for _, excerpt in sorted(mentions, key=lambda m: (m[0], -m[1].entry.verified, m[1].entry.path)):
        best.setdefault(excerpt.entry.path, excerpt)
    return [_rows(project, excerpt) for excerpt in islice(best.values(), _MAX_DOCUMENTS_PER_FILE)]


def _rows(project: Project, excerpt: Excerpt) -> list[object]:
    retracted, entry = tombstones.load(project), excerpt.entry
    key, tag = f"excerpt {entry.path} {excerpt.passage.line}", entry.version + retracted.fingerprint
    if not (rows := project.memo.get(key, tag)):
        document = _passages_of(project, entry.path, retracted)
        if excerpt.passage not in document or len(document) > expand_learning.MAX_PASSAGES:
            document = []
        rows = [each.as_row() for each in excerpt.expanded(document)]
        project.memo.put(key, rows, tag)
    return list(rows)


def _passages_of(project: Project, path: str, retracted: tombstones.Tombstones) -> list[Passage]:
    from truelore.documents.document import Document
    from truelore.search import chunking
    from truelore.verify.claims import parsed_document

    try:
        document = indexer.redacted(Document.load(project.root, path), retracted)
    except DocumentError:
        return []
    return chunking.split(document, parsed_document.of_document(document).claims)


def start_if_due(project: Project, store: Store) -> None:
    """Every edit outdates the verdicts, so this work is repeated only now and then."""
    if store.coverage()[1] < MANY_PASSAGES or not dry_run.may_write(project.cache_folder):
        return
    if time.time() - (project.memo.get("precomputed at") or 0) > _INTERVAL_SECONDS:
        project.memo.put("precomputed at", time.time())
        if process.in_foreground():
            judge_all(project, store)
        else:
            process.start(work_in_background, project.root, detach=True)


def work_in_background(folder: str) -> None:
    with try_lock(os.path.join(cache_home(), "verdicts.lock")) as taken:
        if taken:
            process.lower_priority()
            with Project(folder) as project, closing(indexer.open_store(project)) as store:
                # Verdicts on passages that the files no longer hold must not be cached.
                indexer.update(project, store, *indexer.outdated(project, store))
                judge_all(project, store, _BACKGROUND_SECONDS)
