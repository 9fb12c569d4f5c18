"""Read a file of answers, and give each to the question that has its id."""

import json
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from typing import Any, NamedTuple

from truelore.judge import schemas
from truelore.judge.base import JudgeError, Unanswered
from truelore.judge.llm import answer_text
from truelore.judge.llm.client import Question
from truelore.judge.llm.privacy import PrivacyFilter
from truelore.judge.llm.tasks import FileClient, id_of
from truelore.text import secrets

MAX_MEGABYTES = 64
MAX_LINES = 200_000


class Answer(NamedTuple):
    line: int
    id: str
    value: Any  # Not yet checked against a schema.


class Problem(NamedTuple):
    line: int
    cause: str


def parse(data: bytes) -> Iterator[Answer | Problem]:
    """Yield one result for each line that is not blank. Too many lines are a ValueError."""
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):  # As Windows PowerShell writes files.
        data = data.decode("utf-16", errors="replace").encode()
    lines = data.removesuffix(b"\n").split(b"\n", MAX_LINES)
    if len(lines) > MAX_LINES:
        raise ValueError(f"it has more than {MAX_LINES:,} lines")
    for number, line in enumerate(lines, 1):
        try:
            if text := line.decode("utf-8-sig").strip():
                yield _answer(number, json.loads(text))
        except UnicodeDecodeError:
            yield Problem(number, "the line is not UTF-8")
        except (ValueError, RecursionError):
            yield Problem(number, "the line is not JSON; put each answer on one line")


def _answer(number: int, record: Any) -> Answer | Problem:
    if not (isinstance(record, dict) and isinstance(record.get("id"), str) and "answer" in record):
        return Problem(number, "the line must be an object with a string `id` and an `answer`")
    value = record["answer"]
    try:
        value = answer_text.parse(value if isinstance(value, str) else json.dumps(value))
    except JudgeError as error:
        return Problem(number, str(error))
    return Answer(number, record["id"], value)


class AnswerReader(FileClient):
    """A bad answer is recorded in `problems`, and leaves its question unanswered."""

    def __init__(self, privacy: PrivacyFilter, data: bytes) -> None:
        super().__init__(privacy)
        self.used: dict[str, Answer] = {}
        self._waiting: dict[str, list[Answer]] = {}
        self._problems: list[Problem] = []
        self._missing: dict[str, None] = {}  # A set that keeps its order.
        self._is_revising = False
        for each in parse(data):
            if isinstance(each, Answer):
                self._waiting.setdefault(each.id, []).append(each)
            else:
                self._problems.append(each)

    def _answer(self, task_id: str, question: Question) -> dict[str, Any]:
        for answer in self._waiting.pop(task_id, ()):
            if first := self.used.get(task_id):
                cause = f"duplicate id {task_id}; the answer on line {first.line} was used"
                self._problems.append(Problem(answer.line, cause))
                continue
            try:
                schemas.validate(answer.value, question.schema)
                self.used[task_id] = answer
            except JudgeError as error:
                cause = f"the answer does not fit its schema ({secrets.redact(str(error))})"
                self._problems.append(Problem(answer.line, cause))
        if task_id in self.used:
            return dict(self.used[task_id].value)
        if not self._is_revising:
            self._missing[task_id] = None
        raise Unanswered(f"the question {task_id} has no usable answer")

    def has_answer(self, question: Question) -> bool:
        cleaned = question._replace(prompt=self.privacy.cleaned(question.prompt))
        return id_of(cleaned) in self._waiting

    def start_revision(self) -> bool:
        """An answer to a question that was settled earlier still counts, but none is missed."""
        self._is_revising = True
        return bool(self._waiting)

    @property
    def missing(self) -> list[str]:
        """The ids of the open questions that got no usable answer."""
        return list(self._missing)

    @property
    def problems(self) -> list[Problem]:
        """The lines that were not used. Read it after the last question."""
        unasked = [
            Problem(
                answer.line,
                f"stale or unknown id {secrets.redact(answer.id[:200])[:40]!r}: its material has "
                "changed, or it was not asked with these options; write the tasks again",
            )
            for answers in self._waiting.values()
            for answer in answers
        ]
        return sorted([*self._problems, *unasked])
