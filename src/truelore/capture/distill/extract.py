"""Have a judge read the notes, and keep what survives verification."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from truelore.capture.distill import notes
from truelore.capture.distill.already_documented import Inferable
from truelore.capture.distill.proposals import Found
from truelore.capture.distill.read_log import Ledger
from truelore.capture.distill.validate import Screen
from truelore.capture.grounding import Grounds
from truelore.core.errors import DocumentError
from truelore.documents.document import Document, read_bytes
from truelore.judge.base import Insight, Judge, JudgeError, JudgeUnavailable
from truelore.project import paths
from truelore.project.distill_config import DistillConfig
from truelore.review.handler import Refusal
from truelore.text import secrets


class Reader:
    def __init__(self, loop: DistillConfig, grounds: Grounds, inferable: Inferable) -> None:
        self.found: list[Found] = []
        self.read: dict[str, bytes] = {}
        self.refused: list[dict[str, Any]] = []
        self.problems: list[str] = []
        self.inferable = self.bad_answers = 0
        self.stopped = ""  # Why the judge could not go on.
        self._loop, self._grounds, self._inferable = loop, grounds, inferable

    def _data(self, name: str) -> bytes:
        root = self._grounds.project.root
        return read_bytes(root, paths.path_of(root, name))

    def read_notes(
        self,
        names: Sequence[str],
        judge: Judge,
        ledger: Ledger | None,
        progress: Callable[[int, int], None],
    ) -> None:
        for done, name in enumerate(names, 1):
            try:
                data = self._data(name)
                if ledger and ledger.has_read(name, data):
                    continue
                note, loop = Document(name, data), self._loop
                if notes.has_a_keyword(note, loop):
                    insights = judge.extract(note, loop.categories, loop.language)
                    self._take(note, insights, by_the_rules=not judge.abilities.is_remote)
                self.read[name] = data
                progress(done, len(names))
            except DocumentError as error:
                self.problems.append(f"{name} was skipped: {error.cause}")
            except JudgeUnavailable as error:
                self.stopped = str(error)
                return
            except JudgeError as error:
                self.bad_answers += 1
                self.problems.append(f"{name}: {error}; nothing from it was kept")

    def read_handed_in(
        self, cited: Iterable[tuple[str, Insight]], allowed: Callable[[str], str | None]
    ) -> None:
        for file, insight in cited:
            try:
                if not (name := allowed(file)):
                    raise DocumentError(file, "it is neither a note nor a document of the project")
                self._take(Document(name, self._data(name)), [insight], by_the_rules=False)
            except DocumentError as error:
                self._refuse(file, insight, f"its source cannot be used: {error.cause}")

    def _take(self, note: Document, insights: Sequence[Insight], by_the_rules: bool) -> None:
        screen = Screen(note, self._loop.categories)
        day = notes.date_of(note, self._loop) if insights else None
        for insight in insights:
            try:
                insight = screen.passed(insight, by_the_rules)
                if not self._loop.is_personal:
                    for discrepancy in self._grounds.discrepancies(insight.text)[:1]:
                        raise Refusal(discrepancy)
            except Refusal as refusal:
                self._refuse(note.path, insight, str(refusal))
                continue
            if self._inferable.where(insight.text, besides=note.path):
                self.inferable += 1
            else:
                self.found.append(Found(note.path, str(day or ""), insight))

    def _refuse(self, file: str, insight: Insight, reason: str) -> None:
        shown = " ".join(secrets.redact(insight.text).split())[:200]
        refusal = {"text": shown, "file": file, "reason": reason}
        self.refused += [refusal] * (refusal not in self.refused[-50:])
