"""`truelore search`."""

import os
import sys
from argparse import Namespace

from truelore.cli.formatters.hits import render_hits
from truelore.cli.output import as_json, notice
from truelore.cli.searcher import open_searcher
from truelore.core.encoding import decode
from truelore.core.errors import TrueloreError
from truelore.project.project import Project
from truelore.retrieval import snippets
from truelore.retrieval.search import MAX_HITS, Hit
from truelore.system.files import read_at_most


def run(project: Project, options: Namespace) -> int:
    if bool(options.query) == bool(options.batch):
        raise TrueloreError(
            'give either a query or --batch FILE, as in: truelore search "how do we deploy?"'
        )
    if options.k > MAX_HITS:
        raise TrueloreError(f"-k can be at most {MAX_HITS:,}.")
    queries = read_batch(project, options.batch) if options.batch else [" ".join(options.query)]
    with open_searcher(project, options) as (searcher, notices):
        mode = "hybrid" if searcher.model else "keywords"
        for query in queries:

            def render(hits: list[Hit], query: str = query) -> str:
                if not (options.json or options.batch):
                    return render_hits(hits, query)
                answer = {"hits": [hit.as_json() for hit in hits], "mode": mode}
                return as_json(
                    answer if options.budget else answer | {"query": query, "notices": notices}
                )

            hits = found = searcher.search(query, options.k)
            if options.budget:
                hits = snippets.fit(found, query, options.budget, render)
            if len(hits) < len(found):
                notice(
                    f"{len(found) - len(hits)} of {len(found)} hits "
                    f"do not fit in --budget {options.budget}."
                )
            elif not hits and not searcher.is_empty and not options.batch:
                notice("No passage matches.")
            if text := render(hits):
                print(text, flush=True)
    return 0


def read_batch(project: Project, name: str) -> list[str]:
    places = [os.path.join(project.folder, name), name]
    try:
        if name == "-":
            data = read_at_most(sys.stdin.buffer, 64)
        else:
            with open(next(filter(os.path.exists, places), name), "rb") as file:
                data = read_at_most(file, 64)
        text = decode(data)[0].replace("\r\n", "\n").replace("\r", "\n")
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise TrueloreError(f"{name}: cannot read the queries: {cause}.") from None
    return text.removesuffix("\n").split("\n") if text else []
