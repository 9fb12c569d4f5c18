"""Hybrid search on PostgreSQL: time, recall under access filters, and readers through promotions.

The corpus is synthetic. It is built once in the work folder, which takes minutes.
"""

import multiprocessing
import os
import re
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import harness
import numpy as np
import postgres_data as data

from truelore.models import embedding
from truelore.project.project import Project
from truelore.releases import factory as corpora
from truelore.releases.store import Corpus, SourceItem, SourceStatus
from truelore.retrieval.search import ranked_hits
from truelore.retrieval.stores import OpenStores
from truelore.search.store import View
from truelore.search.vectors import unit_rows
from truelore.system.parallel import cores

_VIEWS = [View(tuple(data.CLASSES)), *(View((name,)) for name in data.CLASSES)]
_CLIENTS, _PROMOTIONS, _MARKED = 32, 3, 10


class QueryVectors:
    """Gives the synthetic vector, after the time that the real model takes, if it is installed."""

    def __init__(self, questions: dict[str, bytes], is_real: bool) -> None:
        self._vectors, self._model = questions, embedding.Embedder() if is_real else None

    def embed(self, text: str) -> bytes:
        if self._model:
            self._model.embed(text)
        return self._vectors[text]


@contextmanager
def server(folder: Path) -> Iterator[None]:
    script = harness.TRUELORE.with_name("postgres")
    url = subprocess.check_output([script, "start", folder], text=True).strip()
    os.environ["TRUELORE_DATABASE_URL"] = url
    try:
        yield
    finally:
        subprocess.run([script, "stop", folder], check=True)


def promote(corpus: Corpus) -> None:
    offered = [item.document for name in data.CLASSES for item in corpus.items(name).values()]
    previous, staged = corpus.live(), corpus.stage(offered).number
    assert corpus.switch(staged, previous, {}, {"inputs": ""})
    corpus.prune({release.number for release in corpus.releases()} - {staged})


def store(folder: str, numbers: range) -> None:
    with corpora.opened(Project(folder)) as corpus:
        if not any(corpus.items(name, [f"{numbers[0]}.md"]) for name in data.CLASSES):
            batch = map(data.document, numbers)
            corpus.save(
                (SourceItem(each.version.source, each.version.name), each) for each in batch
            )


def build(project: Project, corpus: Corpus, passages: int) -> None:
    started, numbers = time.monotonic(), data.numbers(passages)
    for name in data.CLASSES:
        corpus.set_source_status(name, SourceStatus(name))
    with multiprocessing.get_context("spawn").Pool(cores()) as pool:
        batches = [(project.root, numbers[at : at + 1000]) for at in numbers[::1000]]
        pool.starmap(store, batches, chunksize=1)
    stored = time.monotonic()
    promote(corpus)
    print(f"Stored in {stored - started:.0f} s, and indexed in {time.monotonic() - stored:.0f} s\n")


def print_sizes(corpus: Corpus) -> None:
    query = """
        SELECT relname, pg_table_size(oid) >> 20, pg_indexes_size(oid) >> 20 FROM pg_class
        WHERE relnamespace = current_schema::regnamespace AND relkind = 'r'
        AND pg_total_relation_size(oid) > 1e6 ORDER BY 2 DESC
    """
    print(f"{corpus.coverage()[1]:,} passages in {len(corpus.versions()):,} documents\n")
    harness.print_table(("Table", "MB", "Indexes, MB"), corpus.database.rows(query))


def exact(corpus: Corpus, vectors: list[bytes]) -> dict[View, list[tuple[set, set]]]:
    """Compare each question with every vector. Return its ten best documents, and passages."""
    asked, cosines, owners, classes = unit_rows(b"".join(vectors)), [], [], []
    query = """
        SELECT number, access, matrix FROM matrices JOIN documents USING (number)
        JOIN members USING (number) WHERE release = %s
    """
    for number, access, matrix in corpus.database.rows(query, corpus.live()):
        cosines.append(unit_rows(matrix) @ asked.T)
        owners.append(number)
        classes.append(access)
    scores = np.array([each[0] + each.max(axis=0) for each in cosines]).T
    sizes = [len(each) - 1 for each in cosines]
    keys = [(n, place) for n, size in zip(owners, sizes, strict=True) for place in range(size)]
    passages = np.concatenate([each[1:] for each in cosines]).T.copy()

    def best(row: np.ndarray, among: np.ndarray, names: list) -> set:
        return {names[at] for at in among[np.argpartition(-row[among], 10)[:10]]}

    truth = {}
    for view in _VIEWS:
        is_shown = np.isin(classes, view.access)
        shown, within = np.flatnonzero(is_shown), np.flatnonzero(np.repeat(is_shown, sizes))
        truth[view] = [
            (best(by_document, shown, owners), best(by_passage, within, keys))
            for by_document, by_passage in zip(scores, passages, strict=True)
        ]
    return truth


def recall(
    open_stores: OpenStores, vectors: list[bytes], truth: list[tuple[set, set]]
) -> list[str]:
    documents = passages = 0
    for vector, (best_documents, best_passages) in zip(vectors, truth, strict=True):
        with open_stores.pinned() as snapshot:
            found = snapshot.reader.nearest(
                vector, snapshot.view, 60, ()
            )  # As deep as ranking asks.
        documents += len(best_documents.intersection(list(found)[:10]))
        passages += sum(number in found for number, _ in best_passages)
    return [f"{count / 10 / len(vectors):.3f}" for count in (documents, passages)]


def times(
    open_stores: OpenStores, questions: dict[str, bytes], embeddings: QueryVectors
) -> list[str]:
    seconds = []
    for text in questions:
        started = time.perf_counter()
        with open_stores.pinned() as snapshot:
            assert snapshot.release, open_stores.problem
            ranked_hits(snapshot, text, 10, embeddings)
        seconds.append(time.perf_counter() - started)
    return [f"{value * 1000:.0f}" for value in (seconds[0], *np.percentile(seconds, (50, 95)))]


def mark(corpus: Corpus) -> None:
    """Promote a release in which a few documents name it."""
    text = [f"beacon edition{(corpus.live() or 0) + 1}"]
    marked = [data.content(f"b{n}", "public", "", text, [bytes([1]) * 384]) for n in range(_MARKED)]
    corpus.save((SourceItem("public", each.version.name), each) for each in marked)
    promote(corpus)


def client(folder: Path, questions: dict[str, bytes], is_over, ready, results) -> None:
    counts, embeddings = Counter(), QueryVectors(questions, False)
    with closing(OpenStores(Project(folder))) as open_stores:
        ready.wait()
        texts = list(questions)
        while not is_over.is_set():
            try:
                with open_stores.pinned() as snapshot:
                    text = texts[(os.getpid() * 7 + counts["searches"]) % len(texts)]
                    hits = ranked_hits(snapshot, text, 10, embeddings)
                    beacons = " ".join(hit.text for hit in ranked_hits(snapshot, "beacon", 20))
                counts["errors"] += not (hits and snapshot.release)
                counts["mixed"] += re.findall(r"\d+", beacons) != [str(snapshot.release)] * _MARKED
                counts[f"release {snapshot.release}"] += 1
            except Exception:
                counts["errors"] += 1
            counts["searches"] += 1
    results.put(counts)


def through_promotions(project: Project, corpus: Corpus, questions: dict[str, bytes]) -> None:
    mark(corpus)
    spawn = multiprocessing.get_context("spawn")
    is_over, ready, results = spawn.Event(), spawn.Barrier(_CLIENTS + 1), spawn.Queue()
    for _ in range(_CLIENTS):
        spawn.Process(
            target=client, args=(project.root, questions, is_over, ready, results)
        ).start()
    ready.wait()
    started = time.monotonic()
    for _ in range(_PROMOTIONS):
        mark(corpus)
    time.sleep(5)
    is_over.set()
    counts = sum((results.get() for _ in range(_CLIENTS)), Counter())
    row = [counts[key] for key in ("searches", "errors", "mixed")]
    seen = sum(key.startswith("release") for key in counts)
    harness.print_table(
        ("Clients", "Seconds", "Releases seen", "Searches", "Errors", "Mixed"),
        [(_CLIENTS, f"{time.monotonic() - started:.0f}", seen, *row)],
    )


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--passages", type=int, default=500_000)
    parser.add_argument("--questions", type=int, default=200)
    parser.add_argument("--only", choices=("build", "search", "promotions"))
    options = parser.parse_args()
    (folder := options.work / "postgres-reader").mkdir(parents=True, exist_ok=True)
    project, is_real = Project(folder), embedding.MODEL.is_installed()
    harness.print_baseline(options.work)
    step = max(1, options.passages // 10 // options.questions)
    questions = dict(data.question(n * step) for n in range(options.questions))
    with server(options.work / f"postgres-{options.passages}"), corpora.opened(project) as corpus:
        if not corpus.live():
            build(project, corpus, options.passages)
        print_sizes(corpus)
        if options.only in (None, "search"):
            vectors, embeddings = list(questions.values()), QueryVectors(questions, is_real)
            rows = []
            for view, truth in exact(corpus, vectors).items():
                share = f"{sum(data.CLASSES[name] for name in view.access):.0%}"
                with closing(OpenStores(project, view)) as open_stores:
                    timed = times(open_stores, questions, embeddings)
                    rows.append((share, *timed, *recall(open_stores, vectors, truth)))
            print(f"Embedding the question is {'' if is_real else 'not '}included.\n")
            header = "First, ms", "Median, ms", "p95, ms", "Recall@10, documents", "Passages"
            harness.print_table(("Visible", *header), rows)
        if options.only in (None, "promotions"):
            through_promotions(project, corpus, questions)
    print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
