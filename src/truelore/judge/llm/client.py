"""Ask a model for JSON that fits a schema, through a privacy filter, a budget and a cache."""

import json
import os
from collections.abc import Callable
from contextlib import closing
from typing import Any, NamedTuple, Protocol

from truelore.judge import schemas
from truelore.judge.base import JudgeError, JudgeUnavailable
from truelore.judge.llm.privacy import PrivacyFilter
from truelore.judge.schemas import Schema
from truelore.system import cache, sqlite_cache
from truelore.system.dirs import cache_home

_CACHE_VERSION = 3
_BYTES_PER_TOKEN = 3  # On the safe side for English, and about right for Japanese.


class Question(NamedTuple):
    instructions: str
    prompt: str  # The material to judge. It is data.
    schema: Schema

    @property
    def estimated_tokens(self) -> int:
        text = json.dumps(self, ensure_ascii=False)
        return len(text.encode(errors="replace")) // _BYTES_PER_TOKEN


class Reply(NamedTuple):
    answer: Any  # Parsed JSON, not yet checked against the schema.
    tokens: int = 0  # What the question cost in all, or 0 if that is not known.


class Backend(Protocol):
    """One way to reach a model."""

    name: str
    identity: str  # Answers are cached under it.

    def send(self, question: Question) -> Reply:
        """Raise JudgeError if this question failed, and JudgeUnavailable if all will."""


class Asker(Protocol):
    """What a judge needs of `Client`, which files of tasks and answers can also give."""

    name: str
    privacy: PrivacyFilter
    tokens_used: int

    def ask(self, instructions: str, prompt: str, schema: Schema) -> dict[str, Any]:
        """Return an answer that fits the schema, or raise JudgeError."""


class Client:
    """It cleans every prompt. Which files go into one is for the caller to ask `privacy`."""

    def __init__(
        self,
        backend: Backend,
        budget: float,
        answer_tokens: int,
        privacy: PrivacyFilter,
        notify: Callable[[str], None],
    ) -> None:
        self.name, self.privacy = backend.name, privacy
        self.tokens_used = 0
        self._backend, self._budget, self._answer_tokens = backend, budget, answer_tokens
        self._notify, self._has_shown_budget = notify, False
        self._outage: JudgeUnavailable | None = None

    def ask(self, instructions: str, prompt: str, schema: Schema) -> dict[str, Any]:
        question = Question(instructions, self.privacy.cleaned(prompt), schema)
        asked = json.dumps([self._backend.identity, question]).encode()
        path, key = os.path.join(cache_home(), "judge.db"), cache.digest(asked)
        with closing(sqlite_cache.Memo(path, _CACHE_VERSION)) as memo:
            if (stored := memo.get(key)) is not None:
                return dict(stored)
            answer = self._send(question)
            try:
                schemas.validate(answer, schema)
            except JudgeError as error:
                raise JudgeError(f"the answer does not fit the format ({error})") from None
            memo.put(key, answer)
        return dict(answer)

    def _send(self, question: Question) -> Any:
        if self._outage:
            raise self._outage
        estimate = question.estimated_tokens + self._answer_tokens
        if self.tokens_used + estimate > self._budget:
            raise JudgeUnavailable(
                f"the budget of {self._budget:,.0f} tokens allows no more; "
                "run it again to go on, or raise TRUELORE_JUDGE_BUDGET"
            )
        if not self._has_shown_budget:
            self._has_shown_budget = True
            self._notify(
                f"Asking {self.name}, within a budget of {self._budget:,.0f} tokens "
                "(TRUELORE_JUDGE_BUDGET)."
            )
        self.tokens_used += estimate  # Unless the reply says what it cost.
        try:
            reply = self._backend.send(question)
        except JudgeUnavailable as error:
            self._outage = error  # A batch of questions must not wait for it again and again.
            raise
        if reply.tokens:
            self.tokens_used += reply.tokens - estimate
        return reply.answer
