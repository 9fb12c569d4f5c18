"""The built-in judge. It quotes, and never writes a word of its own."""

from collections.abc import Sequence

from truelore.core.document import Document
from truelore.judge import sentences
from truelore.judge.base import Drafts, Insight, Work
from truelore.judge.local import drafting, languages, naming, rules, scoring
from truelore.judge.meaning import Meaning

_BATCH = 256  # Rows of features are wide.


class LocalJudge:
    name = "local"

    def __init__(self, meaning: Meaning) -> None:
        self._meaning = meaning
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
        if self._meaning.obstacle:
            found.append(f"It worked without the embedding model: {self._meaning.obstacle}.")
        if "other" in self._languages:
            found.append(
                f"Beyond English and Japanese it knows only the commonest wording in "
                f"{languages.OTHER_NAMES}. An endpoint judge reads any language."
            )
        if self._has_drafted:
            found.append(
                "It takes the stated cause on trust, and cannot tell whether the final code "
                "makes the learning obvious."
            )
        return found

    def extract(
        self, note: Document, categories: Sequence[str], language: str
    ) -> Sequence[Insight]:
        self._languages.add(languages.of(note.text[:5000]))
        found = rules.with_reasons(sentences.of_document(note), note.text)
        bar = scoring.bar(len(found))
        return [
            insight
            for first in range(0, len(found), _BATCH)
            for insight in self._judge(found[first : first + _BATCH], categories, bar)
        ]

    def _judge(
        self, found: Sequence[rules.Statement], categories: Sequence[str], bar: float
    ) -> list[Insight]:
        signs = [rules.signs_in_context(each.whole) for each in found]
        first_look = scoring.by_wording([each.whole.text for each in found], signs)
        read = [
            (each.whole, rules.read(each.claim)._replace(signs=its_signs))
            for each, its_signs, score in zip(found, signs, first_look, strict=True)
            if score >= scoring.PLAUSIBLE or scoring.by_signs(its_signs) >= 0.5
        ]
        read = [(sentence, reading) for sentence, reading in read if not reading.fault]
        texts = [sentence.text for sentence, _ in read]
        scores = scoring.scores(texts, [reading for _, reading in read], self._meaning)
        return [
            Insight(each.quote, each.text, category, naming.key(each.text), each.line, score)
            for (each, reading), score in zip(read, scores, strict=True)
            if score >= bar
            and (category := naming.category(each, reading, categories, self._meaning))
        ]

    def draft(self, work: Work) -> Drafts:
        self._has_drafted = True
        return drafting.draft(work)
