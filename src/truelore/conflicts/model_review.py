"""Have a language model read the shortlist of similar statements, each pair once.

A small inference model is no substitute: among a handbook's 400 likeliest pairs, DeBERTa-v3-xsmall
reported about two false conflicts for each real one.
"""

from collections.abc import Callable, Collection, Mapping, Sequence

from truelore.conflicts import question, scope, shortlist
from truelore.conflicts.candidates import Conflict
from truelore.conflicts.question import Group, Verdict
from truelore.conflicts.readings import Key, Readings, key_of
from truelore.conflicts.statements import Statement
from truelore.core.formatting import pluralize
from truelore.judge.base import JudgeError, JudgeUnavailable, Unanswered
from truelore.judge.embeddings import Embeddings
from truelore.judge.llm.client import Asker
from truelore.judge.llm.tasks import FileClient
from truelore.system import progress
from truelore.text import statement_diff, words

_MANY_STATEMENTS = 5000
_FEW_WORDS = 4


class OutOfTime(Exception):
    pass


class ModelReview:
    def __init__(self, asker: Asker, embeddings: Embeddings, notify: Callable[[str], None]) -> None:
        self.name = asker.name
        self.notices: list[str] = []
        self.is_complete = True
        self._asker, self._embeddings, self._notify = asker, embeddings, notify

    def may_read(self, path: str) -> bool:
        return self._asker.privacy.allows(path)

    def read(
        self,
        statements: Sequence[Statement],
        chosen: Collection[str],
        suspects: Sequence[Conflict],
        readings: Readings,
        has_time: Callable[[], bool],
    ) -> None:
        """Ask about the open pairs with a side in a `chosen` file, and save the verdicts.

        The `suspects`, which rules found, come first.
        """
        self._revisit(readings, {key_of(each): each for each in statements})
        try:
            similar = self._similar(statements, chosen, has_time)
        except OutOfTime:
            self._stop("the statements are not all embedded and compared yet")
            similar = []
        answered = (r for r in readings if r.judge == self.name and r.verdicts is not None)
        done = {pair for reading in answered for pair in reading.pairs()}
        pairs = [*(each[:2] for each in suspects), *similar]
        waiting = [pair for pair in pairs if frozenset(map(key_of, pair)) not in done]
        batches = list(question.batches(question.grouped(waiting)))
        for count, groups in enumerate(progress.each("Questions for the judge", batches)):
            left = f"{pluralize(len(batches) - count, 'question')} left"
            if count and not has_time():
                self._stop(f"the time is up, with {left}")
                break
            try:
                verdicts = self.ask(groups)
            except JudgeUnavailable as error:
                self._stop(f"the judge stopped with {left}: {error}")
                break
            if verdicts is not None or isinstance(self._asker, FileClient):
                readings.save(self.name, groups, verdicts)

    def ask(self, groups: Sequence[Group]) -> list[Verdict] | None:
        """Return None if there is no usable answer. Raise JudgeUnavailable if none will follow."""
        try:
            answer = self._asker.ask(*question.about(groups))
        except JudgeUnavailable:
            self.is_complete = False
            raise
        except Unanswered:
            self.is_complete = False
            return None
        except JudgeError as error:
            self._stop(f"the judge's answer to a question was refused: {error}")
            return None
        found, refused = question.verdicts(groups, answer)
        if refused:
            cause = "their numbers or quotes do not fit the statements"
            self.notices.append(f"Left out {pluralize(refused, 'pair')} of the judge's: {cause}")
        return found

    def _revisit(self, readings: Readings, known: Mapping[Key, Statement]) -> None:
        """Take a file's answers to earlier questions, which today's shortlist may group anew."""
        if not isinstance(self._asker, FileClient):
            return
        for reading in readings:
            if all(key in known for group in reading.groups for key in group):
                groups = [[known[key] for key in group] for group in reading.groups]
                is_answered = self._asker.has_answer(question.about(groups))
                if is_answered and (verdicts := self.ask(groups)) is not None:
                    readings.save(self.name, groups, verdicts)
            elif reading.verdicts is None:
                readings.remove(reading)

    @progress.step("Pairing statements")
    def _similar(
        self, statements: Sequence[Statement], chosen: Collection[str], has_time: Callable[[], bool]
    ) -> list[tuple[Statement, Statement]]:
        def check_time() -> None:
            if not has_time():
                raise OutOfTime

        distinct = _distinct(sorted(statements, key=lambda each: each.file not in chosen))
        if len(distinct) > _MANY_STATEMENTS:
            self._notify(f"Comparing {len(distinct):,} statements. The first time takes minutes.")
        own = [at for at, each in enumerate(distinct) if each.file in chosen]
        pairs = shortlist.ranked_pairs(distinct, own, self._embeddings, check_time) if own else []
        if reason := self._embeddings.unavailable_reason:
            notice = (
                f"Pairs were chosen by their words alone, without the embedding model: {reason}"
            )
            if notice not in self.notices:
                self.notices.append(notice)
        return [(distinct[first], distinct[second]) for first, second in pairs]

    def _stop(self, what: str) -> None:
        self.is_complete = False
        self.notices.append(f"{what}; the next run goes on")


def _distinct(statements: Sequence[Statement]) -> list[Statement]:
    """Return one of each repeated sentence. A short one is another in each place."""
    found: dict[object, Statement] = {}
    for each in statements:
        if not each.is_example:
            is_short = len(statement_diff.subject(each.prose)) < _FEW_WORDS
            place = (each.title, each.headings[-1:], each.lead) if is_short else ()
            found.setdefault((words.normal(each.prose), place, scope.company(each)), each)
    return list(found.values())
