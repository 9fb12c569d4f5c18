"""Verify what a judge found in a note. Whichever judge it was, nothing is taken on trust."""

from collections.abc import Sequence
from functools import cached_property

from truelore.capture import sanitize
from truelore.documents.document import Document
from truelore.judge import duplicates, faithfulness
from truelore.judge.base import Insight
from truelore.judge.local import labels, rules, scoring
from truelore.review import evidence
from truelore.review.handler import Refusal
from truelore.text import injected_text, secrets, sentences, words
from truelore.text.sentences import MAX_CHARACTERS, Sentence

_AROUND = 400  # Characters on each side of a quote that a restatement may draw on.
_FLAT = 0.3  # The local model's score, below which a line needs a sign of being settled.
_DEPENDENT = "needs its note"


class Screen:
    def __init__(self, note: Document, categories: Sequence[str]) -> None:
        self._note = note
        self._categories = categories
        self._visible = injected_text.blanked(note.text)

    @cached_property
    def _sentences(self) -> list[Sentence]:
        return sentences.of_document(self._note)

    def passed(self, insight: Insight, by_the_rules: bool) -> Insight:
        """Return the insight with its exact quote and line, or raise Refusal.

        The local judge chooses `by_the_rules`, so they need not be applied to it again.
        """
        note, starts = self._note, self._note.line_starts
        near = starts[min(max(insight.line, 1), len(starts)) - 1]
        span = evidence.find(insight.quote, self._visible, near)
        if not span or (quote := note.text[span[0] : span[1]]) != self._visible[span[0] : span[1]]:
            raise Refusal("its quote is not in the note")
        line = sanitize.inline(insight.text)
        if insight.category not in self._categories:
            raise Refusal(f"`{insight.category}` is not one of the categories")
        if len(line) > MAX_CHARACTERS or len(quote) > 3 * MAX_CHARACTERS:
            raise Refusal(f"it is longer than {MAX_CHARACTERS} characters")
        if secrets.spans(f"{quote}\n{line}\n{insight.key}") or secrets.REDACTED in line:
            raise Refusal("it holds a secret")
        if not by_the_rules:
            self._check_wording(line, *span)
        key = sanitize.inline(insight.key).replace("*", "").strip(" \\")
        if not 0 < len(key) <= 60 or not (by_the_rules or words.coverage(key, f"{line} {quote}")):
            key = labels.key(line)
        return insight._replace(quote=quote, text=line, key=key, line=note.line_of(span[0]))

    def _check_wording(self, line: str, start: int, end: int) -> None:
        quoted = [each for each in self._sentences if each.start < end and each.end > start]
        if not quoted and any(
            block.kind == "row" and block.start < end and block.end > start
            for block in self._note.outline.blocks
        ):
            quoted = sentences.of_text(self._note.text[start:end].strip("| "))
        stated = sentences.of_text(line)
        if not (quoted and stated):
            raise Refusal("it quotes no statement")
        faults = [rules.analyze(each).anti_pattern for each in (*quoted, *stated[1:])]
        faults = [rules.analyze(stated[0]).anti_pattern, *(f for f in faults if f != _DEPENDENT)]
        if anti_pattern := next(filter(None, faults), ""):
            raise Refusal(f"it fits an anti-pattern: {anti_pattern}")
        whole = " ".join(each.text for each in quoted)
        around = self._visible[max(0, start - _AROUND) : end + _AROUND]
        turned = [faithfulness.contradiction(line, x) for x in (whole, duplicates.claim_of(whole))]
        cause = faithfulness.departure(line, whole, f"{around} {' '.join(quoted[0].headings)}")
        if cause := cause or (turned[0] if all(turned) else None):
            raise Refusal(cause)
        analysis = rules.analyze(quoted[0])
        signals = analysis.signals | rules.signals_of(line)
        is_flat = max(scoring.by_wording([line, whole], [signals, signals])) < _FLAT
        if is_flat and not signals - rules.CONTEXT_SIGNALS and analysis.language != "other":
            raise Refusal("nothing in it reads as a decision or a rule")
