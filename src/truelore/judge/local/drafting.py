"""Draft a learning from the evidence's own sentences. A field that they do not give stays empty."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from truelore.judge.base import Draft, Drafts, Excerpt, Work
from truelore.judge.local import commit_types
from truelore.judge.local.patterns import postmortem
from truelore.text import sentences, words

_TRAILER = re.compile(
    r"(?im)^[> _*]*(?:[\w-]+-by:|(?:close|fixe|resolve)[sd]?:? (?:#|http|[A-Z]+-\d)|refs?:? [#h]"
    r"|bug:|pr-url:|change-id:|see:? http|\W*generated with|\(cherry picked|-{3,}\s*$"
    r"|\[\d\]:? http|\S+ on behalf of ).*$"
)
# A full line that wraps into the next, which may look like a label: "process one: ...".
_WRAP = re.compile(r"(?m)^(.{55,}[^\s.:!?])[ \t]*\r?\n(?=[a-z_])")
_ONLY_NAMES_DEFECT = re.compile(r"(?:fix|resolve|handle|correct|prevent|avoid|stop)\b", re.I)
_CONSEQUENCE = re.compile(r", so (?!that )(?=\S+(?: \S+){4})")
_PREFIX = re.compile(r"^(?:\[[^\]]{1,30}\] *|(?:fix|feat|perf|bug)\w*(?:\([^)]*\))?!?: *)+", re.I)
_CAUSE_LABEL = re.compile(r"\W*(?:root )?cause|\W*原因", re.I)
_FIX_LABEL = re.compile(r"\W*(?:the )?(?:fix|solution|changes?|対応|修正)\W*$", re.I)
_TRIVIAL = re.compile(r"\b(?:typo|misspel\w+|no (?:functional|behaviou?r\w*) change)", re.I)
_WHY_IT_FAILED = re.compile(r",? (?:but|because|however,?|which)\b|; |が、")
_REASON = re.compile(r"\b(?:because|since|due to|otherwise)\b|, so |ため|ので", re.I)
_REFERS_BACK = re.compile(
    r"^(?:(?:This|That|It|Which)(?! (?:\w+ ){1,3}(?:because|when|if|due))|As a result|So|Hence"
    r"|Thus|Therefore|Consequently|However|But|Because of|Otherwise|そのため)\b"
    r"|\b(?:therefore|thus|consequently)\b"
)
_ORDER_OF_STEPS = re.compile(
    r"\b(?:before|after|first)\b.*\b(?:run|deploy|releas)|\brun\b.*\b(?:before|after)\b"
)
_CAUSE_BONUSES = {("defect", "before"): 1, ("fix",): -1, ("lack",): 0.5}
_MAX_SENTENCES = 200
_MAX_SYMPTOMS = 3
_MIN_SHARED_WORDS = 3  # Between the work and a sentence from a transcript or a memory.


class Tagged(NamedTuple):
    """A sentence of the evidence, with the roles that `postmortem` gives it."""

    text: str
    quote: str
    roles: frozenset[str]
    is_first_hand: bool  # From the commit or the author's note, not a transcript or a memory.

    def has(self, *roles: str) -> bool:
        """Say whether it has any of these roles."""
        return not self.roles.isdisjoint(roles)


def draft(work: Work) -> Drafts:
    """Draft one learning for each change that a commit message or the author's note describes."""
    commits = [part for each in work.passages if each.kind == "commit" for part in _unsquash(each)]
    context = [passage for passage in work.passages if passage.kind not in ("commit", "person")]
    drafts = [(commit, _draft_one(commit, context, work)) for commit in commits]
    from_notes = []
    for note in (passage for passage in work.passages if passage.kind == "person"):
        # A note completes or corrects the commit that it is about, or else stands alone.
        matches = (index for index, pair in enumerate(drafts) if _belongs_to(note, *pair))
        if (index := next(matches, None)) is not None:
            from_notes.append(_draft_one(drafts.pop(index)[0], [note, *context], work))
        else:
            from_notes.append(_draft_one(note, context, work))
    rest = sorted((found for _, found in drafts if found), key=_rank, reverse=True)
    if ranked := [*filter(None, from_notes), *rest]:
        return Drafts(ranked)
    if work.passages:
        return Drafts([], "the work is routine, or explains nothing that its diff does not show")
    return Drafts([], "no commit message or note describes the work")


def _unsquash(commit: Excerpt) -> list[Excerpt]:
    """A squashed commit lists the messages that it was made of, each after a star."""
    intro, *messages = re.split(r"(?m)^\* (?=.+\n\n|.+\n?\Z)", commit.text)
    if len(messages) < 2:
        return [commit]
    if "\n" in intro.strip():
        messages.insert(0, intro)
    return [commit._replace(text=message) for message in messages]


def _belongs_to(note: Excerpt, commit: Excerpt, found: Draft | None) -> bool:
    if found:
        return words.coverage(note.text, commit.text) >= 0.25 or not (found.root_cause or found.why)
    subject = commit.text.strip().partition("\n")[0]
    is_unexplained_fix = commit_types.is_fix(subject) and not _TRIVIAL.search(commit.text)
    return is_unexplained_fix and not commit_types.is_routine(subject, commit.paths)


def _rank(draft: Draft) -> int:
    rank = 2 * ("None", "Low", "Medium", "High").index(draft.value) + len(draft.quotes) // 3
    return rank + 10 if draft.root_cause or draft.why else rank


def _tag(passage: Excerpt, text: str) -> list[Tagged]:
    found: list[Tagged] = []
    text = _WRAP.sub(r"\1 ", _TRAILER.sub("", text))
    for sentence in sentences.of_text(text)[:_MAX_SENTENCES]:
        line = sentence.text
        if sentence.is_task or len(line) > sentences.MAX_CHARACTERS or len(words.content(line)) < 2:
            continue
        roles = postmortem.roles_of(line)
        if found and found[-1].has("fix", "effect") and not roles & {"before", "named cause"}:
            if "defect" not in roles:
                roles -= {"cause"}  # It gives the reason for the fix, not for the defect.
            if _describes_effect(line):
                roles = roles - {"cause", "defect", "mismatch"} | {"effect"}
        labels = (sentence.label, *sentence.headings[-1:])
        if any(map(_CAUSE_LABEL.match, labels)):
            roles |= {"named cause"}
        elif any(map(_FIX_LABEL.match, labels)):
            roles |= {"fix"}
        if passage.kind == "person":
            roles |= {"note"}
        is_first_hand = passage.kind in ("commit", "person")
        found.append(Tagged(line.rstrip(":"), sentence.quote, roles, is_first_hand))
    return found


def _describes_effect(text: str) -> bool:
    """After a fix, "This keeps..." says what the fix does; "This broke..." does not."""
    is_past = re.search(r"\b(?:was|were|had|did)\b|^\w+ \w+ed\b", text)
    return not is_past and bool(re.match(r"(?:This|That|It) (?:\w+ ){0,2}?(?!was|is)\w+s\b", text))


def _draft_one(main: Excerpt, context: Sequence[Excerpt], work: Work) -> Draft | None:
    subject, _, body = main.text.strip().partition("\n")
    if main.kind == "commit" and commit_types.is_routine(subject, main.paths):
        return None
    own = _tag(main, body if main.kind == "commit" else main.text)
    if main.kind != "commit":
        subject = own[0].quote if own else ""
    topic = set(words.content(" ".join([main.text[:2000], *work.paths[:20]])))
    tagged = own + [
        each
        for passage in context
        for each in _tag(passage, passage.text)
        if each.is_first_hand or len(topic & set(words.content(each.text))) >= _MIN_SHARED_WORDS
    ]
    title = re.sub(r" *\(#\d+\)$", "", _PREFIX.sub("", sentences.one_line(subject)))
    title = title[:1].upper() + title[1:]
    heading = Tagged(title, subject, postmortem.roles_of(title), True)
    base = Draft(title=title.rstrip(".。"), quotes=[subject])
    if not base.title or (len(own) < 3 and _TRIVIAL.search(body)):
        return None
    if commit_types.is_fix(subject):
        found = _draft_fix(base, heading, tagged, main)
    else:
        has_defect = _with_role([heading, *own], "defect") and not commit_types.is_feature(subject)
        found = _draft_fix(base, heading, tagged, main) if has_defect else None
        if not (found and found.root_cause):
            certain = [each for each in tagged if each.is_first_hand and not each.has("doubt")]
            found = _draft_practice(base, [heading, *certain]) or found
    return _with_extras(found, tagged) if found else None


def _with_role(tagged: Iterable[Tagged], role: str, *, unless: Sequence[str] = ()) -> list[Tagged]:
    return [each for each in tagged if each.has(role) and not each.has(*unless)]


def _cause_score(sentence: Tagged) -> float:
    """A sentence that scores over 1 may be the root cause."""
    has, length = sentence.has, len(words.content(sentence.text))
    if has("doubt", "rejected", "speculation", "denied"):
        return 0
    if has("note") and has("cause", "named cause"):
        return 6
    if has("named cause"):
        return 5
    if not sentence.is_first_hand:
        return 2 if has("cause") and has("defect") else 0
    if has("cause"):
        reasons = set(_REASON.findall(sentence.text))
        if has("imperative"):
            reasons.discard(", so ")  # After an imperative, it introduces a purpose.
        if has("fix") and not reasons:
            return 0
        return 3 + sum(bonus for roles, bonus in _CAUSE_BONUSES.items() if has(*roles))
    if has("fix"):
        return 0
    if has("mismatch") and length > 8:
        return 2.5
    # "Previously it did X when Y, and lost Z" gives a mechanism without a word for "because".
    hints = sentence.roles & {"before", "condition", "defect", "mechanism"}
    return 2 if len(hints) > 2 and length > 9 else 0


def _root_cause(tagged: Sequence[Tagged]) -> list[Tagged]:
    """Return the sentence that gives the cause, after the one before if it depends on that."""
    best = max(tagged, key=_cause_score, default=None)
    cause = best if best and _cause_score(best) > 1 else _implied_cause(tagged)
    is_unsure = any(re.search("cause|why|原因", each.text) for each in _with_role(tagged, "doubt"))
    if not cause or (is_unsure and not cause.has("named cause")):
        return []
    index = tagged.index(cause)
    if not index or (previous := tagged[index - 1]).has("doubt", "denied", "imperative"):
        return [cause]
    is_mismatch = previous.has("mismatch") and not previous.has("fix", "rejected")
    if _REFERS_BACK.search(cause.text) or (is_mismatch and not cause.has("named cause", "note")):
        return [previous, cause]
    return [cause]


def _implied_cause(tagged: Sequence[Tagged]) -> Tagged | None:
    """Beside a symptom, a sentence on what the code did at the time is there to explain it."""
    excluded = ("fix", "doubt", "rejected", "speculation", "denied", "verification")
    facts = [each for each in tagged if each.is_first_hand and not each.has(*excluded)]
    explanations = [
        each
        for each in facts
        if (each.has("before") or each.roles >= {"mechanism", "defect"})
        and len(words.content(each.text)) > 6
        and any(other.has("defect") for other in facts if other is not each)
    ]
    return max(explanations, key=lambda each: len(each.roles), default=None)


def _draft_fix(base: Draft, title: Tagged, tagged: Sequence[Tagged], main: Excerpt) -> Draft | None:
    causes = _root_cause(tagged)
    rest = [each for each in tagged if each.is_first_hand and each not in causes]
    rest = [each for each in rest if not each.has("denied", "rejected", "housekeeping")]
    fixes = _with_role(rest, "fix", unless=["doubt"])[:2]
    symptoms = _with_role(rest, "defect", unless=["fix", "verification"])[:_MAX_SYMPTOMS]
    symptoms = symptoms or _with_role([*causes, title], "defect")[:1] or causes[-1:]
    if not symptoms and all(each.has("fix", "effect") for each in rest):
        return None  # It lists what was done, and the diff shows that.
    symptoms = symptoms or [title]
    kind = commit_types.problem_type(" ".join(each.text for each in (title, *symptoms, *causes)))
    is_serious = kind in ("security_issue", "runtime_error") or _with_role(tagged, "rejected")
    value = "High" if is_serious else "Medium"
    return base._replace(
        insight=_join(causes) or base.title,
        problem_type=kind,
        problem=symptoms[0].text,
        symptoms=[_consequence(each.text) if each in causes else each.text for each in symptoms],
        root_cause=_join(causes),
        solution=_join(fixes) or _fallback_solution(title, causes, main),
        resolution_type=commit_types.resolution_type(main.paths, main.tests),
        value=value if causes else "Low",
        quotes=[*base.quotes, *(each.quote for each in (*symptoms, *causes, *fixes))],
    )


def _consequence(cause: str) -> str:
    """Of "A, so B", B is the symptom."""
    effect = _CONSEQUENCE.split(cause, maxsplit=1)[-1]
    return effect[0].upper() + effect[1:] if effect.partition(" ")[0].isalpha() else effect


def _fallback_solution(title: Tagged, causes: Sequence[Tagged], main: Excerpt) -> str:
    """Where no sentence gives the fix, the title may, unless it only names the defect."""
    if imperatives := _with_role(causes, "imperative"):
        return _join(imperatives)
    if title.has("imperative") and not _ONLY_NAMES_DEFECT.match(title.text):
        return title.text
    changed = [path for path in main.paths if path not in main.tests] or main.paths
    named = ", ".join(f"`{path}`" for path in commit_types.without_prose(changed)[:3])
    return f"See the change to {named}." if named else ""


def _draft_practice(base: Draft, tagged: Sequence[Tagged]) -> Draft | None:
    """Work that fixes nothing is kept only for a decision or a rule that comes with its reason."""
    reasons = [each for each in tagged if each.has("cause", "named cause")]
    rules = [each for each in _with_role(tagged[1:], "guidance") if each in reasons]
    main = next(iter(_with_role(tagged, "decision") or rules), None)
    if not (main and reasons):
        return None
    reason = main if main in reasons else reasons[0]
    if main.has("decision"):
        base = base._replace(type="Decision", problem_type="tooling_decision")
    elif _ORDER_OF_STEPS.search(main.text):
        base = base._replace(type="Workflow", problem_type="workflow_issue")
    else:
        base = base._replace(type="Constraint", problem_type="convention")
    insight, quotes = _join([main, reason]), [*base.quotes, main.quote, reason.quote]
    return base._replace(insight=insight, solution=main.text, why=reason.text, quotes=quotes)


def _with_extras(draft: Draft, tagged: Sequence[Tagged]) -> Draft:
    """Add what any kind of learning may have: failed attempts, guidance, verification and terms."""
    certain = [each for each in tagged if each.is_first_hand and not each.has("doubt")]
    advice, checks = _with_role(certain, "guidance")[-1:], _with_role(certain, "verification")[:1]
    tried = [s for s in _with_role(tagged, "rejected") if _WHY_IT_FAILED.search(s.text)][:3]
    terms = [(each, term) for each in tagged if (term := postmortem.definition(each.text))][:3]
    rejected = [
        {"approach": approach, "reason": reason.strip(), "replacement": draft.solution}
        for approach, reason in (_WHY_IT_FAILED.split(each.text, maxsplit=1) for each in tried)
    ]
    used = (*tried, *advice, *checks, *(each for each, _ in terms))
    return draft._replace(
        rejected=rejected,
        guidance="" if draft.root_cause and _join(advice) == draft.solution else _join(advice),
        verification=_join(checks),
        concepts=[term for _, term in terms],
        quotes=list(dict.fromkeys([*draft.quotes, *(each.quote for each in used)])),
    )


def _join(tagged: Iterable[Tagged]) -> str:
    return " ".join(dict.fromkeys(each.text for each in tagged))
