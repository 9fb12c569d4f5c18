"""The passages for a prompt, from an index that a glance shows to be level, or that is made so."""

from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import takewhile
from typing import TYPE_CHECKING

from truelore.core.errors import DocumentError
from truelore.documents.parsers import is_document
from truelore.project import distill_config, paths
from truelore.project.project import Project
from truelore.project.worktree_snapshot import WorktreeSnapshot
from truelore.retrieval import indexer
from truelore.retrieval.context import expand_learning, relevance
from truelore.retrieval.context.passages import Offer, completed, is_current
from truelore.retrieval.stores import Library, Shelf
from truelore.search.store import Passage, Store
from truelore.system import process
from truelore.system.stat import stat_key

if TYPE_CHECKING:
    from truelore.releases.store import Age

_LEVEL = "level"
_MAX_DOCUMENTS_AT_ONCE = 150  # More are left to the background.


class Backlog(Exception):
    """Too much is unindexed to be done while a hook waits."""


def offers(
    project: Project,
    prompt: str,
    look: Callable[[], WorktreeSnapshot],
    is_for: Callable[[str], bool],
) -> Iterator[list[Offer]]:
    """`look` waits for a glance that is under way, and `is_for` tests a document's path."""
    with closing(Library(project, is_local=True)) as library:
        found = _best(library, prompt, is_for)
        yield (current := [offer for offer in found if is_current(project, offer)])
        key = _level_key(project, library.store, look())
        if current != found or not project.memo.get(_LEVEL, key):
            level(project, library.store, look())
            yield _best(library, prompt, is_for)


def _best(library: Library, prompt: str, is_for: Callable[[str], bool]) -> list[Offer]:
    found: list[Offer] = []
    with library.pinned() as shelf:
        for (document, _), (entry, passage, age) in relevance.best(shelf, prompt, is_for):
            if not any(each.in_lesson and each.entry == entry for each in found):
                offer = Offer(entry, passage, _origin(entry.source, age) if age else "")
                found += completed(offer, _passages(shelf, document))
    return found


def _origin(source: str, age: "Age") -> str:
    from truelore.retrieval.hits import origin

    return origin(source, age)


def _passages(shelf: Shelf, document: int) -> list[Passage]:
    """Return all of a document, unless it is too long to be a lesson."""
    if shelf.store.fetch((document, expand_learning.MAX_PASSAGES)):
        return []
    fetched = (shelf.fetch((document, place)) for place in range(expand_learning.MAX_PASSAGES))
    return [served.passage for served in takewhile(bool, fetched) if served]


def level(project: Project, store: Store, seen: WorktreeSnapshot) -> None:
    changed, removed = indexer.outdated(project, store)
    if len(changed) + len(removed) > _MAX_DOCUMENTS_AT_ONCE and not process.in_foreground():
        raise Backlog
    indexer.update(project, store, changed, removed)
    indexer.update_personal(project, store)
    note_level(project, store, seen)


def note_level(project: Project, store: Store, seen: WorktreeSnapshot) -> None:
    project.memo.put(_LEVEL, True, _level_key(project, store, seen))
    project.memo.save()


def _level_key(project: Project, store: Store, seen: WorktreeSnapshot) -> str:
    try:
        settings = distill_config.load(project.root)
    except DocumentError:
        settings = None
    names = (settings.knowledge_base, settings.archive) if settings else ()
    outside = [stat_key(paths.path_of(project.root, name)) for name in names]
    # A search may have indexed a state that came and went between two glances.
    return f"{seen.key(is_document)} {outside} {store.coverage()[1]}"
