"""The judge behind `--tasks` and `--answers`, which goes on when a question has no answer."""

from collections.abc import Sequence

from truelore.documents.document import Document
from truelore.judge import schemas
from truelore.judge.base import Drafts, Insight, Unanswered, Work
from truelore.judge.llm.judge import ModelJudge
from truelore.judge.llm.prompts import drafting, extraction
from truelore.judge.llm.tasks import FileClient


class PartlyRead(Unanswered):
    """Some part of a note has no answer. `insights` come from the other parts."""

    def __init__(self, insights: Sequence[Insight]) -> None:
        super().__init__("a part of the note has no answer")
        self.insights = insights


class FileJudge(ModelJudge):
    def __init__(self, client: FileClient) -> None:
        super().__init__(client)
        self._files = client

    def extract(
        self, note: Document, categories: Sequence[str], language: str
    ) -> Sequence[Insight]:
        found, is_whole = [], True
        for question in extraction.questions(note, categories, language, self._privacy):
            try:
                found += schemas.insights(self._files.ask(*question))
            except Unanswered:
                is_whole = False
        if not is_whole:
            raise PartlyRead(found)
        return found

    def draft(self, work: Work) -> Drafts:
        # The agent that answers adds to its own transcript, which must not make its answer stale.
        lasting = [each for each in work.passages if each.kind != "transcript"]
        subject = drafting.question(work._replace(passages=lasting), self._privacy).prompt
        question = drafting.question(work, self._privacy)
        try:
            return schemas.drafts(self._files.ask(*question, subject=subject))
        except Unanswered as error:
            return Drafts([], str(error))
