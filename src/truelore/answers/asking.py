"""Answer a question from ranked passages, with citations, or say that they do not answer it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from truelore.answers import questions, support
from truelore.answers.questions import Rarity
from truelore.answers.searching import Hit

if TYPE_CHECKING:
    from truelore.judge.base import Judge
    from truelore.judge.meaning import Meaning

DEPTH = 10  # How many hits to hand in.
_ENOUGH = 0.6
_MOST_DOCUMENTS = 5


class Answer(NamedTuple):
    text: str | None  # None if the passages do not answer the question.
    citations: list[Hit]  # The best document first.

    def as_json(self) -> dict[str, Any]:
        return {"answer": self.text, "citations": [hit.as_json() for hit in self.citations]}


def answer(
    question: str,
    hits: Sequence[Hit],
    rarity: Rarity,
    meaning: "Meaning | None" = None,
    judge: "Judge | None" = None,
) -> Answer:
    found = support.candidates(questions.read(question, rarity), hits)
    if not found or found[0].support < _ENOUGH:
        return Answer(None, [])
    cited: dict[str, Hit] = {}
    for each in found:
        cited.setdefault(each.hit.path, each.hit)
    return Answer(found[0].quote.text, list(cited.values())[:_MOST_DOCUMENTS])
