"""The passages for a prompt, from an index that is brought up to date if the files have changed."""

from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import takewhile

from truelore.core.errors import DocumentError
from truelore.documents.parsers import is_document
from truelore.project import distill_config, paths
from truelore.project.project import Project
from truelore.project.worktree_snapshot import WorktreeSnapshot
from truelore.retrieval import indexer
from truelore.retrieval.context import expand_learning, relevance
from truelore.retrieval.context.passages import Excerpt, is_current
from truelore.retrieval.stores import OpenStores, SearchSnapshot, without_secrets
from truelore.search.store import Passage, Store
from truelore.system import process
from truelore.system.stat import stat_key

_UP_TO_DATE = "index is up to date"
_MAX_CHANGES = 150  # More are left to the background job.


class TooManyChanges(Exception):
    """Too many documents have changed to be indexed while a hook waits."""


def for_prompt(
    project: Project,
    prompt: str,
    snapshot: Callable[[], WorktreeSnapshot],
    is_eligible: Callable[[str], bool],
) -> Iterator[list[Excerpt]]:
    """Yield what the index has now, and then a better result if it had to be updated.

    `snapshot` waits for one that is under way, and `is_eligible` tests a document's path.
    """
    with closing(OpenStores(project, is_local=True)) as open_stores:
        found = _search(project, open_stores, prompt, is_eligible)
        current = [excerpt for excerpt in found if is_current(project, excerpt)]
        yield current
        key = _index_key(project, open_stores.store, snapshot())
        if current != found or not project.memo.get(_UP_TO_DATE, key):
            update_index(project, open_stores.store, snapshot())
            yield _search(project, open_stores, prompt, is_eligible)


def _search(
    project: Project, open_stores: OpenStores, prompt: str, is_eligible: Callable[[str], bool]
) -> list[Excerpt]:
    found: list[Excerpt] = []
    with open_stores.pinned() as search_snapshot:
        for (document, _), (entry, passage, age) in relevance.best(
            search_snapshot, prompt, is_eligible
        ):
            if any(each.in_learning and each.entry == entry for each in found):
                continue
            excerpt = Excerpt(entry, passage)
            if age:
                from truelore.retrieval.hits import describe_origin

                excerpt = excerpt._replace(origin=describe_origin(entry.source, age))
            found += excerpt.expanded(_passages(search_snapshot, document))
    return [_screened(project, excerpt) if excerpt.origin else excerpt for excerpt in found]


def _screened(project: Project, excerpt: Excerpt) -> Excerpt:
    """Remove secrets from a release's passage. A clean one is remembered, to save the import."""
    if project.memo.get(key := f"clean {excerpt.passage.id}"):
        return excerpt
    passage = without_secrets(excerpt.passage)
    if passage == excerpt.passage:
        project.memo.put(key, True)
    return excerpt._replace(passage=passage)


def _passages(search_snapshot: SearchSnapshot, document: int) -> list[Passage]:
    """Return all of a document, unless it is too long to be a learning."""
    if search_snapshot.store.fetch((document, expand_learning.MAX_PASSAGES)):
        return []
    fetched = (
        search_snapshot.fetch((document, index)) for index in range(expand_learning.MAX_PASSAGES)
    )
    return [served.passage for served in takewhile(bool, fetched) if served]


def update_index(project: Project, store: Store, snapshot: WorktreeSnapshot) -> None:
    changed, removed = indexer.outdated(project, store)
    if len(changed) + len(removed) > _MAX_CHANGES and not process.in_foreground():
        raise TooManyChanges
    indexer.update(project, store, changed, removed)
    indexer.update_personal(project, store)
    mark_up_to_date(project, store, snapshot)


def mark_up_to_date(project: Project, store: Store, snapshot: WorktreeSnapshot) -> None:
    project.memo.put(_UP_TO_DATE, True, _index_key(project, store, snapshot))
    project.memo.save()


def _index_key(project: Project, store: Store, snapshot: WorktreeSnapshot) -> str:
    try:
        settings = distill_config.load(project.root)
    except DocumentError:
        settings = None
    names = (settings.knowledge_base, settings.archive) if settings else ()
    personal = [stat_key(paths.path_of(project.root, name)) for name in names]
    # A search may have indexed a state that came and went between two snapshots.
    return f"{snapshot.key(is_document)} {personal} {store.coverage()[1]}"
