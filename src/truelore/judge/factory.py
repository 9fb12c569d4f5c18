"""Create the judge that `--judge` or TRUELORE_JUDGE names."""

import os
from typing import TYPE_CHECKING

from truelore.core.errors import TrueloreError
from truelore.judge.base import Judge

if TYPE_CHECKING:
    from truelore.judge.embeddings import Embeddings


def choose(name: str | None, embeddings: "Embeddings") -> Judge:
    if judge := endpoint(name):
        return judge
    from truelore.judge.local.judge import LocalJudge

    return LocalJudge(embeddings)


def endpoint(name: str | None = None) -> Judge | None:
    """Return the endpoint's judge, or None if the choice is the local one. It loads no model."""
    name = (name or os.environ.get("TRUELORE_JUDGE") or "local").strip().lower()
    if name == "local":
        return None
    from truelore.judge.llm import judge, settings

    if name not in settings.PROVIDERS:
        raise TrueloreError(f"TRUELORE_JUDGE must be local, openai or anthropic, not `{name}`.")
    return judge.EndpointJudge(settings.from_environment(name))
