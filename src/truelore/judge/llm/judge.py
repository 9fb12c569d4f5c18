"""The judge that asks a language model."""

from collections.abc import Sequence

from truelore.documents.document import Document
from truelore.judge import schemas
from truelore.judge.base import CitedSentence, Drafts, Insight, Work
from truelore.judge.llm.client import Asker
from truelore.judge.llm.prompts import answering, drafting, extraction
from truelore.project.access_classes import PUBLIC


class ModelJudge:
    is_remote = True

    def __init__(self, client: Asker) -> None:
        self.name = client.name
        self._client, self._privacy = client, client.privacy

    @property
    def limits(self) -> list[str]:
        return []

    def may_read(self, path: str, access: str = PUBLIC) -> bool:
        return self._privacy.allows(path, access)

    def extract(
        self, note: Document, categories: Sequence[str], language: str
    ) -> Sequence[Insight]:
        questions = extraction.questions(note, categories, language, self._privacy)
        replies = (self._client.ask(*question) for question in questions)
        return [insight for answer in replies for insight in schemas.insights(answer)]

    def answer(self, question: str, passages: Sequence[str]) -> Sequence[CitedSentence]:
        reply = self._client.ask(*answering.question(question, passages, self._privacy))
        return [CitedSentence(int(s["passage"]), s["quote"], s["text"]) for s in reply["sentences"]]

    def draft(self, work: Work) -> Drafts:
        return schemas.drafts(self._client.ask(*drafting.question(work, self._privacy)))
