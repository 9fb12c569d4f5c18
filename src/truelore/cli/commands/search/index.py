"""`truelore index`."""

from argparse import ArgumentParser, Namespace
from contextlib import closing

from truelore.cli.options import add_json
from truelore.cli.output import Progress, as_json, notice
from truelore.core.formatting import pluralize
from truelore.project.project import Project
from truelore.retrieval import background_embedding
from truelore.retrieval.context import precompute
from truelore.retrieval.search import Searcher
from truelore.search.store import PROJECT

EXAMPLES = ("index",)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--keywords", action="store_true", help="skip the embeddings")
    add_json(parser)


def run(project: Project, options: Namespace) -> int:
    with closing(Searcher(project, notice)) as searcher:
        precompute.judge_all(project, searcher.store)
        if project.config.embeddings and not options.keywords and not searcher.is_empty:
            with searcher.pinned() as stores:
                released = stores.reader.coverage() if stores.reader else (0, 0)
            background_embedding.embed_everything(
                project, searcher.store, released, notice, Progress()
            )
        documents = len(searcher.store.versions(PROJECT))
        embedded, passages = searcher.store.coverage()
    if options.json:
        print(as_json({"documents": documents, "passages": passages, "embedded": embedded}))
    else:
        size = f"{pluralize(documents, 'document')}, {pluralize(passages, 'passage')}"
        print(f"{size}, {embedded:,} embedded.")
    return 0
