"""The conflict finder that a command's options ask for."""

import sys
from argparse import Namespace

from truelore.cli import input
from truelore.cli.output import notice
from truelore.conflicts.finder import BUDGET_SECONDS, Finder
from truelore.judge import factory as choice
from truelore.judge.embeddings import Meaning
from truelore.models import download, nli
from truelore.project.project import Project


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
