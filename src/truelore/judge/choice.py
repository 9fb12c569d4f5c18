"""Which judge a run uses."""

import os

from truelore.core.errors import TrueloreError
from truelore.judge.base import Judge
from truelore.judge.meaning import Meaning


def choose(name: str | None, meaning: Meaning) -> Judge:
    name = (name or os.environ.get("TRUELORE_JUDGE") or "local").strip().lower()
    if name == "local":
        from truelore.judge.local.judge import LocalJudge

        return LocalJudge(meaning)
    from truelore.judge.endpoint import judge, settings

    if name not in settings.PROVIDERS:
        raise TrueloreError(f"TRUELORE_JUDGE must be local, openai or anthropic, not `{name}`.")
    return judge.EndpointJudge(settings.from_environment(name))
