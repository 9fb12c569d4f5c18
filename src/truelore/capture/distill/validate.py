"""Verify each insight against the note that it quotes, whichever judge found it."""

from collections.abc import Sequence
from functools import cached_property

from truelore.capture import sanitize
from truelore.capture.distill.decisions import wording
from truelore.documents.decision_records import records
from truelore.documents.decision_records.records import Record
from truelore.documents.document import Document
from truelore.judge import duplicates, faithfulness
from truelore.judge.base import Insight
from truelore.judge.local import labels, rules, scoring
from truelore.review import evidence
from truelore.review.handler import Refusal
from truelore.text import injected_context, secrets, sentences, words
from truelore.text.sentences import MAX_CHARACTERS, Sentence

_AROUND = 400  # Characters on each side of a quote that a restatement may draw on.
_MIN_SCORE = 0.3  # A line that the local model scores lower needs a signal from the rules.


class InsightValidator:
    def __init__(self, note: Document, found: Sequence[Record], categories: Sequence[str]) -> None:
        self._note, self._records = note, found
        self._categories = categories
        self._visible = injected_context.blanked(note.text)

    @cached_property
    def _sentences(self) -> list[Sentence]:
        return sentences.of_document(self._note)

    def validate(self, insight: Insight, is_local: bool) -> tuple[Insight, Record | None]:
        """Return the insight with its exact quote and line, and its record, or raise Refusal.

        With `is_local`, the wording is not checked: the local judge has applied the same rules.
        """
        note, starts = self._note, self._note.line_starts
        near = starts[min(max(insight.line, 1), len(starts)) - 1]
        span = evidence.find(insight.quote, self._visible, near)
        span = span or wording.find_unmarked(insight.quote, self._visible)
        if not span or (quote := note.text[span[0] : span[1]]) != self._visible[span[0] : span[1]]:
            raise Refusal("its quote is not in the note")
        line, record = sanitize.inline(insight.text), records.at(self._records, span[0])
        if record and not record.status.may_stand:
            raise Refusal(f"its record is {record.status.value}")
        if insight.category not in self._categories:
            raise Refusal(f"`{insight.category}` is not one of the categories")
        if len(line) > MAX_CHARACTERS or len(quote) > 3 * MAX_CHARACTERS:
            raise Refusal(f"it is longer than {MAX_CHARACTERS} characters")
        if secrets.spans(f"{quote}\n{line}\n{insight.key}") or secrets.REDACTED in line:
            raise Refusal("it holds a secret")
        if not is_local and not record:
            self._check_wording(line, *span)
        elif (
            not is_local and record and (cause := wording.fault(line, self._visible, record, *span))
        ):
            raise Refusal(cause)
        key = sanitize.inline(insight.key).replace("*", "").strip(" \\")
        if not 0 < len(key) <= 60 or not (is_local or words.coverage(key, f"{line} {quote}")):
            key = labels.key(line)
        return insight._replace(quote=quote, text=line, key=key, line=note.line_of(span[0])), record

    def _check_wording(self, line: str, start: int, end: int) -> None:
        quoted = [each for each in self._sentences if each.start < end and each.end > start]
        rows = (block for block in self._note.outline.blocks if block.kind == "row")
        if not quoted and any(row.start < end and row.end > start for row in rows):
            quoted = sentences.of_text(self._note.text[start:end].strip("| "))
        restated = sentences.of_text(line)
        if not (quoted and restated):
            raise Refusal("it quotes no statement")
        in_order = (restated[0], *quoted, *restated[1:])
        # Only the entry's first sentence must make sense without what comes before it.
        first, *rest = (rules.analyze(each).anti_pattern for each in in_order)
        if anti_pattern := first or next((a for a in rest if a and a != rules.NEEDS_CONTEXT), ""):
            raise Refusal(f"it fits an anti-pattern: {anti_pattern}")
        whole = " ".join(each.text for each in quoted)
        around = self._visible[max(0, start - _AROUND) : end + _AROUND]
        context = f"{around} {' '.join(quoted[0].headings)}"
        if cause := faithfulness.unsupported_part(line, whole, context):
            raise Refusal(cause)
        cause = faithfulness.contradiction(line, whole)
        if cause and faithfulness.contradiction(line, duplicates.claim_of(whole)):
            raise Refusal(cause)
        analysis = rules.analyze(quoted[0])
        signals = analysis.signals | rules.signals_of(line)
        scores_low = max(scoring.by_wording([line, whole], [signals, signals])) < _MIN_SCORE
        if scores_low and not signals - rules.CONTEXT_SIGNALS and analysis.language != "other":
            raise Refusal("nothing in it reads as a decision or a rule")
