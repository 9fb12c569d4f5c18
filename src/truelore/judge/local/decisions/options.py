"""Put an option's name in place of its number, and find the arguments listed for it."""

import re
from collections.abc import Iterator, Sequence

from truelore.documents.decision_records.records import Record
from truelore.documents.decision_records.sections import Role, Section, role_of
from truelore.documents.document import Document
from truelore.judge.local.decisions import passages
from truelore.judge.local.decisions.passages import Passage
from truelore.judge.local.patterns import decisions as wording
from truelore.text import words

_BARE_NUMBER = re.compile(r"[\"“(#`]{0,2}(\d|[A-H])\b(?=[\"”)`]{0,2}(?:[,.:]| [-–—(]|$))(?!\.\d)")
_NAME_FOLLOWS = re.compile(
    r"[\"”]?(?::| ?[-–—(]|(?<=\w)\.(?= )|,(?! (?:because|as|since|which|but|and|with)\b)"
    r"| (?=[\"“])) ?\S"
)
_NUMBERED = re.compile(r"\[?(?:[A-Za-z]+ )?[#(]?(\d|[A-H])(?:[.:)\]]| ?[-–—])+ +(\S.*)")
_ARGUMENT_FOR = re.compile(
    r"(?:(?:good|pros?)(?:[,:]| -|(?= because))|[(\[`]?[+✅👍➕][)\]`]?) +(?:because )?",
    re.IGNORECASE,
)
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_NTH = re.compile(
    rf"(?i)\bthe ({'|'.join(_ORDINALS)}) (?:option|alternative|approach|solution)\b"
    r"(?: \w+ed (?:above|in the \w+ section))?"
)
_RIVAL = re.compile(r",? (?:not|over|instead of|rather than) ")
_MAX_NAME = 150
_NAMED, _LEAD = 0.65, 0.25  # Shares of the words of a name.


def names(document: Document, record: Record, found: Sequence[Passage]) -> dict[str, str]:
    """Return the name of each option that has a number or a letter, unless two share that."""
    named: dict[str, list[str]] = {}
    for text in _lines(document, record, found):
        if match := _NUMBERED.fullmatch(text):
            named.setdefault(match[1], []).append(match[2].rstrip(" .:;"))
    return {
        label: first
        for label, (first, *others) in named.items()
        if len(first) < _MAX_NAME and all(words.overlap(first, name) > 0.6 for name in others)
    }


def _lines(document: Document, record: Record, found: Sequence[Passage]) -> Iterator[str]:
    yield from (passages.plain(part.name) for part in record.of_role(Role.OPTIONS) if part.level)
    for passage in found:
        text, section = passages.labelled(passage), passage.section
        if section.role is not Role.DECISION and wording.OPTION.match(text):
            yield text
        elif role_of(section.name) is Role.OPTIONS and not wording.OPTION.match(section.name):
            line = document.line_of(passage.start)
            if marker := re.match(r"\d\. ", document.lines(line, line)):
                is_first = passage.start - document.line_starts[line - 1] < 8
                yield from [marker[0] + text] if is_first else []


def named(text: str, is_choice: bool, known: dict[str, str]) -> str:
    """Return the text with its option named, or nothing if the record does not tell which it is."""
    text = re.sub(rf"{_NTH.pattern}, (?=the )", "", text)  # Its name follows.
    text = _NTH.sub(lambda nth: f"option {_ORDINALS.index(nth[1].lower()) + 1}", text)
    text = re.sub(
        r"(?i)^we \w+ (?:for |with )?option \w{1,2}: (?=(?:[^.,]{1,150}, )?we\b)", "", text
    )
    option = wording.OPTION.search(text) or (_BARE_NUMBER.match(text) if is_choice else None)
    if is_choice and (marker := re.match(r"\(\w\) (?=\w)", text)):
        return text[marker.end() :]
    if is_choice and re.match(r"[A-H]\d(?:,| and)", text):
        return ""
    if not option or _NAME_FOLLOWS.match(text, option.end()):
        return text
    if option[1] not in known:
        return ""
    before, after = text[: option.start()].rstrip('"“'), text[option.end() :].lstrip('"”)`')
    return f'{before}"{known[option[1]]}"{after}'


def arguments_for(statement: str, found: Sequence[Passage]) -> Iterator[Passage]:
    """Yield the points listed in favour of the option that `statement` chooses."""
    claim, option = _RIVAL.split(wording.CAUSE.split(statement)[0])[0], ""
    is_marked = any(_ARGUMENT_FOR.match(passages.labelled(each)) for each in found)
    points: dict[str, list[Passage]] = {}
    for passage in found:
        if passage.section.role is not Role.OPTIONS:
            continue
        kind = role_of(passage.section.name)
        if kind not in (Role.BENEFITS, Role.DRAWBACKS):
            option = wording.OPTION.sub("", passage.section.name)
        marker = _ARGUMENT_FOR.match(passages.labelled(passage))
        is_praise = passage.is_item and not is_marked and kind is not Role.DRAWBACKS
        is_praise = is_praise and _is_praise(passages.labelled(passage))
        own = points.setdefault(option, [])
        if (marker or kind is Role.BENEFITS or is_praise) and passage.is_whole:
            text = passages.labelled(passage)[marker.end() if marker else 0 :]
            own.append(passage._replace(text=text, label=""))
    # An option's heading seldom has the very words of the decision, but more than its rivals have.
    shares = {name: words.coverage(name, claim) for name in points}
    # "With a cache" has no word that "without a cache" lacks, so negations must agree too.
    agreeing = {name for name in points if words.negations(name) == words.negations(claim)}
    if any(shares[name] >= _NAMED for name in agreeing):
        shares = {name: share if name in agreeing else 0 for name, share in shares.items()}
    ranked = sorted(shares.values(), reverse=True)
    is_clear = len(ranked) > 1 and ranked[0] >= _NAMED and ranked[0] - ranked[1] >= _LEAD
    for name, share in shares.items():
        yield from points[name] if share == 1 or (is_clear and share == ranked[0]) else ()


def _is_praise(point: str) -> bool:
    against = (wording.COST, wording.PROBLEM, wording.CONCEDES, wording.CONTRASTS)
    return bool(wording.BENEFIT.search(point)) and not any(each.search(point) for each in against)


def pros_of_others(record: Record, claim: str) -> set[int]:
    """Return where each list of advantages starts that is not known to be the decision's.

    One that stands before the decision, or is one of several, belongs to the heading above it.
    """
    lists, foreign = record.of_role(Role.BENEFITS), set()
    decided = next((part.start for part in record.of_role(Role.DECISION)), 0)
    above: list[Section] = []
    for part in record.sections:
        while above and 0 < part.level <= above[-1].level:
            above.pop()
        if part.role is Role.BENEFITS and len(above) > 1 and (part.start < decided or lists[1:]):
            name = above[-1].name
            is_ours = role_of(name) in (
                Role.DECISION,
                Role.CONSEQUENCES,
                Role.REASON,
                Role.PROPOSAL,
            )
            if not (is_ours or words.coverage(wording.OPTION.sub("", name), claim) > 0.7):
                foreign.add(part.start)
        above += [part] if part.level else []
    return foreign
