"""Assemble an answer: sentences, each tied to one of the citations."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from truelore.conflicts import topics
from truelore.core.findings import Verdict
from truelore.retrieval.ask.alternatives import Alternatives
from truelore.retrieval.ask.scoring import ScoredQuote
from truelore.retrieval.ask.spans import Quote
from truelore.retrieval.hits import Hit
from truelore.text import words

LOCAL = "local"
_MAX_DOCUMENTS = 5
_MAX_NEAREST = 3
_MIN_WORDS = 3
_CODE_NAME = re.compile(r"\w[_(]\w|--\w|\b[a-z]+[A-Z.-][a-z]|^[a-z:]")
_WARNINGS = {Verdict.BROKEN: "is out of date", Verdict.ELSEWHERE: "is true on another branch"}


class AnswerSentence(NamedTuple):
    text: str
    citation: int  # An index into `citations`.
    line: int  # In the document.
    joint: str = ""  # What goes before it, where its document's layout must show.


class AnswerPart(NamedTuple):
    """Sentences from one passage, after any warning or heading that they need."""

    preface: str
    sentences: list[AnswerSentence]

    @property
    def text(self) -> str:
        text = self.preface
        for each in self.sentences:
            if each.joint:
                text += each.joint if text else each.joint.lstrip()
            elif text.endswith((".", "!", "?", ":")) and "\n" not in each.text:
                text += " "
            elif text and not text.endswith("。"):
                text += "\n"
            text += each.text
        return text


class Answer(NamedTuple):
    parts: Sequence[AnswerPart] = ()
    citations: Sequence[Hit] = ()  # The best document first.
    is_disputed: bool = False
    nearest: Sequence[Hit] = ()  # Related passages, if it abstains.
    judge: str = LOCAL
    notices: Sequence[str] = ()

    @property
    def text(self) -> str | None:
        """None if the passages do not answer the question."""
        return "\n".join([*self.opening, *(part.text for part in self.parts)]) or None

    @property
    def opening(self) -> list[str]:
        return ["The sources disagree."] if self.is_disputed else []

    def with_notices(self, *notices: str) -> "Answer":
        return self._replace(notices=[*self.notices, *notices])

    def as_json(self) -> dict[str, Any]:
        return {
            "answer": self.text,
            "citations": [hit.as_json() for hit in self.citations],
            "sentences": [
                {"text": each.text, "citation": each.citation, "line": each.line}
                for part in self.parts
                for each in part.sentences
            ],
            "disagreement": self.is_disputed,
            "nearest": [hit.as_json() for hit in self.nearest],
            "judge": self.judge,
            "notices": list(self.notices),
        }


def _identity(hit: Hit) -> tuple[str, str, int, str]:
    return hit.source, hit.path, hit.line, hit.text


def distinct(hits: Iterable[Hit]) -> list[Hit]:
    return list({_identity(hit): hit for hit in hits}.values())


def _first_per_document(hits: Iterable[Hit]) -> list[Hit]:
    first: dict[tuple[str, str], Hit] = {}
    for hit in hits:
        first.setdefault((hit.source, hit.path), hit)
    return list(first.values())


def _citations(used: Sequence[Hit], found: Sequence[ScoredQuote]) -> list[Hit]:
    """One passage of each document comes first, and then any other that the answer uses."""
    citable = [each.hit for each in found if each.is_worth_citing]
    return distinct([*_first_per_document([*used, *citable])[:_MAX_DOCUMENTS], *used])


def _needs_heading(hit: Hit, text: str) -> bool:
    """Under "EU" a sentence is about the EU, and under "Never" it says the opposite."""
    is_narrowed = topics.cases(hit.context) - topics.cases(text)
    return bool(
        is_narrowed or words.negations(hit.heading) or len(words.content(text)) < _MIN_WORDS
    )


def _preface(hit: Hit, names_source: bool, names_case: bool) -> str:
    if warning := _WARNINGS.get(hit.verdict):
        causes = [f"`{f.text}`: {f.evidence}" for f in hit.findings if f.verdict is hit.verdict]
        cause = f" ({causes[0]})" if causes else ""
        return f"Warning: {hit.path}:{hit.line} {warning} [{hit.verdict}]{cause}. It says:"
    if names_source:
        return f"{hit.path} says:"
    return f"{hit.context or hit.path}:" if names_case else ""


def _option_named(hit: Hit, text: str) -> str:
    """In a reference, the heading is often the option's name, which the text does not repeat."""
    is_needed = _CODE_NAME.search(hit.heading) and words.coverage(hit.heading, text) < 1
    return f"{hit.heading}:" if is_needed else ""


def _joints(quotes: Sequence[Quote]) -> Iterator[str]:
    """Keep a paragraph on one line, and give each of several items or rows a line of its own."""
    is_list = len({each.block for each in quotes if each.kind in ("item", "row")}) > 1
    least = min((each.depth for each in quotes if each.kind == "item"), default=0)
    for previous, quote in zip((None, *quotes), quotes, strict=False):
        if previous and previous.block == quote.block:
            yield "" if words.is_unspaced(quote.source) else " "
        elif is_list and quote.kind in ("item", "row"):
            yield f"\n{'  ' * (quote.depth - least)}- "
        else:
            yield "\n" if previous and is_list else ""


def abstain(related: Iterable[Hit]) -> Answer:
    return Answer(nearest=_first_per_document(related)[:_MAX_NEAREST])


def from_quotes(
    best: ScoredQuote, alternatives: Alternatives, found: Sequence[ScoredQuote]
) -> Answer:
    shown = [best, *alternatives.contradicting, *alternatives.other_cases]
    citations, parts = _citations([each.hit for each in shown], found), []
    is_spread = len({_identity(each.hit) for each in shown}) > 1
    for each in shown:
        hit, number = each.hit, citations.index(each.hit)
        sentences = [
            AnswerSentence(quote.text, number, hit.line + quote.line, joint)
            for quote, joint in zip(each.whole, _joints(each.whole), strict=True)
        ]
        text = " ".join(quote.text for quote in each.whole)
        is_disputed = bool(alternatives.contradicting) and each not in alternatives.other_cases
        preface = _preface(hit, is_disputed, is_spread or _needs_heading(hit, text))
        parts.append(AnswerPart(preface or _option_named(hit, text), sentences))
    return Answer(parts, citations, bool(alternatives.contradicting))


def from_text(sentences: Sequence[tuple[Hit, int, str]], found: Sequence[ScoredQuote]) -> Answer:
    citations = _citations([hit for hit, _, _ in sentences], found)
    parts: list[AnswerPart] = []
    for hit, line, text in sentences:
        number = citations.index(hit)
        if not parts or parts[-1].sentences[0].citation != number:
            parts.append(AnswerPart(_preface(hit, False, _needs_heading(hit, text)), []))
        parts[-1].sentences.append(AnswerSentence(text, number, hit.line + line))
    return Answer(parts, citations)
