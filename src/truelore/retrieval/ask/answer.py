"""An answer as every door shows it: sentences, each tied to one of the citations."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from truelore.conflicts import scope
from truelore.core.findings import Verdict
from truelore.retrieval.ask.alternatives import Sides
from truelore.retrieval.ask.scoring import Candidate
from truelore.retrieval.hits import Hit
from truelore.text import words

LOCAL = "local"
_MOST_DOCUMENTS = 5
_NEAREST = 3
_FEWEST_WORDS = 3
_WARNINGS = {Verdict.BROKEN: "is out of date", Verdict.ELSEWHERE: "is true on another branch"}


class Sentence(NamedTuple):
    text: str
    citation: int  # A place in `citations`.
    line: int  # In the document.


class Part(NamedTuple):
    """Sentences from one passage, and what a reader must know before them."""

    preface: str
    sentences: list[Sentence]

    @property
    def text(self) -> str:
        text = self.preface
        for each in self.sentences:
            is_run_on = text.endswith((".", "!", "?", ":")) and "\n" not in each.text
            gap = " " if is_run_on else "" if text.endswith("。") or not text else "\n"
            text += gap + each.text
        return text


class Answer(NamedTuple):
    parts: Sequence[Part] = ()
    citations: Sequence[Hit] = ()  # The best document first.
    is_disputed: bool = False
    nearest: Sequence[Hit] = ()  # When it abstains, what is on the topic.
    judge: str = LOCAL
    notices: Sequence[str] = ()

    @property
    def text(self) -> str | None:
        """None if the passages do not answer the question."""
        return "\n".join([*self.opening, *(part.text for part in self.parts)]) or None

    @property
    def opening(self) -> list[str]:
        return ["The sources disagree."] * self.is_disputed

    def noting(self, *notices: str) -> "Answer":
        return self._replace(notices=[*self.notices, *notices])

    def as_json(self) -> dict[str, Any]:
        return {
            "answer": self.text,
            "citations": [hit.as_json() for hit in self.citations],
            "sentences": [each._asdict() for part in self.parts for each in part.sentences],
            "disagreement": self.is_disputed,
            "nearest": [hit.as_json() for hit in self.nearest],
            "judge": self.judge,
            "notices": list(self.notices),
        }


def _place(hit: Hit) -> tuple[str, str, int, str]:
    return hit.source, hit.path, hit.line, hit.text


def distinct(hits: Iterable[Hit]) -> list[Hit]:
    return list({_place(hit): hit for hit in hits}.values())


def _documents(hits: Iterable[Hit]) -> list[Hit]:
    """Return the first passage of each document."""
    first: dict[tuple[str, str], Hit] = {}
    for hit in hits:
        first.setdefault((hit.source, hit.path), hit)
    return list(first.values())


def _citations(used: Sequence[Hit], found: Sequence[Candidate]) -> list[Hit]:
    """One passage of each document comes first, and then any other that the answer rests on."""
    worthy = [each.hit for each in found if each.is_worth_citing]
    return distinct([*_documents([*used, *worthy])[:_MOST_DOCUMENTS], *used])


def _leans_on_heading(hit: Hit, text: str) -> bool:
    """Under "EU" a sentence is about the EU, and under "Never" it says the opposite."""
    is_narrowed = scope.cases(hit.context) - scope.cases(text)
    return bool(
        is_narrowed or words.negations(hit.heading) or len(words.content(text)) < _FEWEST_WORDS
    )


def _preface(hit: Hit, names_source: bool, names_case: bool) -> str:
    if warning := _WARNINGS.get(hit.verdict):
        causes = [f"`{f.text}`: {f.evidence}" for f in hit.findings if f.verdict is hit.verdict]
        cause = f" ({causes[0]})" if causes else ""
        return f"Warning: {hit.path}:{hit.line} {warning} [{hit.verdict}]{cause}. It says:"
    if names_source:
        return f"{hit.path} says:"
    return f"{hit.context or hit.path}:" if names_case else ""


def abstention(found: Sequence[Candidate]) -> Answer:
    return Answer(nearest=_documents(each.hit for each in found)[:_NEAREST])


def quoted(best: Candidate, sides: Sides, found: Sequence[Candidate]) -> Answer:
    shown = [best, *sides.against, *sides.beside]
    citations, parts = _citations([each.hit for each in shown], found), []
    is_spread = len({_place(each.hit) for each in shown}) > 1
    for each in shown:
        hit, number = each.hit, citations.index(each.hit)
        sentences = [Sentence(q.text, number, hit.line + q.line) for q in each.whole]
        needs_place = is_spread or _leans_on_heading(hit, " ".join(s.text for s in sentences))
        is_a_side = bool(sides.against) and each not in sides.beside
        parts.append(Part(_preface(hit, is_a_side, needs_place), sentences))
    return Answer(parts, citations, bool(sides.against))


def written(sentences: Sequence[tuple[Hit, int, str]], found: Sequence[Candidate]) -> Answer:
    citations = _citations([hit for hit, _, _ in sentences], found)
    parts: list[Part] = []
    for hit, line, text in sentences:
        number = citations.index(hit)
        if not parts or parts[-1].sentences[0].citation != number:
            parts.append(Part(_preface(hit, False, _leans_on_heading(hit, text)), []))
        parts[-1].sentences.append(Sentence(text, number, hit.line + line))
    return Answer(parts, citations)
