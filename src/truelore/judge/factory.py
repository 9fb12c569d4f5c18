"""Create the judge that `--judge` or TRUELORE_JUDGE names.

A name of None stands for TRUELORE_JUDGE. Only a command that someone ran and waits for may pass
that: hooks, servers and background jobs name the local judge.
"""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from truelore.core.errors import TrueloreError
from truelore.judge.base import Judge

if TYPE_CHECKING:
    from truelore.judge.embeddings import Embeddings
    from truelore.judge.llm.client import Client
    from truelore.project.project import Project

PROGRAMS = ("claude", "codex", "gemini")

Notify = Callable[[str], None]


def chosen_name(name: str | None) -> str:
    return (name or os.environ.get("TRUELORE_JUDGE") or "local").strip().lower()


def choose(project: "Project", name: str | None, embeddings: "Embeddings", notify: Notify) -> Judge:
    if judge := model_judge(project, name, notify):
        return judge
    from truelore.judge.local.judge import LocalJudge

    return LocalJudge(embeddings)


def model_judge(project: "Project", name: str | None, notify: Notify) -> Judge | None:
    """Return the language model's judge, or None if the choice is the local one."""
    if not (client := language_model(project, name, notify)):
        return None
    from truelore.judge.llm.judge import ModelJudge

    return ModelJudge(client)


def language_model(project: "Project", name: str | None, notify: Notify) -> "Client | None":
    """Return None for the local judge. `notify` is told the budget, and what is withheld."""
    if (name := chosen_name(name)) == "local":
        return None
    from truelore.judge.llm import settings
    from truelore.judge.llm.client import Client
    from truelore.judge.llm.privacy import PrivacyFilter

    privacy = PrivacyFilter(project, notify, public_only=name in PROGRAMS)
    if name in PROGRAMS:
        from truelore.judge.programs import registry

        budget, seconds, answer_tokens = settings.limits()
        model = os.environ.get("TRUELORE_JUDGE_MODEL", "").strip()
        program = registry.PROGRAMS[name](model, seconds)
        return Client(program, budget, answer_tokens + program.overhead_tokens, privacy, notify)
    if name not in settings.PROVIDERS:
        known = ", ".join(("local", *PROGRAMS, *settings.PROVIDERS))
        raise TrueloreError(f"TRUELORE_JUDGE must be one of {known}, not `{name}`.")
    from truelore.judge.llm.endpoint import Endpoint

    chosen = settings.from_environment(name)
    return Client(Endpoint(chosen), chosen.budget, chosen.answer_tokens, privacy, notify)
