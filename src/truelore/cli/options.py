"""The conflict finder that a command's options ask for."""

import argparse
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from truelore.cli import input
from truelore.cli.output import Progress, notice
from truelore.conflicts.finder import BUDGET_SECONDS, Finder
from truelore.judge import factory as choice
from truelore.judge.embeddings import Meaning
from truelore.models import download, nli
from truelore.project.project import Project
from truelore.retrieval import access
from truelore.retrieval.search import Searcher

# Takes a command's name, its summary and examples, and returns its parser.
Command = Callable[..., argparse.ArgumentParser]

JUDGES = ("local", "openai", "anthropic")


def add_access(add: Callable[..., object]) -> None:
    add("--access", action="append", metavar="CLASS", help="also read this class; repeatable")


def positive(text: str) -> int:
    if not text.isdecimal() or len(text) > 9 or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


@contextmanager
def opened(project: Project, options: Namespace) -> Iterator[tuple[Searcher, list[str]]]:
    """Yield it with the notices that it has printed."""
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
            searcher.look_ahead()


def make(project: Project, options: Namespace, may_ask: bool = False) -> Finder:
    meaning = Meaning(notice, project.config.embeddings)
    judge = choice.choose("local" if options.rules_only else options.judge, meaning)
    model, obstacle = nli.MODEL, ""
    if not (options.rules_only or judge.abilities.compares):
        offer = (
            f"the inference model ({model.name}, {model.megabytes} MB) from {download.endpoint()}"
        )
        agrees = options.download_model
        if not agrees and may_ask and download.may_download() and sys.stdin.isatty():
            agrees = (input.ask(f"Download {offer}, once? [y/N]") or "").lower().startswith("y")
        try:
            if not agrees:
                raise download.ModelError(f"--download-model fetches {offer}")
            if not download.may_download():
                raise download.ModelError("downloads are off")
            notice(f"Downloading {offer}.")
            model.download()
        except download.ModelError as error:
            obstacle = (
                f"Contradictions were judged by rules alone, which miss reworded ones: {error}"
            )
    finder = Finder(judge, meaning, options.budget or BUDGET_SECONDS, options.rules_only)
    finder.notices += [obstacle] * bool(obstacle)
    return finder
