"""Take an explanation apart into symptom, cause and remedy.

No word tells a symptom from a cause: "the header was not sent" may be either. Only a heading or a
link such as "because" does, so a sentence without one gets no role.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from truelore.judge.local.patterns import postmortem
from truelore.text import sentences, words
from truelore.text.sentences import Sentence

# A full line that wraps into the next, which may look like a label: "process one: ...".
_WRAP = re.compile(r"(?m)^(.{55,}[^\s.:!?])[ \t]*\r?\n(?=[a-z_])")
_BRACKETED = re.compile(r"`[^`]*`|\([^()]*\)|\"[^\"]*\"")
_MAX_SENTENCES = 200
_MIN_WORDS = 3


class Clause(NamedTuple):
    text: str
    quote: str  # The whole sentence, as written.


# The roles are "symptom", "cause", "remedy", "rule", "tried", "aside" and "unknown".
Roles = defaultdict[str, list[Clause]]


def sentences_of(text: str) -> list[Sentence]:
    found = sentences.of_text(_WRAP.sub(r"\1 ", text))[:_MAX_SENTENCES]
    return [
        each for each in found if len(each.text) <= sentences.MAX_CHARACTERS and not each.is_task
    ]


def read(text: str) -> Roles:
    roles: Roles = defaultdict(list)
    previous = ""  # The role of the sentence before.
    for sentence in sentences_of(text):
        clause = Clause(sentence.text.rstrip(":"), sentence.quote)
        role = _marked_role(sentence)
        may_explain = not roles["remedy"] or postmortem.PAST.search(clause.text)
        if role in ("symptom", "unknown") and may_explain and _link(clause, previous, roles):
            previous = "linked"
            continue
        if role == "cause" and not (roles["symptom"] or roles["cause"] or roles["remedy"]):
            _take_opening(roles)
        elif role == "unknown" and _is_opening_failure(clause, roles):
            role = "symptom"
        elif role == "unknown" and previous in ("remedy", "after remedy"):
            previous = "after remedy"  # It gives the remedy's details, or its reason.
            roles["aside"].append(clause)
            continue
        roles[previous := role].append(clause)
    return roles


def _marked_role(sentence: Sentence) -> str:
    """Return the role that a heading, a label or the sentence's own form gives it."""
    text = sentence.text
    labels = (sentence.label, sentence.lead, *sentence.headings[-1:])
    named = (role for at in labels for role, name in postmortem.SECTIONS.items() if name.match(at))
    section = next(named, "unknown")
    if postmortem.is_doubted(text) or postmortem.states_check(text) or section == "aside":
        return "aside"
    if postmortem.TRIED.search(text):
        return "tried"
    if section == "cause" or postmortem.NAMED_CAUSE.search(text):
        return "cause"
    if postmortem.RULE.search(text):
        return "rule"
    is_remedy = postmortem.REMEDY.search(text) and not postmortem.FAILURE.search(text[:40])
    if section == "remedy" or postmortem.is_imperative(text) or is_remedy:
        return "aside" if postmortem.NO_REMEDY.search(text) else "remedy"
    return section


def _is_opening_failure(clause: Clause, roles: Roles) -> bool:
    """An account usually opens with what was seen. A later failure is a step of the mechanism."""
    is_opening = not (roles["unknown"] or roles["cause"] or roles["remedy"])
    return is_opening and bool(postmortem.FAILURE.search(clause.text))


def _take_opening(roles: Roles) -> None:
    """What is told just before "the cause was" is what it caused."""
    if len(roles["unknown"]) <= 2:
        roles["symptom"], roles["unknown"] = roles["unknown"], []


def _link(clause: Clause, previous: str, roles: Roles) -> bool:
    """Record the first link from a cause to something amiss, if this sentence makes it."""
    if roles["cause"]:
        return False
    before = roles["unknown"][-1:] if previous == "unknown" else []
    if (result := postmortem.AS_A_RESULT.match(clause.text)) and before:
        causes, effect = before, _effect(clause.text, result)
    elif halves := split_at_because(clause.text):
        effect, cause = halves
        if roles["symptom"] and postmortem.FAILURE.search(effect):
            roles["cause"].append(clause)  # Its first half only recalls the symptom.
            return True
        causes = [clause._replace(text=as_sentence(cause))]
    elif link := postmortem.SO.search(_masked(clause.text)):
        cause, effect = clause.text[: link.start()], _effect(clause.text, link)
        causes = [clause._replace(text=as_sentence(cause))]
        if postmortem.REFERS_BACK.match(cause):
            causes = [*before, *causes] if before else []
    else:
        return False
    is_amiss = postmortem.FAILURE.search(effect) or postmortem.AMISS.search(effect)
    if not (is_amiss and causes and len(words.content(causes[-1].text)) >= _MIN_WORDS):
        return False
    roles["cause"] += causes
    roles["unknown"] = [each for each in roles["unknown"] if each not in causes]
    if len(words.content(effect)) >= _MIN_WORDS - 1:
        roles["symptom"].append(clause._replace(text=as_sentence(effect)))
    return True


def split_at_because(text: str) -> tuple[str, str] | None:
    link = postmortem.BECAUSE.search(_masked(text))
    return (text[: link.start()], text[link.end() :]) if link else None


def _effect(text: str, link: re.Match[str]) -> str:
    """ "The import to fail" is no sentence without its verb."""
    rest = text[link.end() :]
    needs_verb = (link["verb"] or "").lower().startswith("caus") and " to " in rest
    return f"This caused {rest}" if needs_verb else rest


def _masked(text: str) -> str:
    """A link in brackets or quotation marks does not divide the sentence."""
    return _BRACKETED.sub(lambda match: match[0][0] + "x" * (len(match[0]) - 1), text)


def as_sentence(clause: str) -> str:
    text = clause.strip(" ,;")
    first = text.partition(" ")[0]
    text = text[:1].upper() + text[1:] if first.isalpha() and first.islower() else text
    return text if text.endswith((".", "!", "。")) or not text[-1:].isascii() else f"{text}."
