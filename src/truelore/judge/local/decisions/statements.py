"""List the passages of a record that may state its decision."""

import re
from collections.abc import Sequence

from truelore.documents.decision_records.records import Record
from truelore.documents.decision_records.sections import Role, role_of
from truelore.documents.decision_records.status import Status
from truelore.documents.document import Document
from truelore.judge.local.decisions import headline, options, passages
from truelore.judge.local.decisions.passages import Candidate, Passage
from truelore.judge.local.patterns import decisions as wording
from truelore.text import words

_MAX_STATEMENTS = 8
_MAX_CHARACTERS = 420
_COMMENT_ROOM = 360
_MIN_CAUSE = 80
_VERDICT = re.compile(r"(?:good|bad|neutral|consequences?|risks?)(?:[,:]| as| /)", re.IGNORECASE)
_CHOICE = re.compile(r"(?:chosen|selected)(?: \w+)?", re.IGNORECASE)
_SUMMARY = re.compile(r"summary|abstract|tl|proposal|what", re.IGNORECASE)
_LINKING = re.compile(r"(?:therefore|thus|so|hence|accepted|approved)\W*", re.IGNORECASE)
_OPEN = re.compile(r"\W*(?:tb[acd]|undecided|none yet|(?:not yet|to be) \w+ed)\b", re.IGNORECASE)
_EMPTY_REASON = re.compile(
    r"(?i),? because (?:it )?(?:comes out best|(?:see|of the \w+) below)\b.*"
)


def candidates(document: Document, record: Record, found: Sequence[Passage]) -> list[Candidate]:
    stated = [each for each in _stated(record, found) if not _LINKING.fullmatch(each.text)]
    names, listed = options.names(document, record, found), []
    for rank, passage in enumerate(stated[:_MAX_STATEMENTS]):
        opens_section = not rank or stated[rank - 1].section != passage.section
        label = passage.label or (passage.section.name if opens_section else "")
        if not (rank or _CHOICE.fullmatch(label)) and _is_option(passage.text, found):
            label = "Chosen option"
        is_choice = bool(_CHOICE.fullmatch(label))
        text = _shortened(options.named(passage.text, is_choice or not rank, names))
        text = "" if _OPEN.match(text) else text
        if is_choice and not (text and passage.is_whole):
            break  # What follows would be a detail of a choice that cannot be named.
        if wording.COUNTS.search(text) and len(words.content(text)) < 9 and not passage.items:
            text = text if "(" in text or ":" in text else ""
        if text and passage.is_whole and (is_choice or _stands_alone(text)):
            label = label.capitalize() if is_choice else passage.label
            text = _EMPTY_REASON.sub(".", f"{label}: {text}" if label else text)
            listed.append(Candidate(text, passage, rank))
    return listed


def _shortened(text: str) -> str:
    """Return a long sentence up to the end of a clause, or nothing if none ends in time.

    What follows a dash is often the substance, so a sentence is never cut there.
    """
    if len(text) <= _MAX_CHARACTERS:
        return text
    cause = wording.BECAUSE.search(text)
    for end in reversed(list(re.finditer("[;,] ", text[:_MAX_CHARACTERS]))):
        kept = text[: end.start()]
        is_closed = kept.count("(") == kept.count(")") and kept.count("`") % 2 == 0
        if is_closed and (end[0] == "; " or (cause and end.start() > cause.end() + _MIN_CAUSE)):
            return kept if end[0] == "; " else f"{kept}, …"
    return ""


def _stands_alone(text: str) -> bool:
    claim = re.sub(r"\([^()]*\)|:.*", "", wording.CAUSE.split(text)[0])
    if not words.content(re.sub("`[^`]*`", "", text)):
        return False
    continues = wording.CONTINUES.match(text) and not wording.COMMITS.search(text)
    return not (continues or wording.POINTS.search(claim) or re.search(r"\bthese\b", claim[20:]))


def _stated(record: Record, found: Sequence[Passage]) -> list[Passage]:
    if record.of_role(Role.DECISION):
        # "Chosen technology", somewhere in the argument, gives way to the decision proper.
        stated = [each for each in found if each.section.role is Role.DECISION]
        proper = (n for n, each in enumerate(stated) if not _CHOICE.fullmatch(each.section.name))
        return stated[next((n for n in proper if _is_named_decision(stated[n])), 0) :]
    stated = [each for each in found if each.section.role is Role.PROPOSAL]
    if record.status is not Status.ACCEPTED:  # A summary then says only what was proposed.
        stated = [each for each in stated if not _SUMMARY.match(each.section.name)]
    prose = (each for each in found if each.section.role in (Role.OTHER, Role.CONTEXT))
    return stated or [each for each in prose if wording.RESOLVES.search(each.text)][:1]


def _is_named_decision(passage: Passage) -> bool:
    return role_of(passage.section.name) is Role.DECISION


def is_in_doubt(found: Sequence[Passage]) -> bool:
    """Say whether the decision is unconfirmed, or is to change nothing, whatever the title asks."""
    opening = [each for each in found if each.section.role is Role.DECISION][:3]
    return any(
        wording.UNCONFIRMED.match(passages.labelled(each))
        or wording.NO_CHANGE.match(wording.CAUSE.split(each.text)[0])
        for each in opening
    )


def _is_option(text: str, found: Sequence[Passage]) -> bool:
    listed = (each for each in found if each.section.role is Role.OPTIONS)
    text = re.sub(r"^\(\w\) ", "", text)
    return any(words.normal(text) in map(words.normal, (p.text, p.section.name)) for p in listed)


def title(document: Document, record: Record) -> Candidate | None:
    """A title such as "Use Postgres for the queue" states the decision, if one was taken."""
    text, heading = passages.plain(record.title), record.sections[0] if record.sections else None
    is_taken = record.status is Status.ACCEPTED or record.of_role(Role.DECISION)
    if not (heading and is_taken and headline.is_order(text) and len(text.split()) > 2):
        return None
    start = document.text.find(record.title, heading.start, heading.body)
    passage = Passage(text, start, start + len(record.title), heading, 0)
    return Candidate(text, passage, 0) if start >= 0 else None


def continued(statement: Candidate, found: Sequence[Passage], room: int) -> Candidate:
    """Return the statement with what directly follows, as far as `room` characters reach.

    A short statement often only announces the decision, and the next sentence gives its substance.
    """
    text, passage, rank, _ = statement
    last = passage
    # All that follows the bare name of a choice is there to justify it.
    is_choice = _CHOICE.match(text) and not wording.COMMITS.search(text.partition(": ")[2])
    for each in found:
        if each.start < last.end or each.section != passage.section:
            continue
        more = passages.labelled(each)
        takes_items = is_choice or passage.is_item or len(statement.text.split()) < 5
        is_adjacent = each.block - last.block <= (1 if each.is_item and takes_items else 0)
        if words.coverage(more, text) > 0.8 or " " not in more or _VERDICT.match(more):
            break
        elsewhere = (wording.ABOUT_RECORD, wording.OPTION, wording.POINTS, wording.GIVES_REASON)
        strays = "?" in more or any(pattern.search(more) for pattern in elsewhere)
        # "This keeps …" right after a decision is, as often as not, its reason.
        is_comment = last is passage and wording.COMMENTS.match(more)
        fits = len(text + more) <= (_COMMENT_ROOM if is_comment or is_choice else room)
        if passage.items or strays or not (is_adjacent and each.is_whole and fits):
            break
        text, last = f"{passages.as_sentence(text)} {more}", each
    return Candidate(text, passage._replace(end=last.end), rank)
