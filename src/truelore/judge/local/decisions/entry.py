"""Put a record's decision and its reason into one line, from the record's own words.

Two small linear models score the candidates. A reason is often spread over the problem and the
benefit, so passages are added until one of them is likely to hold it.
"""

import json
import math
import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from truelore.documents.decision_records.records import Y_STATEMENT, Record
from truelore.documents.decision_records.sections import Role
from truelore.documents.decision_records.status import Status
from truelore.documents.document import Document
from truelore.judge.embeddings import Matrix
from truelore.judge.local import rules
from truelore.judge.local.decisions import features, passages, reasons, statements
from truelore.judge.local.decisions.passages import Candidate, Passage
from truelore.judge.local.patterns import multilingual
from truelore.text import words
from truelore.text.sentences import MAX_CHARACTERS

WEIGHTS = os.path.join(os.path.dirname(__file__), "weights.json")
_MIN_STATEMENT, _MIN_OPENING = 0.7, 0.45
_STATEMENT_ROOM, _OPENING_ROOM = 190, 320  # Characters.
_MIN_PASSAGE, _MIN_REASON, _SURE = 0.25, 0.5, 0.9
_MAX_PASSAGES = 3
_SHORT = 400  # A third passage is added only to a line that stays this short.
_EXPLICIT = 0.95  # The score of a reason that the record marks as one.
_WHOLE_CONTEXT = 0.75
_Y_STATEMENT_WITHIN = 5000
_LABELS = {
    Role.DECISION: "",
    Role.PROPOSAL: "",
    Role.REASON: "Reason: ",
    Role.OPTIONS: "Reason: ",
    Role.CONTEXT: "Context: ",
}


class Entry(NamedTuple):
    text: str
    start: int  # The offsets of the decision's words.
    end: int
    score: float


@cache
def _weights(model: str) -> Matrix:
    with open(WEIGHTS, encoding="utf-8") as file:
        return np.array(json.load(file)[model], np.float32)


def _probabilities(model: str, rows: Matrix) -> list[float]:
    weights = _weights(model)
    return [1 / (1 + math.exp(-score)) for score in rows @ weights[:-1] + weights[-1]]


def wordings(document: Document, record: Record) -> Iterator[Entry]:
    """Yield the entry, or nothing if in doubt. A second form has no code in its reason.

    A reason often names the code that the decision did away with, which an entry may not.
    """
    if record.status not in (Status.ACCEPTED, Status.UNSTATED):
        return
    if whole := _y_statement(document, record):
        yield whole
        return
    found = passages.of_record(document, record)
    listed = statements.candidates(document, record, found)
    title = passages.plain(record.title).rstrip(".")
    if multilingual.detect_language(" ".join(each.text for each in found[:20])) != "en":
        yield from _by_structure(title, listed[0], found) if listed else ()
        return
    if not (chosen := _statement(document, record, listed, found)):
        return
    score, statement = chosen
    for text, chance in _explained(title, statement, found).items():
        if chance >= _MIN_REASON:
            yield _entry(text, statement, score * chance)


def _explained(title: str, statement: Candidate, found: Sequence[Passage]) -> dict[str, float]:
    """Return each form of the line, with the chance that it holds the reason."""
    claim, listed = _claim(title, statement), list(reasons.candidates(statement, found))
    if features.explains(statement.text):
        return {claim: _EXPLICIT}
    if not listed:  # The record gives none.
        return {claim: _MIN_REASON}
    scores = _probabilities("reason", features.of_reasons(title, statement, listed))
    scored = list(zip(scores, listed, strict=True))
    if context := reasons.whole_context(found):
        scored = [pair for pair in scored if pair[1].passage.section.role is not Role.CONTEXT]
        scored.append((_WHOLE_CONTEXT, context))
    ranked = sorted(scored, key=lambda pair: -pair[0])
    without_code = [pair for pair in ranked if not re.search("[`/_]", _text(pair[1]))]
    given = _MIN_REASON if features.gives_cause(statement.text) else 0
    return dict(_with_reasons(claim, given, each) for each in (ranked, without_code))


def _statement(
    document: Document, record: Record, listed: Sequence[Candidate], found: Sequence[Passage]
) -> tuple[float, Candidate] | None:
    """Return the best statement, or else the title, or else the opening of the decision."""
    title = passages.plain(record.title)
    scores = _probabilities("statement", features.of_statements(title, listed)) if listed else []
    is_all_there_is = sum(each.section.role is Role.DECISION for each in found) == 1
    if scores and is_all_there_is and scores[0] >= _MIN_OPENING:
        return max(scores[0], _MIN_STATEMENT), listed[0]
    if scores and (score := max(scores)) >= _MIN_STATEMENT:
        best = listed[scores.index(score)]
        is_complete = features.explains(best.text)
        return score, best if is_complete else statements.continued(best, found, _STATEMENT_ROOM)
    if heading := statements.title(document, record):
        return _MIN_STATEMENT, heading
    if scores and scores[0] >= _MIN_OPENING and not listed[0].rank:
        opening = statements.continued(listed[0], found, _OPENING_ROOM)
        return (scores[0], opening) if opening.passage != listed[0].passage else None
    return None


def _entry(text: str, statement: Candidate, chance: float) -> Entry:
    """The score is on the scale of a note's lines, of which those below a half are not kept."""
    return Entry(text, statement.passage.start, statement.passage.end, 0.5 + 0.45 * chance)


def _claim(title: str, statement: Candidate) -> str:
    """The title names the subject, which the decision's own sentence often leaves out."""
    claim = passages.as_sentence(statement.text)
    if not title or words.coverage(title, claim) > 0.75 or len(title + claim) > MAX_CHARACTERS - 2:
        return claim
    return f"{title} {claim}" if title.endswith("?") else f"{title}: {claim}"


def _with_reasons(
    claim: str, given: float, ranked: Sequence[tuple[float, Candidate]]
) -> tuple[str, float]:
    """Return the line, and the chance that it holds the reason. The claim's own is `given`."""
    chosen: list[Candidate] = []
    doubt = 1 - given
    # The problem is the likeliest thing to be missed, so it comes second at the latest.
    problem = [pair for pair in ranked if pair[1].passage.section.role is Role.CONTEXT][:1]
    for chance, each in (*ranked[:1], *problem, *ranked[1:]):
        if 1 - doubt >= _SURE or len(chosen) == _MAX_PASSAGES:
            break
        if chance < _MIN_PASSAGE:
            continue
        is_new = all(words.overlap(_text(each), _text(other)) < 0.7 for other in chosen)
        limit = MAX_CHARACTERS if len(chosen) < 2 else _SHORT
        if is_new and len(_joined(claim, [*chosen, each])) <= limit:
            chosen.append(each)
            doubt *= 1 - chance
    return _joined(claim, chosen), 1 - doubt


def _text(reason: Candidate) -> str:
    return " ".join(map(passages.as_sentence, filter(None, (reason.antecedent, reason.text))))


def _joined(claim: str, chosen: Sequence[Candidate]) -> str:
    """What goes on from the decision comes first, and the rest in the record's order."""
    labelled = [(_LABELS.get(each.passage.section.role, "Result: "), each) for each in chosen]
    parts, last = [claim], ""
    for label, each in sorted(labelled, key=lambda pair: (bool(pair[0]), pair[1].passage.start)):
        parts.append(_text(each) if label == last else label + _text(each))
        last = label
    return " ".join(parts)


def _y_statement(document: Document, record: Record) -> Entry | None:
    """One sentence holds all: "In the context of …, we decided for …, to achieve …"."""
    last = min(record.end, record.start + _Y_STATEMENT_WITHIN)
    if not (match := Y_STATEMENT.search(document.text, record.start, last)):
        return None
    rest = document.text[match.end() : min(record.end, match.end() + MAX_CHARACTERS)]
    goal = re.split(r"(?i)\.(?:\s|$)|\baccepting\b|\n\s*#", rest)[0].rstrip(" \t\r\n,*_>-")
    start, end = match.start(), match.end() + len(goal)
    lines = (line.lstrip(" \t>*+-") for line in document.text[start:end].splitlines())
    text = passages.as_sentence(words.plain(" ".join(" ".join(lines).split())))
    return Entry(text, start, end, 0.5 + 0.45 * _EXPLICIT) if len(text) <= MAX_CHARACTERS else None


def _by_structure(title: str, statement: Candidate, found: Sequence[Passage]) -> Iterator[Entry]:
    """In a language that the models do not know, take a marked reason or a short context."""
    claim = _claim(title, statement)
    if "reason" in rules.signals_of(statement.text):
        yield _entry(claim, statement, _MIN_STATEMENT)
        return
    for each in reasons.candidates(statement, found):
        role = each.passage.section.role
        is_marked = role is Role.DECISION and "reason" in rules.signals_of(each.text)
        text = f"{claim} {_text(each)}"
        if (role is Role.REASON or is_marked) and len(text) <= MAX_CHARACTERS:
            yield _entry(text, statement, _MIN_STATEMENT)
            return
    if (context := reasons.whole_context(found)) and len(claim + context.text) < MAX_CHARACTERS:
        yield _entry(f"{claim} {context.text}", statement, _MIN_REASON)
