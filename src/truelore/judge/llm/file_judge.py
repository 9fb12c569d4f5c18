"""The judge behind `--tasks` and `--answers`, which goes on when a question has no answer."""

from collections.abc import Sequence

from truelore.documents.document import Document
from truelore.judge import schemas
from truelore.judge.base import Comparison, Drafts, Insight, Unanswered, Work
from truelore.judge.llm.judge import ModelJudge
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

    def start_revision(self) -> bool:
        return self._files.start_revision()

    def extract(
        self, note: Document, categories: Sequence[str], language: str
    ) -> Sequence[Insight]:
        found, is_whole = [], True
        for question in self._note_questions(note, categories, language):
            try:
                found += schemas.insights(self._files.ask(*question))
            except Unanswered:
                is_whole = False
        if not is_whole:
            raise PartlyRead(found)
        return found

    def compare_if_answered(self, pair: tuple[str, str]) -> Comparison | None:
        try:
            return self.compare([pair])[0]
        except Unanswered:
            return None

    def draft(self, work: Work) -> Drafts:
        # The agent that answers adds to its own transcript, which must not make its answer stale.
        lasting = [each for each in work.passages if each.kind != "transcript"]
        subject = self._work_question(work._replace(passages=lasting)).prompt
        try:
            return schemas.drafts(self._files.ask(*self._work_question(work), subject=subject))
        except Unanswered as error:
            return Drafts([], str(error))
