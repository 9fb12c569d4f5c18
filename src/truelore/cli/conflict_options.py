"""Build the conflict finder that a command's options ask for."""

import sys
from argparse import Namespace

from truelore.cli import prompts
from truelore.cli.output import notice
from truelore.conflicts.finder import BUDGET_SECONDS, ConflictFinder
from truelore.judge import factory
from truelore.judge.embeddings import Embeddings
from truelore.judge.llm.file_judge import FileJudge
from truelore.judge.llm.tasks import FileClient
from truelore.models import download, nli
from truelore.project.project import Project

_UNLIMITED_SECONDS = 10**9


def make(project: Project, options: Namespace, may_ask: bool = False) -> ConflictFinder:
    embeddings = Embeddings(notice, project.config.embeddings)
    name = "local" if options.rules_only else options.judge
    judge = factory.choose(project, name, embeddings, notice)
    notices = []
    if False:
        try:
            _download_model(options.download_model, may_ask)
        except download.ModelError as error:
            limit = "Contradictions were judged by rules alone, which miss reworded ones"
            notices.append(f"{limit}: {error}")
    finder = ConflictFinder(judge, embeddings, options.budget or BUDGET_SECONDS, options.rules_only)
    finder.notices += notices
    return finder


def through_files(project: Project, options: Namespace, files: FileClient) -> ConflictFinder:
    """Neither step downloads a model, so that both choose the same pairs."""
    embeddings = Embeddings(notice, project.config.embeddings, read_only=True)
    return ConflictFinder(FileJudge(files), embeddings, options.budget or _UNLIMITED_SECONDS)


def _download_model(agreed: bool, may_ask: bool) -> None:
    model = nli.MODEL
    offer = f"the NLI model ({model.name}, {model.megabytes} MB) from {download.endpoint()}"
    if not agreed and may_ask and download.may_download() and sys.stdin.isatty():
        agreed = (prompts.ask(f"Download {offer}, once? [y/N]") or "").lower().startswith("y")
    if not agreed:
        raise download.ModelError(f"--download-model fetches {offer}")
    if not download.may_download():
        raise download.ModelError("downloads are off")
    notice(f"Downloading {offer}.")
    model.download()
