"""Put a record's decision and its reason into one line, from the record's own words.

A reason that the record's structure marks is taken as it stands. Otherwise two small linear models
score the candidates, and passages of different kinds are added until one is likely to hold it.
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
from truelore.judge.local.decisions import features, headline, passages, reasons, statements
from truelore.judge.local.decisions.headline import Headline
from truelore.judge.local.decisions.passages import Candidate, Passage
from truelore.judge.local.patterns import decisions as wording
from truelore.judge.local.patterns import multilingual
from truelore.text import words
from truelore.text.sentences import MAX_CHARACTERS

WEIGHTS = os.path.join(os.path.dirname(__file__), "weights.json")
_MIN_STATEMENT, _MIN_OPENING = 0.7, 0.45
_STATEMENT_ROOM, _OPENING_ROOM = 190, 320  # Characters.
_MIN_DETAIL = 0.8  # For a statement that is one of many, under a title that decides nothing.
_MANY = 6
_MIN_FIRST, _MIN_SECOND, _MIN_REASON, _SURE = 0.2, 0.6, 0.4, 0.85  # The second is relative.
_MIN_PROBLEM, _MIN_MERIT = 0.3, 0.25
_MAX_PASSAGES = 2  # A third is seldom the reason, and mostly pads the line.
_TERSE = 4  # A decision of fewer words does not say what it is about.
_EXPLICIT = 0.95  # The score of a reason that the record marks as one.
_WHOLE_CONTEXT = 0.75
_Y_STATEMENT_WITHIN = 5000
_LEAD_TO_CAUSE = re.compile(
    r"^(?:(?! over | instead | rather ).)*? because:? |^(?:Reasons|The reasons? [^:,]{1,60}): "
)
_LABELS = {
    Role.DECISION: "",
    Role.PROPOSAL: "",
    Role.REASON: "Why: ",
    Role.OPTIONS: "Why: ",
    Role.CONTEXT: "Context: ",
}


class Entry(NamedTuple):
    key: str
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
    title = passages.plain(record.title).rstrip(".")
    if whole := _y_statement(document, record, title):
        yield whole
        return
    found = passages.of_record(document, record)
    listed = statements.candidates(document, record, found)
    if multilingual.detect_language(" ".join(each.text for each in found[:20])) != "en":
        yield from _by_structure(record, title, listed[0], found) if listed else ()
        return
    chosen = _statement(document, record, listed, found)
    if not chosen or statements.is_in_doubt(found):
        return
    score, statement = chosen
    key, claim = headline.of_decision(title, statement.text)
    ranked = _ranked(record, title, statement, found)
    without_code = [pair for pair in ranked if not re.search("[`/_]", _text(pair[1]))]
    forms = (_explained(Headline(key, claim), each) for each in (ranked, without_code))
    for text, chance in dict(forms).items():
        if chance >= _MIN_REASON or not ranked:  # Else the record gives none.
            yield _entry(key, text, statement, score * max(chance, _MIN_REASON))


def _ranked(
    record: Record, title: str, statement: Candidate, found: Sequence[Passage]
) -> list[tuple[float, Candidate]]:
    """Return the passages, each after its chance of being the reason, the likeliest first."""
    if not (listed := list(reasons.candidates(record, statement, found))):
        return []
    scores = _probabilities("reason", features.of_reasons(title, statement, listed))
    scored = list(zip(scores, listed, strict=True))
    if context := reasons.whole_context(found):
        scored = [pair for pair in scored if pair[1].passage.section.role is not Role.CONTEXT]
        scored.append((_WHOLE_CONTEXT, context))
    return sorted(scored, key=lambda pair: -pair[0])


def _explained(head: Headline, ranked: Sequence[tuple[float, Candidate]]) -> tuple[str, float]:
    """Return the line, and the chance that it holds the reason. What the record calls one wins."""
    claim, problem = head.text, _of_role(ranked, Role.CONTEXT)[:1]
    decision = f"{head.key} {wording.CAUSE.split(claim)[0]}"
    is_terse = len(set(words.content(decision))) < _TERSE or wording.VAGUE.search(claim)
    if features.explains(claim):
        return _with_passages(claim, problem if is_terse else [])[0], _EXPLICIT
    if arguments := sorted(_of_role(ranked, Role.OPTIONS), key=lambda pair: pair[1].rank):
        texts = [each.text.rstrip(". ") for _, each in arguments]
        texts = [text for text in texts if words.coverage(text, claim) < 0.7] or texts
        while len(texts) > 1 and len("".join(texts)) > _STATEMENT_ROOM:
            texts.pop()
        line = f"{claim} Why: {'; '.join(texts)}."
        if len(line) <= MAX_CHARACTERS:
            is_alone = len(texts) == 1
            return _with_passages(line, problem if is_terse or is_alone else [])[0], _EXPLICIT
    for _, each in (*_of_role(ranked, Role.DECISION), *_of_role(ranked, Role.REASON)):
        if reasons.justifies(each.passage, decision):
            cause = _LEAD_TO_CAUSE.sub("", each.text)
            line = f"{claim} Why: {passages.capitalized(passages.as_sentence(cause))}"
            if len(line) <= MAX_CHARACTERS:
                return line, _EXPLICIT
    if features.gives_cause(claim):  # It needs no passage that is only likely to be background.
        ranked = [pair for pair in ranked if pair[0] > 0.5][:1]
    # A marked reason comes first. Then one of each kind: the problem, and the solution's merit.
    first = [pair for pair in _of_role(ranked, Role.REASON)[:1] if pair[0] > 0.4] or ranked[:1]
    rest = [pair for pair in ranked if pair[0] >= _MIN_SECOND * min(ranked[0][0], 0.55)]
    merits = [pair for pair in ranked if pair[1].passage.section.role is not Role.CONTEXT]
    kinds = [p for p in problem if p[0] >= _MIN_PROBLEM]
    kinds += [p for p in merits[:1] if p[0] >= _MIN_MERIT]
    line, chance = _with_passages(claim, [*first, *kinds, *rest])
    return line, 1 - (1 - chance) * (0.5 if features.gives_cause(claim) else 1)


def _of_role(
    ranked: Sequence[tuple[float, Candidate]], role: Role
) -> list[tuple[float, Candidate]]:
    return [pair for pair in ranked if pair[1].passage.section.role is role]


def _statement(
    document: Document, record: Record, listed: Sequence[Candidate], found: Sequence[Passage]
) -> tuple[float, Candidate] | None:
    """Return the best statement, or else the title, or else the opening of the decision."""
    title = passages.plain(record.title)
    scores = _probabilities("statement", features.of_statements(title, listed)) if listed else []
    if listed and listed[0].passage.block < 0:  # The heading says it.
        return _EXPLICIT, statements.continued(listed[0], found, _STATEMENT_ROOM)
    is_all_there_is = sum(each.section.role is Role.DECISION for each in found) == 1
    if scores and is_all_there_is and scores[0] >= _MIN_OPENING:
        return max(scores[0], _MIN_STATEMENT), listed[0]
    is_long = sum(each.section.role in (Role.DECISION, Role.PROPOSAL) for each in found) > _MANY
    for score, best in sorted(zip(scores, listed, strict=True), key=lambda pair: -pair[0])[:1]:
        may_be_detail = is_long and words.coverage(title, best.text) < 0.6
        is_plain = (
            bool(wording.RESOLVES.match(best.text)) and words.coverage(title, best.text) > 0.3
        )
        is_plain = is_plain or (not best.rank and features.explains(best.text))
        needed = _MIN_OPENING if is_plain else _MIN_DETAIL if may_be_detail else _MIN_STATEMENT
        if score < needed or not _decides(title, best):
            break
        is_complete = features.explains(best.text)
        return score, best if is_complete else statements.continued(best, found, _STATEMENT_ROOM)
    if heading := statements.title(document, record):
        return _MIN_STATEMENT, heading
    if scores and scores[0] >= _MIN_OPENING and not listed[0].rank and _decides(title, listed[0]):
        opening = statements.continued(listed[0], found, _OPENING_ROOM)
        return (scores[0], opening) if opening.passage != listed[0].passage else None
    return None


def _decides(title: str, statement: Candidate) -> bool:
    """A sentence that neither commits to anything nor speaks of the title is a detail."""
    text, opens = statement.text, not statement.rank
    if wording.COMMITS.search(text) or wording.ORDER.match(text):
        return True
    if opens and features.explains(text):
        return True
    needed = 0.25 if opens and wording.PRESCRIBES.search(text) else 0.5
    return words.coverage(title, text) >= needed


def _entry(key: str, text: str, statement: Candidate, chance: float) -> Entry:
    """The score is on the scale of a note's lines, of which those below a half are not kept."""
    return Entry(key, text, statement.passage.start, statement.passage.end, 0.5 + 0.45 * chance)


def _with_passages(claim: str, ranked: Sequence[tuple[float, Candidate]]) -> tuple[str, float]:
    """Add the passages that fit. Return the line, and the chance that one of them is the reason."""
    chosen: list[Candidate] = []
    doubt = 1.0
    for chance, each in ranked:
        is_result = all(other.passage.section.role not in _LABELS for other in chosen)
        if (1 - doubt >= _SURE and not is_result) or len(chosen) == _MAX_PASSAGES:
            break
        is_new = all(words.overlap(_text(each), _text(other)) < 0.7 for other in chosen)
        is_new = is_new and words.coverage(each.text, claim) < 0.8
        is_new = is_new and not any(_overlaps(each.passage, other.passage) for other in chosen)
        fits = len(_joined(claim, [*chosen, each])) <= MAX_CHARACTERS
        if is_new and fits and (chosen or chance >= _MIN_FIRST):
            chosen.append(each)
            doubt *= 1 - chance
    return _joined(claim, chosen), 1 - doubt


def _overlaps(first: Passage, second: Passage) -> bool:
    return first.start < second.end and second.start < first.end


def _text(reason: Candidate) -> str:
    parts = filter(None, (reason.antecedent, reason.text))
    return " ".join(passages.capitalized(passages.as_sentence(each)) for each in parts)


def _joined(claim: str, chosen: Sequence[Candidate]) -> str:
    """What goes on from the decision comes first, and the rest in the record's order."""
    labelled = [(_LABELS.get(each.passage.section.role, "Result: "), each) for each in chosen]
    parts, last = [claim], ""
    for label, each in sorted(labelled, key=lambda pair: (bool(pair[0]), pair[1].passage.start)):
        is_labelled = label == last or each.text.startswith(reasons.DRIVERS)
        parts.append(_text(each) if is_labelled else label + _text(each))
        last = label
    return " ".join(parts)


def _y_statement(document: Document, record: Record, title: str) -> Entry | None:
    """One sentence holds all: "In the context of …, we decided for …, to achieve …"."""
    last = min(record.end, record.start + _Y_STATEMENT_WITHIN)
    if not (match := Y_STATEMENT.search(document.text, record.start, last)):
        return None
    rest = document.text[match.end() : min(record.end, match.end() + MAX_CHARACTERS)]
    goal = re.split(r"(?i)\.(?:\s|$)|\baccepting\b|\n\s*#", rest)[0].rstrip(" \t\r\n,*_>-")
    start, end = match.start(), match.end() + len(goal)
    lines = (line.lstrip(" \t>*+-") for line in document.text[start:end].splitlines())
    text = passages.as_sentence(words.plain(" ".join(" ".join(lines).split())))
    key = headline.of_decision(title, text).key
    return (
        Entry(key, text, start, end, 0.5 + 0.45 * _EXPLICIT)
        if len(text) <= MAX_CHARACTERS
        else None
    )


def _by_structure(
    record: Record, title: str, statement: Candidate, found: Sequence[Passage]
) -> Iterator[Entry]:
    """In a language that the models do not know, take a marked reason or a short context."""
    key, claim = headline.of_decision(title, statement.text)
    if "reason" in rules.signals_of(statement.text):
        yield _entry(key, claim, statement, _MIN_STATEMENT)
        return
    for each in reasons.candidates(record, statement, found):
        role = each.passage.section.role
        is_marked = role is Role.DECISION and "reason" in rules.signals_of(each.text)
        text = f"{claim} {_text(each)}"
        if (role is Role.REASON or is_marked) and len(text) <= MAX_CHARACTERS:
            yield _entry(key, text, statement, _MIN_STATEMENT)
            return
    if (context := reasons.whole_context(found)) and len(claim + context.text) < MAX_CHARACTERS:
        yield _entry(key, f"{claim} {context.text}", statement, _MIN_REASON)
