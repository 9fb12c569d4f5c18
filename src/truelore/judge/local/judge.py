"""The built-in judge: rules and small linear models. It only quotes, and generates no text."""

import re
from collections.abc import Iterator, Sequence

from truelore.documents.decision_records import records
from truelore.documents.decision_records.records import Record
from truelore.documents.document import Document
from truelore.judge.base import CitedSentence, Drafts, Insight, Work
from truelore.judge.embeddings import Embeddings
from truelore.judge.local import drafting, labels, rules, scoring
from truelore.judge.local.decisions import entry
from truelore.judge.local.patterns import multilingual
from truelore.judge.local.rules import Analysis, JoinedSentence
from truelore.text import sentences
from truelore.text.sentences import Sentence

_BATCH = 256  # Sentences scored at once. Feature rows are wide, so this limits memory.


class LocalJudge:
    name = "local"
    is_remote = False

    def __init__(self, embeddings: Embeddings) -> None:
        self._embeddings = embeddings
        self._languages: set[str] = set()
        self._has_drafted = False

    @property
    def limits(self) -> list[str]:
        found = []
        if self._languages:
            found.append(
                'It cannot apply the test "would a 10x smarter model still need this?", and goes '
                'by wording. For "could a model read this from the code?" it looks only at '
                "names, comments and documents. It quotes, and does not translate."
            )
        if self._embeddings.unavailable_reason:
            found.append(
                f"It worked without the embedding model: {self._embeddings.unavailable_reason}."
            )
        if "other" in self._languages:
            found.append(
                f"Beyond English and Japanese it knows only the commonest wording in "
                f"{multilingual.OTHER_NAMES}. Any other judge reads any language."
            )
        if self._has_drafted:
            found.append(
                "It takes the stated cause on trust, and cannot tell whether the final code "
                "makes the learning obvious."
            )
        return found

    def may_read(self, path: str, access: str = "") -> bool:
        return True

    def extract(
        self, note: Document, categories: Sequence[str], language: str
    ) -> Sequence[Insight]:
        self._languages.add(multilingual.detect_language(note.text[:5000]))
        insights: list[Insight] = []
        for record in records.find(note):
            if record.status.may_stand:
                insights += self._decision(note, record, categories)
        if not (rest := records.without_records(note)):
            return insights
        found = rules.with_reasons(sentences.of_document(rest), rest.text)
        weight = scoring.minutes_weight(note, len(found))
        name = re.sub(r"[-_]|\.\w+$", " ", note.path)
        if rules.is_scenario([name], frozenset()):  # As under a heading of that name.
            found = [
                each
                for each in found
                if not rules.is_scenario([name], rules.signals_in_context(each.claim))
            ]
        for first in range(0, len(found), _BATCH):
            insights += self._insights(found[first : first + _BATCH], weight, categories)
        return insights

    def _decision(self, note: Document, record: Record, categories: Sequence[str]) -> list[Insight]:
        """Return the forms of the record's one entry, the best first."""
        insights = []
        for key, text, start, end, score in entry.wordings(note, record):
            quote, line = note.text[start:end], note.line_of(start)
            sentence = Sentence(start, end, line, text)
            category = labels.category(
                sentence, rules.analyze(sentence), categories, self._embeddings, is_decision=True
            )
            if category:
                insights.append(Insight(quote, text, category, key, line, score))
        return insights

    def _insights(
        self, batch: Sequence[JoinedSentence], minutes_weight: float, categories: Sequence[str]
    ) -> Iterator[Insight]:
        is_minutes = minutes_weight > 0.5
        shortlist = list(_shortlist(batch, is_minutes))
        texts, analyses = [each.text for each, _ in shortlist], [each for _, each in shortlist]
        scores = scoring.scores(texts, analyses, minutes_weight, self._embeddings)
        for (sentence, analysis), score in zip(shortlist, scores, strict=True):
            if score < scoring.threshold(minutes_weight):
                continue
            if category := labels.category(sentence, analysis, categories, self._embeddings):
                text, key = rules.with_scope(sentence), _key(sentence, is_minutes)
                yield Insight(sentence.quote, text, category, key, sentence.line, score)

    def draft(self, work: Work) -> Drafts:
        self._has_drafted = True
        return drafting.draft(work)

    def answer(self, question: str, passages: Sequence[str]) -> Sequence[CitedSentence] | None:
        return None


def _key(sentence: Sentence, is_minutes: bool) -> str:
    """In minutes, the agenda item names the subject best."""
    topics = rules.topics(sentence) if is_minutes else []
    return topics[0] if topics and len(topics[0]) <= 60 else labels.key(sentence.text)


def _shortlist(
    batch: Sequence[JoinedSentence], is_minutes: bool
) -> Iterator[tuple[Sentence, Analysis]]:
    """Yield the sentences that are worth embedding. The cheapest tests come first."""
    found = [(each, rules.signals_in_context(each.whole)) for each in batch]
    found = [pair for pair in found if not is_minutes or scoring.is_settled(pair[1])]
    scores = scoring.by_wording([each.whole.text for each, _ in found], [s for _, s in found])
    for (each, signals), score in zip(found, scores, strict=True):
        is_plausible = score >= scoring.PLAUSIBLE or scoring.by_signals(signals) > 0.5
        if is_plausible and not (analysis := rules.analyze(each.claim)).anti_pattern:
            yield each.whole, analysis._replace(signals=signals)
