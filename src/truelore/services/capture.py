"""Run `compound` and `distill`, for the commands and for `propose`."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from truelore.capture.compound import commits
from truelore.capture.compound.run import CompoundRun
from truelore.capture.distill.run import DistillOptions, DistillRun
from truelore.capture.reference_checker import ReferenceChecker
from truelore.core.errors import TrueloreError
from truelore.judge import agent, factory
from truelore.judge.base import Drafts, Judge, JudgeError
from truelore.judge.embeddings import Embeddings
from truelore.judge.llm.file_judge import FileJudge
from truelore.judge.llm.tasks import FileClient
from truelore.project.access_classes import Reader
from truelore.project.distill_config import DistillConfig
from truelore.project.project import Project

_MAX_NOTE = 20_000
_MANY_NOTES = 100


class Capture(NamedTuple):
    checker: ReferenceChecker
    reader: Reader
    embeddings: Embeddings
    judge_name: str | None
    dry_run: bool
    notify: Callable[[str], None]
    files: FileClient | None  # If given, it stands in for the named judge.

    def _judge(self) -> Judge:
        if self.files:
            return FileJudge(self.files)
        return factory.choose(self.checker.project, self.judge_name, self.embeddings, self.notify)

    def compound(
        self, note: str, since: str | None, commit: str | None, drafts: Drafts | None, pr: str = ""
    ) -> dict[str, Any]:
        """Verify an agent's `drafts` of a learning. If they are None, the judge writes them."""
        if len(note) > _MAX_NOTE:
            raise TrueloreError(f"the note is longer than {_MAX_NOTE:,} characters. Shorten it.")
        note = note.encode(errors="replace").decode()
        finished = commits.gather(self.checker.project, since, commit, bool(note or pr))
        finished = commits.without_restricted(finished, self.reader.restrictions)
        compounding = CompoundRun(self.checker, self.reader, finished, note, pr, self.embeddings)
        if drafts is not None:
            return compounding.run(agent.NAME, drafts, [], self.dry_run)
        judge, work = self._judge(), compounding.work
        if judge.is_remote:
            work = work._replace(diff=commits.without_retracted(work.diff, self.checker.project))
        try:
            drafts = judge.draft(work)
        except JudgeError as error:
            raise TrueloreError(f"the judge failed: {error}. Nothing was stored.") from None
        return compounding.run(judge.name, drafts, judge.limits, self.dry_run)

    def distillation(self, config: DistillConfig, accept: bool, read_all: bool) -> DistillRun:
        options = DistillOptions(self.dry_run, accept, read_all)
        return DistillRun(self.checker, self.reader, config, self.embeddings, options)

    def distill_notes(
        self, distillation: DistillRun, progress: Callable[[int, int], None]
    ) -> dict[str, Any]:
        """`progress` is called only in a run that takes a while."""
        judge = self._judge()

        def report(done: int, total: int) -> None:
            if (judge.is_remote and not self.files) or total > _MANY_NOTES:
                progress(done, total)

        return distillation.from_notes(judge, report, self._start_revision)

    def _start_revision(self) -> bool:
        """A file of answers may hold some for notes that an earlier run has read."""
        return bool(self.files and self.files.start_revision())


@contextmanager
def open_capture(
    project: Project,
    reader: Reader,
    notify: Callable[[str], None],
    judge_name: str | None,
    dry_run: bool,
    files: FileClient | None = None,
) -> Iterator[Capture]:
    with closing(ReferenceChecker(project)) as checker:
        embeddings = Embeddings(notify, project.config.embeddings)
        yield Capture(checker, reader, embeddings, judge_name, dry_run, notify, files)
