"""Draft a learning from the evidence's own sentences. What they do not say stays empty."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from truelore.judge.base import Draft, Drafts, Passage, Work
from truelore.judge.local import commit_types
from truelore.judge.local.patterns import postmortem
from truelore.text import sentences, words

_TRAILER = re.compile(
    r"(?im)^[> _*]*(?:[\w-]+-by:|(?:close|fixe|resolve)[sd]?:? (?:#|http|[A-Z]+-\d)|refs?:? [#h]"
    r"|bug:|pr-url:|change-id:|see:? http|\W*generated with|\(cherry picked|-{3,}\s*$"
    r"|\[\d\]:? http|\S+ on behalf of ).*$"
)
# A full line that runs on into the next, which may look like a label: "process one: ...".
_WRAP = re.compile(r"(?m)^(.{55,}[^\s.:!?])[ \t]*\r?\n(?=[a-z_])")
_ONLY_NAMES_A_FAULT = re.compile(r"(?:fix|resolve|handle|correct|prevent|avoid|stop)\b", re.I)
_CONSEQUENCE = re.compile(r", so (?!that )(?=\S+(?: \S+){4})")
_PREFIX = re.compile(r"^(?:\[[^\]]{1,30}\] *|(?:fix|feat|perf|bug)\w*(?:\([^)]*\))?!?: *)+", re.I)
_CAUSE_SETTING = re.compile(r"\W*(?:root )?cause|\W*原因", re.IGNORECASE)
_REMEDY_SETTING = re.compile(r"\W*(?:the )?(?:fix|solution|changes?|対応|修正)\W*$", re.IGNORECASE)
_TRIVIAL = re.compile(
    r"\b(?:typo|misspel\w+|no (?:functional|behaviou?r\w*) change)", re.IGNORECASE
)
_SPLITS_A_FAILURE = re.compile(r",? (?:but|because|however,?|which)\b|; |が、")
_GIVES_A_REASON = re.compile(r"\b(?:because|since|due to|otherwise)\b|, so |ため|ので", re.I)
_MAX_SENTENCES = 200
_MAX_SYMPTOMS = 3
_ON_TOPIC = 3  # Words that a sentence from a conversation must share with the work.


class Told(NamedTuple):
    text: str
    quote: str
    parts: frozenset[str]
    is_first_hand: bool  # From the commit or the person, not from a transcript or a memory.

    def has(self, *parts: str) -> bool:
        return not self.parts.isdisjoint(parts)


def draft(work: Work) -> Drafts:
    """Draft one learning for each piece of work that a commit or the person tells of."""
    stories = [story for each in work.passages if each.kind == "commit" for story in _stories(each)]
    recalled = [passage for passage in work.passages if passage.kind not in ("commit", "person")]
    drafts = [(story, _of_story(story, recalled, work)) for story in stories]
    first = []
    for account in (passage for passage in work.passages if passage.kind == "person"):
        # The account completes or corrects the work that it is about, or else stands alone.
        about = (
            index for index, (story, found) in enumerate(drafts) if _awaits(account, story, found)
        )
        if (index := next(about, None)) is not None:
            first.append(_of_story(drafts.pop(index)[0], [account, *recalled], work))
        else:
            first.append(_of_story(account, recalled, work))
    rest = sorted((found for _, found in drafts if found), key=lambda each: -_strength(each))
    if ranked := [*filter(None, first), *rest]:
        return Drafts(ranked)
    if work.passages:
        return Drafts([], "the work is routine, or explains nothing that its diff does not show")
    return Drafts([], "no commit message or note describes the work")


def _stories(commit: Passage) -> list[Passage]:
    """A squashed commit lists the messages that it was made of, each after a star."""
    parts = re.split(r"(?m)^\* (?=.+\n\n|.+\n?\Z)", commit.text)
    if len(parts) < 3:
        return [commit]
    return [
        commit._replace(text=part) for part in (parts if "\n" in parts[0].strip() else parts[1:])
    ]


def _is_open(draft: Draft) -> bool:
    return not (draft.root_cause or draft.why)


def _awaits(account: Passage, story: Passage, found: Draft | None) -> bool:
    is_about = words.coverage(account.text, story.text) >= 0.25
    if found:
        return is_about or _is_open(found)
    subject = story.text.strip().partition("\n")[0]
    is_bare_fix = commit_types.calls_itself_a_fix(subject) and not _TRIVIAL.search(story.text)
    return is_bare_fix and not commit_types.is_routine(subject, story.paths)


def _strength(draft: Draft) -> int:
    value = ("None", "Low", "Medium", "High").index(draft.value)
    return 10 * (not _is_open(draft)) + 2 * value + len(draft.quotes) // 3


def _tell(passage: Passage, text: str) -> list[Told]:
    found: list[Told] = []
    text = _WRAP.sub(r"\1 ", _TRAILER.sub("", text))
    for sentence in sentences.of_text(text)[:_MAX_SENTENCES]:
        size = len(sentence.text)
        if (
            sentence.is_task
            or size > sentences.MAX_CHARACTERS
            or len(words.content(sentence.text)) < 2
        ):
            continue
        parts = postmortem.parts_of(sentence.text)
        if found and found[-1].has("remedy", "effect") and not parts & {"before", "named cause"}:
            if "defect" not in parts:
                parts -= {"cause"}  # It gives the reason for the remedy, not for the fault.
            if _looks_ahead(sentence.text):
                parts = parts - {"cause", "defect", "mismatch"} | {"effect"}
        settings = (sentence.label, *sentence.headings[-1:])
        if any(map(_CAUSE_SETTING.match, settings)):
            parts |= {"named cause"}
        elif any(map(_REMEDY_SETTING.match, settings)):
            parts |= {"remedy"}
        parts |= {"account"} if passage.kind == "person" else set()
        is_first_hand = passage.kind in ("commit", "person")
        found.append(Told(sentence.text.rstrip(":"), sentence.quote, parts, is_first_hand))
    return found


def _looks_ahead(text: str) -> bool:
    """After a remedy, "This keeps..." tells what the remedy does; "This broke..." does not."""
    return bool(re.match(r"(?:This|That|It) (?:\w+ ){0,2}?(?!was|is)\w+s\b", text)) and not (
        re.search(r"\b(?:was|were|had|did)\b|^\w+ \w+ed\b", text)
    )


def _of_story(main: Passage, others: Sequence[Passage], work: Work) -> Draft | None:
    subject, _, body = main.text.strip().partition("\n")
    if main.kind == "commit" and commit_types.is_routine(subject, main.paths):
        return None
    own = _tell(main, body if main.kind == "commit" else main.text)
    if main.kind != "commit":
        subject = own[0].quote if own else ""
    topic = set(words.content(" ".join([main.text[:2000], *work.paths[:20]])))
    told = own + [
        each
        for passage in others
        for each in _tell(passage, passage.text)
        if each.is_first_hand or len(topic.intersection(words.content(each.text))) >= _ON_TOPIC
    ]
    title = re.sub(r" *\(#\d+\)$", "", _PREFIX.sub("", sentences.one_line(subject)))
    title = title[:1].upper() + title[1:]
    heading = Told(title, subject, postmortem.parts_of(title), True)
    title = title.rstrip(".。")
    certain = [each for each in told if not each.has("doubt")]
    is_fix = commit_types.calls_itself_a_fix(subject) or (
        not commit_types.is_feature(subject) and any(each.has("defect") for each in [heading, *own])
    )
    if not title or (len(own) < 3 and _TRIVIAL.search(body)):
        return None
    base = Draft(title=title, quotes=[subject])
    found = _of_fix(base, heading, told, main) if is_fix else None
    if not (found and found.root_cause):
        is_settled = not commit_types.calls_itself_a_fix(subject)
        found = (is_settled and _of_practice(base, [heading, *certain])) or found
    return _completed(found, told) if found else None


def _cause_strength(told: Told) -> float:
    if told.has("doubt", "rejected", "musing", "denied"):
        return 0
    if told.has("account") and told.has("cause", "named cause"):
        return 6
    if told.has("named cause"):
        return 5
    if not told.is_first_hand:
        return 2 * (told.parts >= {"cause", "defect"})
    if told.has("cause"):
        # In an order, "so" brings in its purpose.
        reasons = set(_GIVES_A_REASON.findall(told.text)) - (
            {", so "} if told.has("order") else set()
        )
        if told.has("remedy") and not reasons:
            return 0
        return 3 + told.has("defect", "before") - told.has("remedy") + told.has("lack") / 2
    if told.has("mismatch") and len(words.content(told.text)) > 8 and not told.has("remedy"):
        return 2.5
    # "Previously it did X when Y, and lost Z" gives a mechanism without a word for "because".
    marks = len(told.parts & {"before", "condition", "defect", "mechanism"})
    return 2 * (marks > 2 and len(words.content(told.text)) > 9 and not told.has("remedy"))


def _of_fix(base: Draft, heading: Told, told: Sequence[Told], main: Passage) -> Draft | None:
    cause = max(told, key=_cause_strength, default=None)
    cause = cause if cause and _cause_strength(cause) > 1 else _explanation(told)
    causes = _with_antecedent(cause, told) if cause else []
    if any(each.has("doubt") and re.search("cause|why|原因", each.text) for each in told):
        causes = causes if cause and cause.has("named cause") else []
    rest = [e for e in told if e not in causes and e.is_first_hand and not e.has("denied")]
    rest = [each for each in rest if not each.has("rejected", "housekeeping")]
    remedies = [each for each in rest if each.has("remedy") and not each.has("doubt")][:2]
    symptoms = [e for e in rest if e.has("defect") and not e.has("remedy", "verification")]
    symptoms = symptoms[:_MAX_SYMPTOMS] or [e for e in (*causes, heading) if e.has("defect")][:1]
    if not (causes or symptoms or any(not each.has("remedy", "effect") for each in rest)):
        return None  # It lists what was done, and the diff shows that.
    symptoms = symptoms or causes[-1:] or [heading]
    kind = commit_types.problem_type(" ".join(each.text for each in (heading, *symptoms, *causes)))
    is_grave = kind in ("security_issue", "runtime_error") or any(e.has("rejected") for e in told)
    return base._replace(
        insight=_joined(causes) or base.title,
        problem_type=kind,
        problem=symptoms[0].text,
        symptoms=[_seen(each.text) if each in causes else each.text for each in symptoms],
        root_cause=_joined(causes),
        solution=_joined(remedies) or _untold_remedy(heading, causes, main),
        resolution_type=commit_types.resolution_type(main.paths, main.tests),
        value="High" if is_grave and causes else "Medium" if causes else "Low",
        quotes=[*base.quotes, *(each.quote for each in (*symptoms, *causes, *remedies))],
    )


def _seen(cause: str) -> str:
    """Of "A, so B", B is what could be seen."""
    effect = _CONSEQUENCE.split(cause, maxsplit=1)[-1]
    return effect[0].upper() + effect[1:] if effect.partition(" ")[0].isalpha() else effect


def _untold_remedy(heading: Told, causes: Sequence[Told], main: Passage) -> str:
    """Where no sentence is the remedy, a subject may be. One that names the fault is not."""
    if orders := [each for each in causes if each.has("order")]:
        return _joined(orders)
    if heading.has("order") and not _ONLY_NAMES_A_FAULT.match(heading.text):
        return heading.text
    changed = [path for path in main.paths if path not in main.tests] or main.paths
    named = ", ".join(f"`{path}`" for path in commit_types.without_prose(changed)[:3])
    return named and f"See the change to {named}."


def _explanation(told: Sequence[Told]) -> Told | None:
    """Beside a symptom, a sentence on what the code did at the time is there to explain it."""
    asides = ("remedy", "doubt", "rejected", "musing", "denied", "verification")
    plain = [each for each in told if each.is_first_hand and not each.has(*asides)]
    fitting = [
        each
        for each in plain
        if (each.has("before") or each.parts >= {"mechanism", "defect"})
        and len(words.content(each.text)) > 6
        and any(other.has("defect") for other in plain if other is not each)
    ]
    return max(fitting, key=lambda each: len(each.parts), default=None)


def _with_antecedent(cause: Told, told: Sequence[Told]) -> list[Told]:
    """A sentence that opens with "This meant" is half of a cause. The rest is before it."""
    index = told.index(cause)
    leans_back = re.match(
        r"(?:(?:This|That|It|Which)(?! (?:\w+ ){1,3}(?:because|when|if|due))|As a result|So|Hence"
        r"|Thus|Therefore|Consequently|However|But|Because of|Otherwise|そのため)\b",
        cause.text,
    )
    if not index or (previous := told[index - 1]).has("doubt", "denied", "order"):
        return [cause]
    follows = re.search(r"\b(?:therefore|thus|consequently)\b", cause.text)
    is_set_up = previous.has("mismatch") and not previous.has("remedy", "rejected")
    return (
        [previous, cause]
        if leans_back or follows or (is_set_up and not cause.has("named cause", "account"))
        else [cause]
    )


def _of_practice(base: Draft, told: Sequence[Told]) -> Draft | None:
    """Work that fixes nothing is kept only for a choice or a rule that comes with its reason."""
    told = [each for each in told if each.is_first_hand]
    reasons = [each for each in told if each.has("cause", "named cause")]
    choice = next((each for each in told if each.has("decision")), None)
    rule = next((each for each in told[1:] if each.has("guidance") and each in reasons), None)
    if not reasons or not (main := choice or rule):
        return None
    reason = main if main in reasons else reasons[0]
    is_ordered = re.search(
        r"\b(?:before|after|first)\b.*\b(?:run|deploy|releas)|\brun\b.*\b(?:before|after)\b",
        main.text,
    )
    return base._replace(
        insight=_joined([main, reason]),
        type="Decision" if choice else "Workflow" if is_ordered else "Constraint",
        problem_type="tooling_decision"
        if choice
        else "workflow_issue"
        if is_ordered
        else "convention",
        solution=main.text,
        why=reason.text,
        quotes=[*base.quotes, main.quote, reason.quote],
    )


def _completed(draft: Draft, told: Sequence[Told]) -> Draft:
    """Add what any kind of learning may have: guidance, failed attempts, terms."""
    tried = [each for each in told if each.has("rejected") and _SPLITS_A_FAILURE.search(each.text)][
        :3
    ]
    advice = [e for e in told if e.has("guidance") and e.is_first_hand and not e.has("doubt")][-1:]
    checks = [e for e in told if e.has("verification") and e.is_first_hand and not e.has("doubt")][
        :1
    ]
    terms = [(e, term) for e in told if (term := postmortem.definition(e.text))][:3]
    rejected = []
    for each in tried:
        approach, reason = _SPLITS_A_FAILURE.split(each.text, maxsplit=1)
        rejected.append(
            {"approach": approach, "reason": reason.strip(), "replacement": draft.solution}
        )
    used = (*tried, *advice, *checks, *(each for each, _ in terms))
    return draft._replace(
        rejected=rejected,
        guidance=_joined(
            each for each in advice if not draft.root_cause or each.text != draft.solution
        ),
        verification=_joined(checks),
        concepts=[term for _, term in terms],
        quotes=list(dict.fromkeys([*draft.quotes, *(each.quote for each in used)])),
    )


def _joined(told: Iterable[Told]) -> str:
    return " ".join(dict.fromkeys(each.text for each in told))
