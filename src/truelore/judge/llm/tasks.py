"""Put a judge's questions in a file, so that any model can answer them."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from truelore.judge.base import Unanswered
from truelore.judge.llm.client import Question
from truelore.judge.llm.privacy import PrivacyFilter
from truelore.judge.schemas import Schema
from truelore.system.cache import digest

# Control characters, what some readers take for the end of a line, and what UTF-8 cannot hold.
_TO_ESCAPE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def id_of(question: Question) -> str:
    return digest(json.dumps(question).encode())[:16]


class FileClient(ABC):
    """An `Asker` whose questions and answers go through files. It has no budget and no cache."""

    name = "file"
    tokens_used = 0

    def __init__(self, privacy: PrivacyFilter) -> None:
        self.privacy = privacy

    def ask(
        self, instructions: str, prompt: str, schema: Schema, subject: str | None = None
    ) -> dict[str, Any]:
        """Return an answer that fits the schema, or raise Unanswered.

        The question's id follows from its content. If the prompt holds background that changes
        by itself, give the rest as `subject`, and the id follows from that.
        """
        question = Question(instructions, self.privacy.cleaned(prompt), schema)
        lasting = question if subject is None else question._replace(prompt=subject)
        return self._answer(id_of(lasting), question)

    def has_answer(self, question: Question) -> bool:
        """Say whether an answer waits for it, without counting it as asked."""
        return False

    @abstractmethod
    def _answer(self, task_id: str, question: Question) -> dict[str, Any]: ...

    def start_revision(self) -> bool:
        """Call this once the open questions are asked. If it is True, ask the settled ones too."""
        return False


class TaskWriter(FileClient):
    def __init__(self, privacy: PrivacyFilter) -> None:
        super().__init__(privacy)
        self.questions: dict[str, Question] = {}

    def _answer(self, task_id: str, question: Question) -> dict[str, Any]:
        self.questions[task_id] = question
        raise Unanswered(f"the question {task_id} waits for an answer")

    def lines(self) -> Iterator[str]:
        for task_id, question in self.questions.items():
            task = {"id": task_id, "prompt": _whole_prompt(question), "schema": question.schema}
            line = json.dumps(task, ensure_ascii=False)
            yield _TO_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n"


def _whole_prompt(question: Question) -> str:
    schema = json.dumps(question.schema, ensure_ascii=False, separators=(",", ":"))
    return (
        f"{question.instructions}\n\n<material>\n{question.prompt}\n</material>\n\n"
        f"Answer only with JSON that fits this schema: {schema}"
    )
