"""The index of a project's own files, through the `Store` interface."""

from contextlib import closing

import pytest

from truelore.documents.document import Document
from truelore.models.embedding import DIMENSIONS
from truelore.search import chunking, ranking, tokenize
from truelore.search.sqlite_index import SqliteIndex
from truelore.search.store import PROJECT, DocumentEntry, View

VECTOR = bytes([1]) * DIMENSIONS


@pytest.fixture
def store(tmp_path):
    with closing(SqliteIndex(str(tmp_path))) as opened:
        yield opened


def entry(path, text, source=PROJECT, **details):
    return DocumentEntry(source, path, text, **details), chunking.split(
        Document(path, text.encode())
    )


def found(store, query, vector=None, **view):
    ranked = ranking.rank(store, tokenize.parse(query), vector, View(**view), 10)
    return sorted(store.fetch(key)[0].path for key, _ in ranked)


@pytest.mark.parametrize("vector", [None, VECTOR], ids=["keywords", "hybrid"])
def test_access_filters_before_ranking(store, vector):
    hidden = [entry(f"{n}.md", "heron heron", access="board") for n in range(100)]
    store.update(PROJECT, [*hidden, entry("open.md", "a heron among other birds")], [])
    for document in store.unembedded(200, newest_first=True):
        store.add_vectors(document, [VECTOR])
    assert found(store, "heron", vector) == ["open.md"]
    assert "open.md" not in found(store, "heron", vector, access=("board",))


def test_a_failed_update_changes_nothing(store):
    def failing():
        yield entry("a.md", "egret")
        raise OSError

    store.update(PROJECT, [entry("a.md", "heron"), entry("b.md", "heron")], [])
    with pytest.raises(OSError):
        store.update(PROJECT, failing(), ["b.md"])
    assert (found(store, "heron"), found(store, "egret")) == (["a.md", "b.md"], [])


def test_sources_are_independent(store):
    store.update(PROJECT, [entry("a.md", "heron")], [])
    store.update("wiki", [entry("a.md", "egret", "wiki")], [])
    store.update(PROJECT, [], ["a.md"])
    assert (store.versions(PROJECT), found(store, "egret")) == ({}, ["a.md"])


def test_vectors_for_a_replaced_document_are_dropped(store):
    store.update(PROJECT, [entry("a.md", "heron")], [])
    (old,) = store.unembedded(1, newest_first=True)
    store.update(PROJECT, [entry("a.md", "egret")], [])
    store.add_vectors(old, [VECTOR])
    assert store.coverage() == (0, 1)
