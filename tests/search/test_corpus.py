"""The contract of `Corpus`, which both stores of releases must keep."""

import random
import time
from contextlib import closing

import databases
import pytest
from handbooks import page

from truelore.models.embedding import DIMENSIONS
from truelore.project.project import Project
from truelore.refresh import convert
from truelore.releases import factory
from truelore.releases.store import DocumentVersion, FetchJob, SourceItem, SourceStatus
from truelore.search import ranking, tokenize
from truelore.search.multi_store import MultiStore
from truelore.search.store import View

EVERYONE, STAFF = View(), View(("public", "staff"))
TEXTS = {
    "broker.md": "# Broker\n\nWe pin the broker at 3.11.4.\n\n## Queues\n\nSee `retryQueue`.\n",
    "desks.md": "# Desks\n\nFloor 4 has 11 desks and 3 doors.\n\n```sh\nmake desks doors\n```\n",
    "backup.md": "# 备份\n\n部署前必须备份数据库。\n",
    "keys.md": "# Signing keys\n\nThe café rotates its signing keys, and signs its rotations.\n",
    "long.md": f"# Long\n\n{'x' * 200} {'word ' * 5000} end of it.\n",
    "empty.md": "",
}
QUERIES = [
    *("3.11.4", "retry queue", "retryQueue", "数据库 快照", "cafe rotating key", "make doors"),
    *("broker", "backup", "x" * 200, "word", "the finance team signs each invoice", "absent"),
]


@pytest.fixture(params=databases.STORES)
def store(request, monkeypatch, isolated):
    yield from databases.each_store(request, monkeypatch)


@pytest.fixture
def project(store, folder):
    return Project(folder.path)


@pytest.fixture
def corpus(project):
    with factory.opened(project) as opened:
        yield opened


def vector(seed):
    return random.Random(seed).randbytes(DIMENSIONS)


def content(name, text, source="book", access="public", number=0):
    origin = source, name, f"{source}/{name}", access, "place", "checksum", "parser"
    made = convert.content_of(DocumentVersion(number, *origin, 1.0, 2.0, "", b"", ""), text)
    return made._replace(vectors=[vector(passage.embedding_text) for passage in made.passages])


def save(corpus, texts, source="book", access="public"):
    corpus.set_source_status(source, SourceStatus(access))
    corpus.save(
        (SourceItem(source, n), content(n, text, source, access)) for n, text in texts.items()
    )


def promote(corpus):
    offered = [i.document for name in corpus.source_statuses() for i in corpus.items(name).values()]
    number = corpus.stage(offered).number
    assert corpus.switch(number, corpus.live(), {"release": number}, {"inputs": ""})
    return number


def scores(reader, query, view=EVERYONE, embeddings=None):
    ranked = ranking.rank(MultiStore([reader], view), tokenize.parse(query), embeddings, view, 10)
    return {(reader.fetch(key)[0].path, key[1]): score for key, score in ranked}


def found(reader, query, view=EVERYONE, embeddings=None, release=None):
    with reader.pinned(release):
        return list(dict.fromkeys(path for path, _ in scores(reader, query, view, embeddings)))


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("3.11.4", "broker.md"),
        ("retry queue", "broker.md"),
        ("数据库 快照", "backup.md"),
        ("cafe rotating", "keys.md"),
        ("backup", "backup.md"),
        ("x" * 200, "long.md"),
    ],
    ids=lambda value: value[:12],
)
def test_words_phrases_and_names_find_their_document(corpus, query, name):
    save(corpus, TEXTS)
    promote(corpus)
    assert found(corpus, query)[0] == f"book/{name}"


def test_scores_are_those_of_an_embedded_corpus(corpus, tmp_path):
    with factory.embedded(str(tmp_path / "model.db")) as model:
        for each in (corpus, model):
            save(each, TEXTS)
            save(each, {f"p{number}.md": page(number) for number in range(40)})
            promote(each)
        with corpus.pinned(), model.pinned():
            for query in QUERIES:
                for embeddings in (None, vector(query)):
                    expected = scores(model, query, embeddings=embeddings)
                    assert scores(corpus, query, embeddings=embeddings) == pytest.approx(
                        expected, abs=1e-6
                    )


def test_a_vector_finds_the_passage_among_many(corpus):
    save(corpus, {f"p{number}.md": f"Page {number}.\n" for number in range(300)})
    promote(corpus)
    embeddings = content("p77.md", "Page 77.\n").vectors[0]
    assert found(corpus, "absent", embeddings=embeddings)[0] == "book/p77.md"


def test_a_version_comes_back_as_it_was_stored(corpus):
    name = "odd \udcff'%s\\.md"
    given = content(name, "# Title\n\nRun `make test` in [it](a.md).\n\n## More\n\n\\N\ttab\n")
    corpus.save([(SourceItem("book", name, "mark", checked=2.0), given)])
    (item,) = corpus.items("book").values()
    assert item == SourceItem("book", name, "mark", checked=2.0, document=item.document)
    assert (corpus.items("book", [name]), corpus.items("book", ["other"])) == ({name: item}, {})
    version = given.version._replace(number=item.document)
    stored = corpus.content(item.document)
    assert stored[:3] == (version, given.text, given.entry) and stored.vectors == given.vectors
    assert [(*p[:-1], list(p.claims)) for p in given.passages] == stored.passages
    assert corpus.versions() == {item.document: version}


def test_a_hidden_class_displaces_no_hit_and_has_no_part_in_the_idf(corpus):
    save(corpus, {"a.md": "Heron notes.\n"})
    save(corpus, {f"{n}.md": "Heron pay.\n" for n in range(200)}, "pay", "staff")
    promote(corpus)
    embeddings = content("0.md", "Heron pay.\n", "pay").vectors[0]
    assert found(corpus, "heron pay", embeddings=embeddings) == ["book/a.md"]
    with corpus.pinned():
        assert corpus.frequencies(["heron", "pay"], EVERYONE, True) == (1, {"heron": 1, "pay": 0})
        assert corpus.frequencies(["heron"], STAFF, False) == (201, {"heron": 201})
        assert not corpus.find("pay/0.md", EVERYONE) and corpus.find("pay/0.md", STAFF)
    assert found(corpus, "heron", STAFF._replace(folder="book")) == ["book/a.md"]


def test_a_new_class_reaches_an_open_reader_in_every_release(project, corpus):
    save(corpus, {"a.md": "Heron.\n"})
    first, _ = promote(corpus), promote(corpus)
    with closing(factory.reader(project)) as reader:
        assert found(reader, "heron") == found(reader, "heron", release=first) == ["book/a.md"]
        corpus.set_source_status("book", SourceStatus("staff"))
        assert found(reader, "heron") == found(reader, "heron", release=first) == []
        assert found(reader, "heron", STAFF) == ["book/a.md"]


def test_a_pinned_reader_keeps_its_release_through_promotion_and_pruning(project, corpus):
    save(corpus, {"a.md": "Heron.\n"})
    first = promote(corpus)
    with closing(factory.reader(project)) as reader:
        with reader.pinned() as pinned:
            save(corpus, {"a.md": "Egret.\n"})
            promote(corpus)
            corpus.prune([first])
            assert pinned == first and scores(reader, "heron") and not scores(reader, "egret")
        assert (found(reader, "heron"), found(reader, "egret")) == ([], ["book/a.md"])
    assert len(corpus.versions()) == 1


def test_a_candidate_is_unseen_and_only_the_expected_switch_wins(corpus):
    save(corpus, {"a.md": "Heron.\n", "b.md": "Crane.\n"})
    first = promote(corpus)
    save(corpus, {"a.md": "Egret.\n", "c.md": "Stork.\n"})
    items = corpus.items("book")
    second = corpus.stage([items["a.md"].document, items["c.md"].document, 999])
    assert second == (first + 1, first, 0, 2, {}) and found(corpus, "egret") == []
    assert corpus.switch(second.number, first, None) and corpus.live() == first
    assert not corpus.switch(second.number, None, {}) and not corpus.switch(99, first, {})
    assert corpus.switch(second.number, first, {"kind": "b"}, {"inputs": "b"})
    assert corpus.difference(first, second.number) == {
        "added": ["book/c.md"],
        "changed": ["book/a.md"],
        "removed": ["book/b.md"],
    }
    assert corpus.receipts(5) == [{"run": 2, "kind": "b"}, {"run": 1, "release": first}]
    assert corpus.receipts(5, before=2) == corpus.receipts(5)[1:] and corpus.last_run()
    assert corpus.switch(first, second.number, {}) and found(corpus, "heron") == ["book/a.md"]
    corpus.prune([first, second.number])
    assert [release.number for release in corpus.releases()] == [first]


def test_a_refused_candidate_leaves_no_trace_in_the_next(corpus):
    save(corpus, {"a.md": "Heron.\n"})
    refused = corpus.stage(corpus.versions()).number
    assert found(corpus, "heron", release=refused)
    corpus.prune([refused])
    assert found(corpus, "heron", release=corpus.stage([]).number) == []


def test_a_rollback_revives_nothing_that_was_rewritten(corpus):
    save(corpus, {"a.md": "Heron.\n\nCrane.\n", "b.md": "Heron too.\n", "c.md": "Stork.\n"})
    first, second = promote(corpus), promote(corpus)
    assert len(found(corpus, "heron")) == 2
    a, b, _ = corpus.items("book").values()
    corpus.rewrite([content("a.md", "Crane.\n", number=a.document)], [b.document])
    assert corpus.erase() and corpus.switch(first, second, {})
    assert found(corpus, "heron") == []
    assert sorted(found(corpus, "crane stork")) == ["book/a.md", "book/c.md"]
    corpus.save([(b._replace(rules="old"), None)])  # By a worker that read it before.
    assert corpus.items("book")["b.md"] == b._replace(document=None)


def test_many_small_saves_stay_searchable(corpus):
    for number in range(20):
        save(corpus, {f"{number}.md": f"Heron{number} wades.\n"})
    promote(corpus)
    corpus.prune([])
    assert len(found(corpus, "wades")) == 20 and found(corpus, "heron7") == ["book/7.md"]


def test_vectors_may_follow_later(corpus):
    given = content("a.md", "Heron.\n")
    corpus.save([(SourceItem("book", "a.md"), given._replace(vectors=()))])
    ((document, texts),) = corpus.unembedded(8, True).items()
    assert (texts, corpus.coverage()) == ([given.passages[0].embedding_text], (0, 1))
    corpus.add_vectors(document, given.vectors * 2)
    assert corpus.coverage() == (0, 1)
    corpus.add_vectors(document, given.vectors)
    assert (corpus.unembedded(8, True), corpus.coverage()) == ({}, (1, 1))


def test_one_worker_has_the_lock_and_gets_each_job_once(project, corpus):
    jobs, later = (
        [FetchJob("book", f"{number}.md", "") for number in range(25)],
        time.monotonic() + 60,
    )
    with factory.opened(project) as other:
        with corpus.lock(later) as is_ours:
            for _ in range(2):
                shares = list(corpus.claim_jobs(jobs, 10, later))
                assert sorted(job for share in shares for job in share) == sorted(jobs)
            with other.lock(0) as is_theirs:
                assert (is_ours, is_theirs) == (True, False)
        with other.lock(0) as is_theirs:
            assert is_theirs


def test_companies_share_no_document_release_or_lock(project, corpus, monkeypatch):
    save(corpus, {"a.md": "Heron.\n"})
    promote(corpus)
    for company in ("x" * 63 + "a", "x" * 63 + "b", "with.dot-and-dash"):
        monkeypatch.setenv("TRUELORE_COMPANY", company)
        assert not factory.exists(project)
        with corpus.lock(0), factory.opened(project) as other, other.lock(0) as has_lock:
            assert has_lock and not (other.live() or other.versions() or other.receipts(1))
            save(other, {"a.md": "Egret.\n"})
            promote(other)
            assert (found(other, "heron"), found(corpus, "egret")) == ([], [])
