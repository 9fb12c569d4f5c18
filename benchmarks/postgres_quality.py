"""Rank one release in the embedded store and, after moving it in, in PostgreSQL."""

import os
import shutil
from contextlib import closing
from pathlib import Path

import corpora as sets
import harness
import ir_measures
from postgres_speed import QueryVectors, server

from truelore.models.embedding import Embedder
from truelore.project.project import Project
from truelore.refresh import convert, database
from truelore.releases import factory as corpora
from truelore.releases.postgres import vector_search
from truelore.releases.store import DocumentVersion, SourceItem
from truelore.retrieval.search import ranked_hits
from truelore.retrieval.stores import OpenStores
from truelore.search import embed_passages

_PASSAGES = 30  # Hits are passages, so it takes more than ten to reach ten documents.


def release(project: Project, corpus: sets.Corpus, model: Embedder | None) -> None:
    """Store every document, so that no duplicate is folded and nothing is quarantined."""
    with corpora.opened(project) as store:
        if not store.live():
            blank = DocumentVersion(0, "set", "", "", "public", "", "", "", 1.0, 1.0, "", b"", "")
            store.save(
                (
                    SourceItem("set", path),
                    convert.content_of(blank._replace(path=path), sets.markdown(each)),
                )
                for path, each in corpus.documents.items()
            )
            store.switch(store.stage(store.versions()).number, None, {}, {"inputs": ""})
        if model:
            embed_passages.fill(store, model, os.cpu_count() or 1)


def ndcg(project: Project, corpus: sets.Corpus, embeddings: QueryVectors | None) -> str:
    run = {}
    with closing(OpenStores(project)) as open_stores:
        for name, text in corpus.queries.items():
            with open_stores.pinned() as snapshot:
                assert snapshot.release, open_stores.problem
                paths = dict.fromkeys(
                    h.path for h in ranked_hits(snapshot, text, _PASSAGES, embeddings)
                )
            run[name] = {corpus.documents[path]["_id"]: -rank for rank, path in enumerate(paths)}
    (score,) = ir_measures.calc_aggregate([ir_measures.nDCG @ 10], corpus.relevant, run).values()
    return f"{score:.4f}"


def nearest(project: Project, vectors: list[bytes]) -> list[set[int]]:
    with closing(OpenStores(project)) as open_stores, open_stores.pinned() as snapshot:
        return [
            set(list(snapshot.reader.nearest(each, snapshot.view, 60, ()))[:10]) for each in vectors
        ]


def compare(corpus: sets.Corpus, work: Path, model: Embedder | None) -> None:
    (folder := work / f"postgres-{corpus.name}").mkdir(parents=True, exist_ok=True)
    harness.git(folder, "init", "-q")
    os.environ.pop("TRUELORE_DATABASE_URL", None)
    release(project := Project(folder), corpus, model)
    vectors = {text: model.embed(text) for text in corpus.queries.values()} if model else {}

    def row(store: str) -> list[str]:
        keywords = [corpus.name, store, ndcg(project, corpus, None)]
        if not model:
            return [*keywords, "", ""]
        found = nearest(project, list(vectors.values()))
        recall = sum(len(a & b) for a, b in zip(found, exact, strict=True)) / 10 / len(found)
        return [*keywords, ndcg(project, corpus, QueryVectors(vectors, False)), f"{recall:.3f}"]

    exact = nearest(project, list(vectors.values()))
    rows = [row("embedded")]
    shutil.rmtree(work / "postgres-quality", ignore_errors=True)
    with server(work / "postgres-quality"):
        database.import_embedded(project, lambda *_: None)
        rows.append(row("PostgreSQL"))
        if model:  # A corpus of this size is not given the graph unasked.
            limits = vector_search.MAX_EXACT_SECTIONS, vector_search.STEP_COST
            vector_search.MAX_EXACT_SECTIONS = vector_search.STEP_COST = 0
            with corpora.opened(project) as store:
                store.prune(())
            rows.append(row("PostgreSQL, through HNSW"))
            vector_search.MAX_EXACT_SECTIONS, vector_search.STEP_COST = limits
    harness.print_table(("Set", "Store", "nDCG@10, keywords", "Hybrid", "Vector recall@10"), rows)


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("sets", nargs="+", type=Path, help="folders in the BEIR layout")
    parser.add_argument("--keywords", action="store_true", help="embed nothing")
    options = parser.parse_args()
    for corpus in map(sets.load, options.sets):
        compare(corpus, options.work, None if options.keywords else Embedder())


if __name__ == "__main__":
    main()
