"""Read the parts of an explanation that its author marked with a label, a heading or a link.

No word tells a symptom from a cause: "the header was not sent" may be either.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from truelore.judge.local.patterns import postmortem
from truelore.text import sentences

# A full line that wraps into the next, which may look like a label or a sentence of its own.
_WRAP = re.compile(r"(?m)^(.{40,}[^\s.:!?])[ \t]*\r?\n(?![-*+#|>\s]|\d+[.)] |```)")
_BRACKETED = re.compile(
    r"```(?s:.{0,4000}?)```|`[^`\n]{0,300}`|\([^()\n]{0,300}\)|\"[^\"\n]{0,300}\""
    r"|(?<!\w)'[^'\n]{0,300}'(?!\w)|\b(?:e\.g|i\.e|vs|cf|approx|incl)\."
)
_MAX_SENTENCES = 200


class Clause(NamedTuple):
    text: str
    quote: str  # As written.


# The roles are "symptom", "cause", "remedy", "rule", "tried", "aside", and "" for none.
Roles = defaultdict[str, list[Clause]]


def sentences_of(text: str) -> list[Clause]:
    found = sentences.of_text(_WRAP.sub(r"\1 ", text))[:_MAX_SENTENCES]
    return [
        Clause(each.text, each.quote)
        for each in found
        if len(each.text) <= sentences.MAX_CHARACTERS and not each.is_task
    ]


def sections(text: str, is_note: bool = False) -> Iterator[tuple[str, str]]:
    """Yield each stretch of text with the role that its label or heading gives it."""
    role, start, is_heading, seen = "", 0, False, set[str]()
    for mark in postmortem.LABEL.finditer(masked(text)):
        named = _role(mark["heading"] or mark["bare"] or mark["label"], is_note)
        # In the middle of a sentence, it may be a part of a pasted error.
        is_inside = mark["inside"] is not None and (not is_note or named in seen)
        if mark["heading"] or (named and not is_inside):
            yield from _section(role, text[start : mark.start()], is_heading or is_note)
            role, start, is_heading = named, mark.end(), not mark["label"]
            start = mark.start() if named == "aside" and not is_heading else start
            seen.add(named)
    yield from _section(role, text[start:], is_heading or is_note)


def _role(name: str, is_note: bool) -> str:
    names = [*postmortem.SECTIONS.items(), *(postmortem.NOTE_LABELS.items() if is_note else ())]
    return next((role for role, pattern in names if pattern.match(name)), "")


def _section(role: str, text: str, is_whole: bool) -> Iterator[tuple[str, str]]:
    """A label in a message covers one paragraph."""
    first, *rest = [text] if is_whole else re.split(r"\n\s*\n", text.strip(), maxsplit=1)
    yield role, first
    yield from (("", each) for each in rest)


def of_message(text: str) -> Roles:
    """Read a commit's message or a pull request, where order and links are poor evidence."""
    roles: Roles = defaultdict(list)
    for role, section in sections(text):
        for each in sentences_of(section):
            if postmortem.is_doubted(each.text) or postmortem.states_check(each.text):
                continue
            own = "rule" if not role and postmortem.RULE.search(each.text) else role
            own = "tried" if postmortem.TRIED.search(each.text) else own
            roles[own].append(each._replace(text=as_sentence(each.text)))
    return roles


def split_at_because(text: str) -> tuple[str, str] | None:
    link = postmortem.BECAUSE.search(masked(text))
    return (text[: link.start()], text[link.end() :]) if link else None


def masked(text: str) -> str:
    """Nothing in brackets or quotation marks divides a sentence."""
    return _BRACKETED.sub(lambda match: match[0][0] + "x" * (len(match[0]) - 1), text)


def as_sentence(clause: str) -> str:
    text = clause.strip(" ,;")
    first = text.partition(" ")[0]
    text = text[:1].upper() + text[1:] if first.isalpha() and first.islower() else text
    is_ended = text.endswith((".", "!", "?", ":", "。")) or not text[-1:].isascii()
    return text if is_ended or not text else f"{text}."
