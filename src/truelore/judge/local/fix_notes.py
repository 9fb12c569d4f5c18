"""Take a hurried note on a fix apart: what was seen, then why, then what was done.

Labels decide. Without them a link such as "because" does, and without one the order.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from truelore.judge.local import explanations
from truelore.judge.local.explanations import Clause, Roles, as_sentence, masked
from truelore.judge.local.patterns import postmortem
from truelore.text import sentences, words

_END = r"(?<=[.!?])(?<!\.\.)\s+|(?<=[。！？])|\n"
_SENTENCE_END = re.compile(_END)
_CLAUSE_END = re.compile(rf"{_END}|;\s| (?:[-—–→]|[-=]>) ")
_WRAPPED = re.compile(r"(?:,|\b(?:the|an?|of|and|or|because|that|which))\n(?![-*•\n])")
_MARKUP = re.compile(r"^(?:[-*+•]|\d{1,2}[.)])(?:\s+|$)|```(?:\w+\n)?")
_COMMA = re.compile(r", (?:and |so |then )?")
_MAX_CAUSES = 3  # In a longer story, the order does not show where the cause begins.
_FRAGMENT = 3  # Words.
_REPEATED = 0.6
_MAX_ACCOUNT = 5  # Sentences.
_NAMES_CAUSE = re.compile(
    r"(?i)(?:this|it|that|the \w+) (?:is|was|happen\w+|occur\w+) (?:because|caused by) (?:of )?"
    r"|the (?:root )?(?:cause|reason) (?:is|was):? (?:that |because )?"
)
# It points to something else, is the author's aside, or tells of the change.
_NO_SYMPTOM = re.compile(r"(?i)^(?:this|it|that|these|otherwise)\b|\b(?:I|fix\w*|now|this error)\b")

_Explained = tuple[list[Clause], list[Clause]]  # The symptom and its cause.


def read(note: str) -> Roles:
    roles: Roles = defaultdict(list)
    for role, section in explanations.sections(note, is_note=True):
        for index, each in enumerate(clauses(section, is_labelled=bool(role))):
            if not (role and index == 0):  # What directly follows a label is taken at its word.
                roles[_side_role(each.text) or role].append(each)
            elif not postmortem.BLANK.fullmatch(each.text):
                roles[role].append(each)
    told = roles.pop("", [])
    if roles["cause"]:
        if not roles["remedy"]:
            last = "cause" if len(roles["cause"]) > 1 else "symptom"
            if len(roles[last]) > 1 and _is_action(roles[last][-1].text):
                roles["remedy"] = [roles[last].pop()]
            elif told and postmortem.DID.match(told[-1].text):
                roles["remedy"] = [told.pop()]
        roles["symptom"] = roles["symptom"] or told
    elif roles["symptom"] and roles["remedy"]:
        linked = _by_link(roles["symptom"])
        roles["symptom"], roles["cause"] = linked or (roles["symptom"], [])
    else:
        _read_unlabelled([*told, *roles["symptom"]], roles)
    return _tidied(roles)


def _tidied(roles: Roles) -> Roles:
    tidied = {
        role: [each._replace(text=as_sentence(each.text)) for each in found]
        for role, found in roles.items()
    }
    return defaultdict(list, tidied)


def read_account(body: str) -> Roles | None:
    """Read a short message that opens with a failure, and at once names its cause.

    In any other message without labels, the order of the sentences says too little.
    """
    told = explanations.sentences_of(body)
    if not 0 < len(told) <= _MAX_ACCOUNT or any(each.text.endswith(":") for each in told):
        return None
    count = 1 if " because " in masked(told[0].text) else 2
    opening, rest = told[:count], told[count:]
    if count == 1:
        symptoms, causes = _by_link(opening) or ([], [])
    elif opening[1:] and (named := _NAMES_CAUSE.match(opening[1].text)):
        symptoms, causes = opening[:1], [opening[1]._replace(text=opening[1].text[named.end() :])]
    else:
        return None
    seen = symptoms[0].text if symptoms else ""
    if not postmortem.FAILURE.search(seen) or _is_action(seen) or _NO_SYMPTOM.search(seen):
        return None
    roles: Roles = defaultdict(list, symptom=symptoms, cause=causes)
    for each in rest:
        role = _side_role(each.text) or ("remedy" if _is_action(each.text) else "")
        roles[role].append(each)
    if "" in roles and (not roles["remedy"] or rest[0] in roles[""]):
        return None  # The cause may go on there, or the remedy may begin.
    roles["remedy"] = [each for each in roles["remedy"][:1] if _tells_the_change(each.text)]
    return _tidied(roles)


def _tells_the_change(text: str) -> bool:
    """Otherwise the message's subject tells it better: "This fixes that", "Also tidied up"."""
    return len(words.content(text)) > _FRAGMENT and not text.startswith(("Also", "Which"))


def clauses(text: str, is_labelled: bool = False) -> list[Clause]:
    """Split without the help of capitals. A pasted log stays in one piece."""
    hidden = _WRAPPED.sub(lambda match: f"{match[0][:-1]} ", masked(text))
    if text.lstrip()[:1].isupper() and text.rstrip().endswith("."):  # Prose, wrapped by an editor.
        hidden = re.sub(r"(?m)^(.{60,})\n(?=[a-z])", r"\1 ", hidden)
    ends = [m.span() for m in (_SENTENCE_END if is_labelled else _CLAUSE_END).finditer(hidden)]
    if not is_labelled:
        commas = _COMMA.finditer(hidden)
        ends += [m.span() for m in commas if postmortem.NEXT_STEP.match(hidden, m.end())]
    found, start = [], 0
    for end, following in sorted([*ends, (len(text), len(text))]):
        quote = text[start:end].strip()
        said = sentences.one_line(_MARKUP.sub("", quote)).strip(" ,;|")
        if any(map(str.isalnum, said)):
            found.append(Clause(said, quote))
        start = following
    return found


def _side_role(text: str) -> str:
    if postmortem.TRIED.search(text):
        return "tried"
    # Nobody asks what they did, and a name may end in a question mark.
    is_doubted = postmortem.is_doubted(text.rstrip("?") if postmortem.DID.match(text) else text)
    if is_doubted or postmortem.REPORTS_OUTCOME.match(text):
        return "aside"
    return "rule" if postmortem.RULE.search(text) else ""


def _is_action(text: str) -> bool:
    is_change = postmortem.DID.match(text) or postmortem.REMEDY.search(masked(text))
    return bool(is_change) or postmortem.is_imperative(text)


def _read_unlabelled(told: list[Clause], roles: Roles) -> None:
    """The remedy is the first action after an explanation. An earlier one may be the mistake."""
    if not roles["remedy"]:
        for index, each in enumerate(told[1 : 2 * _MAX_CAUSES + 2], 1):
            is_last = index == len(told) - 1
            if not (_is_action(each.text) or (is_last and postmortem.WE_DID.match(each.text))):
                continue
            if is_last or _by_link(told[:index]) or _by_order(told[:index]):
                roles["remedy"] = [each, *(e for e in told[index + 1 :] if _is_action(e.text))]
                told = told[:index]
                break
    if not roles["remedy"] and told[1:] and postmortem.DID.match(told[0].text):
        roles["remedy"], told = told[:1], told[1:]
        # "It was flaky" would lose its subject to the remedy.
        explained = None if told[0].text.lower().startswith("it ") else _by_link(told)
    else:
        is_closed = roles["remedy"] or roles["rule"]
        explained = _by_link(told) or (_by_order(told) if is_closed else None)
    if explained:
        roles["symptom"], roles["cause"] = explained


def _by_link(told: Sequence[Clause]) -> _Explained | None:
    for index, each in enumerate(told):
        before, after = list(told[:index]), list(told[index + 1 :])
        if postmortem.NAMED_CAUSE.search(each.text) and (before or " because" not in each.text):
            return before, [each._replace(text=postmortem.LEAD_IN.sub("", each.text)), *after]
        if halves := explanations.split_at_because(each.text):
            effect, cause = (each._replace(text=half) for half in halves)
            is_repeat = before and words.coverage(effect.text, before[0].text) > _REPEATED
            if is_repeat or postmortem.ONLY_POINTS_BACK.fullmatch(effect.text):
                return before, [cause, *after]
            if not before or postmortem.CIRCUMSTANCE.match(effect.text):
                return [*before, effect], [cause, *after]
            # After the symptom, a link joins two steps of the mechanism.
            return _by_order(told)
        link = postmortem.AS_A_RESULT.match(each.text) or postmortem.SO.search(masked(each.text))
        if link and not (before and (link.start() or before[1:])):
            causes = before or [each._replace(text=each.text[: link.start()])]
            if link.start() + index and not (after and postmortem.FAILURE.search(causes[0].text)):
                return [each._replace(text=_effect(each.text, link))], [*causes, *after]
    return None


def _effect(text: str, link: re.Match[str]) -> str:
    """Return what follows a link. "The import to fail" needs the link's verb."""
    rest, verb = text[link.end() :], (link["verb"] or "").lower()
    if verb.startswith("ma"):
        return f"This made {rest}"
    return f"This caused {rest}" if verb.startswith("caus") and " to " in rest else rest


def _by_order(told: Sequence[Clause]) -> _Explained | None:
    count = 1
    while count < len(told) and _extends_symptom(told[count].text, count == len(told) - 1):
        count += 1
    symptoms, causes = list(told[:count]), list(told[count:])
    if not 0 < len(causes) <= _MAX_CAUSES:
        return None
    # Some people begin with the cause. Then only a later clause tells of something seen.
    first, last = symptoms[0].text, causes[-1].text
    is_seen = postmortem.FAILURE.search(first) or postmortem.SEEN.search(first)
    is_reversed = postmortem.FAILS.search(last) or postmortem.SEEN.search(last)
    if not is_seen and (is_reversed or postmortem.WE_DID.match(first)):
        return None
    return symptoms, causes


def _extends_symptom(text: str, is_last: bool) -> bool:
    if postmortem.CIRCUMSTANCE.match(text) or postmortem.PASTED.match(text):
        return True
    return not is_last and len(text.split()) <= _FRAGMENT
