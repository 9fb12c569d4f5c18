"""Build the conflict finder that a command's options ask for."""

from argparse import Namespace

from truelore.cli.output import notice
from truelore.conflicts.finder import BUDGET_SECONDS, ConflictFinder
from truelore.judge import factory
from truelore.judge.llm.client import Asker
from truelore.project.project import Project

_UNLIMITED_SECONDS = 10**9


def make(project: Project, options: Namespace, files: Asker | None = None) -> ConflictFinder:
    """With `files`, every question is written or read, however long that takes."""
    seconds = options.budget or (_UNLIMITED_SECONDS if files else BUDGET_SECONDS)
    name = "local" if options.rules_only else options.judge
    if not (asker := files or factory.language_model(project, name, notice)):
        return ConflictFinder(None, seconds, options.rules_only)
    from truelore.conflicts.model_review import ModelReview
    from truelore.judge.embeddings import Embeddings

    embeddings = Embeddings(notice, project.config.embeddings)
    return ConflictFinder(ModelReview(asker, embeddings, notice), seconds)
