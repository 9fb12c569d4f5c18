"""Find the JSON in what a model wrote."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from truelore.judge.base import JudgeError


def parse(text: str) -> Any:
    """Return the JSON, whether it stands alone, in a code fence, or after the model's reasoning."""
    for candidate in _candidates(text):
        with suppress(ValueError, RecursionError):
            answer = json.loads(candidate)
            json.dumps(answer, ensure_ascii=False).encode()  # Half a surrogate pair is unsavable.
            return answer
    raise JudgeError("the answer is not the JSON that was asked for")


def _candidates(text: str) -> Iterator[str]:
    yield text
    if text.lstrip().startswith("<think>"):
        text = text.partition("</think>")[2]
    else:  # The prompt may have opened it. A tag that the JSON quotes cannot end a line.
        text = text.split("</think>\n", 1)[-1]
    for part in (text.partition("```")[2].rpartition("```")[0], text):
        yield part[part.find("{") : part.rfind("}") + 1]
