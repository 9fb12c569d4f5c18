"""Open the searcher that a command's options ask for."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager

from truelore.cli.output import Progress, notice
from truelore.project.project import Project
from truelore.retrieval import access
from truelore.retrieval.search import Searcher


@contextmanager
def open_searcher(project: Project, options: Namespace) -> Iterator[tuple[Searcher, list[str]]]:
    """Yield the searcher, and a list that collects the notices that it prints."""
    notices: list[str] = []

    def notify(message: str) -> None:
        notices.append(message)
        notice(message)

    view = access.view(options.access, options.focus)
    with closing(Searcher(project, notify, view)) as searcher:
        if not options.keywords:
            searcher.load_model(bool(options.batch), Progress())
        yield searcher, notices
        if not options.batch:
            searcher.precompute_verdicts()
