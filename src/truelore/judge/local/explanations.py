"""Take an explanation apart into symptom, cause and remedy.

No word tells a symptom from a cause: "the header was not sent" may be either. Only a heading or a
link such as "because" does, so a sentence without one gets no role.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from truelore.judge.local import commit_types
from truelore.judge.local.patterns import postmortem
from truelore.text import sentences, words
from truelore.text.sentences import Sentence

# A full line that wraps into the next, which may look like a label: "process one: ...".
_WRAP = re.compile(r"(?m)^(.{55,}[^\s.:!?])[ \t]*\r?\n(?=[a-z_])")
_BRACKETED = re.compile(r"`[^`]*`|\([^()]*\)|\"[^\"]*\"")
_MAX_SENTENCES = 200
_MIN_WORDS = 3
_MAX_LEAD = 2  # Sentences that lead up to a cause, and so are a part of it.


class Clause(NamedTuple):
    text: str
    quote: str  # The whole sentence, as written.


# The roles are "symptom", "cause", "remedy", "rule", "tried", "aside" and "unknown".
Roles = defaultdict[str, list[Clause]]


def sentences_of(text: str) -> list[Sentence]:
    text = postmortem.INLINE_LABEL.sub("\n\n", _WRAP.sub(r"\1 ", text))
    found = sentences.of_text(text)[:_MAX_SENTENCES]
    return [
        each for each in found if len(each.text) <= sentences.MAX_CHARACTERS and not each.is_task
    ]


def read(text: str, is_note: bool = False) -> Roles:
    """A note is asked to start with the symptom, so that needs no word for a failure."""
    roles: Roles = defaultdict(list)
    previous = ""  # The role of the sentence before.
    for sentence in sentences_of(text):
        role = _marked_role(sentence)
        if is_note and roles["cause"] and role in ("cause", "unknown"):
            role = "remedy" if postmortem.DID.match(sentence.text) else role
        if sentence.is_item and not sentence.index_in_paragraph and previous == "unknown":
            previous = ""  # One item does not lead up to the next.
        clause = Clause(postmortem.FIXES_A_BUG.sub("", sentence.text), sentence.quote)
        if clause.text != sentence.text:
            clause, role = clause._replace(text=as_sentence(clause.text)), "unknown"
        elif role == "unknown" and postmortem.ANNOUNCES_FIX.match(clause.text):
            role = "aside" if not split_at_because(clause.text) else role
        may_explain = not roles["remedy"] or postmortem.LOOKS_BACK.match(clause.text)
        if (
            role in ("symptom", "unknown")
            and may_explain
            and _link(clause, previous, roles, is_note)
        ):
            previous = "linked"
            continue
        if role == "cause" and not (roles["symptom"] or roles["cause"]):
            _take_opening(roles, is_note)
        elif role == "unknown" and _is_opening_failure(clause, roles):
            role = "symptom"
        elif role == "unknown" and (previous == "remedy" or (roles["remedy"] and roles["cause"])):
            roles["aside"].append(clause)  # It gives the remedy's details, or its reason.
            continue
        previous = role
        # A sentence that leads into a list or a log says nothing on its own.
        if role == "cut" or clause.text.endswith(":"):
            roles["unknown"].append(clause)
        else:
            roles[role].append(clause._replace(text=as_sentence(clause.text)))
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
    is_remedy = postmortem.REMEDY.search(_masked(text)) and not _is_failure(text[:40])
    if section == "remedy" or postmortem.is_imperative(text) or is_remedy:
        return "aside" if postmortem.NO_REMEDY.search(text) else "remedy"
    # What stands before a colon may be the start of the sentence, and not a label.
    is_cut = section == "unknown" and sentence.label and text[:1].islower()
    return "cut" if is_cut and not sentence.index_in_paragraph else section


def _is_failure(text: str) -> bool:
    return bool(postmortem.FAILURE.search(text))


def _is_opening_failure(clause: Clause, roles: Roles) -> bool:
    """An account usually opens with what was seen. A later failure is a step of the mechanism."""
    is_opening = not any(roles[role] for role in ("symptom", "unknown", "cause", "remedy"))
    return is_opening and bool(postmortem.FAILS.search(clause.text))


def _take_opening(roles: Roles, is_note: bool) -> None:
    """What is told just before "the cause was" is what it caused."""
    opening = [each.text for each in roles["unknown"]]
    if is_note or (len(opening) == 1 and _is_symptom(opening[0]) and opening[0][-1] != ":"):
        roles["symptom"], roles["unknown"] = roles["unknown"], []


def _is_symptom(effect: str) -> bool:
    """An effect may be just the next step of the mechanism. A symptom is told as a past event."""
    is_event = postmortem.AMISS.search(effect) and postmortem.PAST.search(effect)
    is_seen = _is_failure(effect) or (bool(is_event) and not effect.startswith("`"))
    return is_seen and not (commit_types.is_fix(effect) or effect.startswith(("never ", "not ")))


def _link(clause: Clause, previous: str, roles: Roles, is_note: bool) -> bool:
    """Record the first link from a cause to something amiss, if this sentence makes it."""
    if roles["cause"] or clause.text.endswith(":"):
        return False
    before = roles["unknown"][-_MAX_LEAD:] if previous == "unknown" else []
    is_recalled = False  # After a symptom, "it failed because" only points back to that.
    if (result := postmortem.AS_A_RESULT.match(clause.text)) and before:
        causes, effect = before[-1:] if is_note else before, _effect(clause.text, result)
    elif halves := split_at_because(clause.text):
        effect, cause = halves
        causes = [clause._replace(text=as_sentence(cause))]
        is_recalled = bool(roles["symptom"])
    elif link := postmortem.SO.search(_masked(clause.text)):
        cause, effect = clause.text[: link.start()], _effect(clause.text, link)
        causes = [clause._replace(text=as_sentence(cause))]
        if not is_note or postmortem.POINTS_BACK.match(cause):  # A note opens with its symptom.
            causes = [*before[-1 if is_note else 0 :], *causes]
    else:
        return False
    is_rule = postmortem.OBLIGATION.search(effect) or postmortem.DECISION.search(effect)
    is_effect = _is_symptom(effect) or (is_note and not is_rule)
    if roles["symptom"] and not (is_note or is_recalled):
        return False  # With two failures, the first may be the cause of the second.
    if not (is_effect and causes and len(words.content(causes[-1].text)) >= _MIN_WORDS):
        return False
    if not (is_note or (_stands_alone(causes[0].text) and (is_recalled or _stands_alone(effect)))):
        return False
    roles["cause"] += causes
    roles["unknown"] = [each for each in roles["unknown"] if each not in causes]
    if is_note and not roles["symptom"]:
        _take_opening(roles, is_note)
    if len(words.content(effect)) >= _MIN_WORDS and not is_recalled:
        roles["symptom"].append(clause._replace(text=as_sentence(effect)))
    return True


def _stands_alone(clause: str) -> bool:
    """Say whether a reader needs nothing else: no earlier sentence, no link, no other bracket."""
    is_whole = clause.count("(") == clause.count(")") and "://" not in clause
    return is_whole and not postmortem.POINTS_BACK.match(clause)


def split_at_because(text: str) -> tuple[str, str] | None:
    link = postmortem.BECAUSE.search(_masked(text))
    return (text[: link.start()], text[link.end() :]) if link else None


def _effect(text: str, link: re.Match[str]) -> str:
    """Return what follows a link. "The import to fail" needs the link's verb."""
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
    return text if text.endswith((".", "!", ":", "。")) or not text[-1:].isascii() else f"{text}."
