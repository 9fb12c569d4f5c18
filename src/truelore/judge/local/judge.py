"""The built-in judge. It quotes, and never writes a word of its own."""

from collections.abc import Sequence

from truelore.documents.document import Document
from truelore.judge import contradiction
from truelore.judge.base import Abilities, Cited, Comparison, Drafts, Insight, Work
from truelore.judge.embeddings import Meaning
from truelore.judge.local import categories as naming
from truelore.judge.local import drafting, rules, scoring
from truelore.judge.local.patterns import multilingual
from truelore.models import nli
from truelore.models.nli_cache import Inferences
from truelore.text import sentences

_BATCH = 256  # Rows of features are wide.


class LocalJudge:
    name = "local"

    def __init__(self, meaning: Meaning) -> None:
        self._meaning = meaning
        self._languages: set[str] = set()
        self._has_drafted = False
        self._inferences = Inferences()

    @property
    def abilities(self) -> Abilities:
        return Abilities(compares=nli.MODEL.is_installed())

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
                f"{multilingual.OTHER_NAMES}. An endpoint judge reads any language."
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
        self._languages.add(multilingual.of(note.text[:5000]))
        found = rules.with_reasons(sentences.of_document(note), note.text)
        talkativeness = scoring.talkativeness(note, len(found))
        batches = (found[first : first + _BATCH] for first in range(0, len(found), _BATCH))
        insights = []
        for batch in batches:
            read = _shortlist(batch, is_minutes=talkativeness > 0.5)
            texts, readings = [each.text for each, _ in read], [reading for _, reading in read]
            scores = scoring.scores(texts, readings, talkativeness, self._meaning)
            insights += [
                Insight(
                    each.quote,
                    rules.scoped(each),
                    category,
                    _key(each, talkativeness),
                    each.line,
                    score,
                )
                for (each, reading), score in zip(read, scores, strict=True)
                if score >= scoring.bar(talkativeness)
                and (category := naming.category(each, reading, categories, self._meaning))
            ]
        return insights

    def draft(self, work: Work) -> Drafts:
        self._has_drafted = True
        return drafting.draft(work)

    def compare(self, pairs: Sequence[tuple[str, str]]) -> Sequence[Comparison] | None:
        if not nli.MODEL.is_installed():
            return None
        ordered = [contradiction.ordered(*pair) for pair in pairs]
        return [
            Comparison(
                contradiction.by_model(*pair, *both), min(each.contradiction for each in both)
            )
            for pair, both in zip(ordered, self._inferences.both_ways(ordered), strict=True)
        ]

    def answer(self, question: str, passages: Sequence[str]) -> Sequence[Cited] | None:
        return None


def _key(sentence: sentences.Sentence, talkativeness: float) -> str:
    """In minutes, the item of the agenda names the subject best."""
    topics = rules.topics(sentence) if talkativeness > 0.5 else []
    return topics[0] if topics and len(topics[0]) <= 60 else naming.key(sentence.text)


def _shortlist(
    found: Sequence[rules.Statement], is_minutes: bool
) -> list[tuple[sentences.Sentence, rules.Reading]]:
    """Return the statements that are worth embedding."""
    signed = [(each, rules.signs_in_context(each.whole)) for each in found]
    signed = [(each, signs) for each, signs in signed if not is_minutes or scoring.settles(signs)]
    first_look = scoring.by_wording([each.whole.text for each, _ in signed], [s for _, s in signed])
    read = [
        (each.whole, rules.read(each.claim)._replace(signs=signs))
        for (each, signs), score in zip(signed, first_look, strict=True)
        if score >= scoring.PLAUSIBLE or scoring.by_signs(signs) > 0.5
    ]
    return [(sentence, reading) for sentence, reading in read if not reading.fault]
