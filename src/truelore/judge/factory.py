"""Create the judge that `--judge` or TRUELORE_JUDGE names."""

import os
from typing import TYPE_CHECKING

from truelore.core.errors import TrueloreError
from truelore.judge.base import Judge

if TYPE_CHECKING:
    from truelore.judge.embeddings import Embeddings
    from truelore.judge.llm.client import Client


def choose(name: str | None, embeddings: "Embeddings") -> Judge:
    if judge := endpoint(name):
        return judge
    from truelore.judge.local.judge import LocalJudge

    return LocalJudge(embeddings)


def endpoint(name: str | None = None) -> Judge | None:
    """Return the language model's judge, or None if the choice is the local one."""
    if not (client := language_model(name)):
        return None
    from truelore.judge.llm.judge import ModelJudge

    return ModelJudge(client)


def language_model(name: str | None) -> "Client | None":
    name = (name or os.environ.get("TRUELORE_JUDGE") or "local").strip().lower()
    if name == "local":
        return None
    from truelore.judge.llm import settings
    from truelore.judge.llm.client import Client
    from truelore.judge.llm.endpoint import Endpoint

    if name not in settings.PROVIDERS:
        raise TrueloreError(f"TRUELORE_JUDGE must be local, openai or anthropic, not `{name}`.")
    chosen = settings.from_environment(name)
    return Client(Endpoint(chosen), chosen.budget, chosen.answer_tokens)
