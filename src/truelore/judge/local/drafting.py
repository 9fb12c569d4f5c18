"""Draft a learning from the evidence's own words, or leave the work to another judge."""

import re
from collections.abc import Iterable, Sequence

from truelore.judge.base import Draft, Drafts, Excerpt, Work
from truelore.judge.local import commit_types, explanations
from truelore.judge.local.explanations import Clause, Roles
from truelore.judge.local.patterns import postmortem
from truelore.text import sentences, words

_PREFIX = re.compile(r"^(?:\[[^\]]{1,30}\] *|(?:fix|feat|perf|bug)\w*(?:\([^)]*\))?!?: *)+", re.I)
_ORDER_OF_STEPS = re.compile(r"\b(?:before|after|first)\b")
_MAX_CLAUSES = 3  # For one field.
_MIN_SHARED_WORDS = 3  # Between the work and a cause from a transcript or a memory.
_BARE = 7  # Words for a field. A longer text may hold the missing field, unmarked.
_SAME_WORK = 0.25


def draft(work: Work) -> Drafts:
    """Draft one learning for each change that its author explains."""
    told = [p for each in work.passages if each.is_first_hand for p in _unsquash(each)]
    told.sort(key=lambda each: each.kind == "commit")
    messages = [each for each in told if each.kind != "person" and not _is_routine(each)]
    context = [each for each in work.passages if not each.is_first_hand]
    found, undecided = [], []
    for note in (each for each in told if each.kind == "person"):
        # A note completes or corrects the message that it is about, or else stands alone.
        if about := next((each for each in messages if _belongs_to(note, each)), None):
            messages.remove(about)
        if drafted := _draft_one(about or note, note, context):
            found.append(drafted)
        else:
            undecided.append(_title(about or note))
    from_notes = len(found)
    for message in messages:
        if drafted := _draft_one(message, None, context):
            if not any(_is_repeated(drafted, each) for each in found):
                found.append(drafted)
        elif message.body and _may_explain_defect(message):
            undecided.append(_title(message))
    found[from_notes:] = sorted(found[from_notes:], key=lambda each: each.value != "High")
    is_silent = not (found or undecided)
    reason = (
        "the work tells of no defect, decision or rule. If it taught one, describe it with --note"
    )
    return Drafts(found, reason if is_silent else "", list(dict.fromkeys(undecided)))


def _unsquash(commit: Excerpt) -> list[Excerpt]:
    """A squashed commit lists the messages that it was made of, each after a star."""
    intro, *messages = re.split(r"(?m)^\* (?=.+\n\n|.+\n?\Z)", commit.text)
    if commit.kind != "commit" or not messages or (len(messages) < 2 and "\n" in intro.strip()):
        return [commit]
    if "\n" in intro.strip():
        messages.insert(0, intro)
    return [commit._replace(text=message) for message in messages]


def _is_routine(message: Excerpt) -> bool:
    return message.kind == "commit" and commit_types.is_routine(message.subject, message.paths)


def _may_explain_defect(message: Excerpt) -> bool:
    if message.kind == "description" or commit_types.is_fix(message.subject):
        return True
    is_feature = commit_types.is_feature(message.subject)
    return not is_feature and bool(postmortem.FAILURE.search(message.text))


def _belongs_to(note: Excerpt, message: Excerpt) -> bool:
    if words.coverage(note.text, message.text) >= _SAME_WORK:
        return True
    return _may_explain_defect(message) and not explanations.read(message.body)["cause"]


def _is_repeated(new: Draft, old: Draft) -> bool:
    """A pull request and its commits tell one story."""
    return (
        words.overlap(new.insight, old.insight) >= 0.7 and words.overlap(new.title, old.title) > 0.5
    )


def _title(main: Excerpt) -> str:
    first = main.subject or next((each.text for each in explanations.sentences_of(main.body)), "")
    title = re.sub(r" *\(#\d+\)$", "", _PREFIX.sub("", sentences.one_line(first)))
    return explanations.as_sentence(title).rstrip(".。")


def _draft_one(main: Excerpt, note: Excerpt | None, context: Sequence[Excerpt]) -> Draft | None:
    roles = explanations.read(main.body, main is note)
    if note and note is not main:
        told = explanations.read(note.text, is_note=True)
        roles |= {role: clauses for role, clauses in told.items() if clauses}
    is_defect = main.kind == "person" or _may_explain_defect(main)
    text = f"{note.text}\n\n{main.body}" if note and note is not main else main.body
    found = _draft_fix(main, roles, bool(note), context) if is_defect else None
    # A rule in the message of a fix describes that fix.
    if not (found and found.root_cause) and (note or not commit_types.is_fix(main.subject)):
        found = _draft_practice(text, bool(note)) or found
    if not (found and (title := _title(main))):
        return None
    quotes = [main.subject, *found.quotes] if main.subject else found.quotes
    return _with_extras(found._replace(title=title, quotes=quotes), roles, text)


def _draft_fix(
    main: Excerpt, roles: Roles, has_note: bool, context: Sequence[Excerpt]
) -> Draft | None:
    title = Clause(_title(main), main.subject)
    symptoms, causes = roles["symptom"][:_MAX_CLAUSES], roles["cause"][:_MAX_CLAUSES]
    symptoms = symptoms if has_note else symptoms[:1]  # Under "Problem", the mechanism follows.
    remedies = _remedy(title, roles, has_note)
    if not causes and commit_types.is_fix(main.subject):
        causes, seen = _recalled(main, context)
        symptoms = symptoms or seen
    trouble = postmortem.ANNOUNCES_FIX.sub("", title.text, count=1)
    is_named = trouble != title.text and postmortem.FAILURE.search(trouble)
    if causes and is_named and not symptoms and len(words.content(trouble)) > 2:
        symptoms = [title._replace(text=explanations.as_sentence(trouble))]
    # A sentence that could not be placed may be the real symptom, or the rest of the cause.
    is_placed = bool(symptoms) and not roles["unknown"]
    is_fix = commit_types.is_fix(main.subject)
    told = len(words.content(_join([*symptoms, *causes])))
    if has_note or any(each not in roles["cause"] for each in causes):
        is_clear = bool(causes) or is_placed
    elif causes:
        is_clear = is_placed and (bool(remedies) or (is_fix and told <= 2 * _BARE))
    else:
        is_all = not roles["remedy"] and len(words.content(main.body)) <= 2 * _BARE
        is_clear = is_placed and is_fix and is_all and told <= _BARE
    if not is_clear:
        return None
    kind = commit_types.problem_type(" ".join(each.text for each in (title, *symptoms)))
    is_serious = kind in ("security_issue", "runtime_error") or roles["tried"]
    return Draft(
        insight=_join(causes) or title.text,
        problem_type=kind,
        problem=_join(symptoms[:1]),
        symptoms=[each.text for each in symptoms],
        root_cause=_join(causes),
        solution=_join(remedies) or _pointer(main),
        guidance=_join(each for each in roles["rule"][-1:] if each not in remedies),
        value="Low" if not causes else "High" if is_serious else "Medium",
        quotes=[each.quote for each in (*symptoms, *causes, *remedies, *roles["rule"][-1:])],
    )


def _remedy(title: Clause, roles: Roles, has_note: bool) -> list[Clause]:
    """Authors tell the remedy first, and further changes after it. The subject may tell it too."""
    is_change = postmortem.is_imperative(title.text) or postmortem.REMEDY.search(title.text)
    is_told = bool(title.quote and is_change) and not postmortem.NO_REMEDY.search(title.text)
    topic = set(words.content(" ".join(each.text for each in (title, *roles["cause"]))))
    for first in roles["remedy"][:1]:
        is_on_topic = len(topic.intersection(words.content(first.text))) >= 2
        if has_note or is_on_topic or (len(roles["remedy"]) == 1 and not is_told):
            return [first]
    return roles["rule"][:1] or ([title] if is_told else [])


def _recalled(main: Excerpt, context: Sequence[Excerpt]) -> tuple[list[Clause], list[Clause]]:
    """Return a cause and its symptom from a transcript or a memory that is about this work."""
    topic = set(words.content(" ".join([main.text[:2000], *main.paths[:20]])))
    for roles in (explanations.read(each.text) for each in context):
        said = " ".join(each.quote for each in roles["cause"])
        if len(topic.intersection(words.content(said))) >= _MIN_SHARED_WORDS:
            return roles["cause"][:_MAX_CLAUSES], roles["symptom"][:1]
    return [], []


def _pointer(main: Excerpt) -> str:
    changed = [path for path in main.paths if path not in main.tests] or main.paths
    changed = list(filter(commit_types.is_code, changed)) or changed
    named = ", ".join(f"`{path}`" for path in changed[:3])
    return f"See the change to {named}." if named else ""


def _draft_practice(text: str, has_note: bool) -> Draft | None:
    """Work that fixes nothing is kept only for a decision or a rule that comes with its reason."""
    for sentence in explanations.sentences_of(text):
        halves = explanations.split_at_because(sentence.text)
        if not halves or postmortem.is_doubted(sentence.text):
            continue
        claim, reason = map(explanations.as_sentence, halves)
        if postmortem.DECISION.search(claim):
            kind, problem_type = "Decision", "tooling_decision"
        elif not (
            postmortem.RULE.search(claim) or (has_note and postmortem.OBLIGATION.search(claim))
        ):
            continue
        elif _ORDER_OF_STEPS.search(claim):
            kind, problem_type = "Workflow", "workflow_issue"
        else:
            kind, problem_type = "Constraint", "convention"
        told = Draft(insight=sentence.text, solution=claim, why=reason, quotes=[sentence.quote])
        return told._replace(type=kind, problem_type=problem_type)
    return None


def _with_extras(draft: Draft, roles: Roles, text: str) -> Draft:
    """Add what any kind of learning may have: failed attempts, and terms."""
    tried = [each for each in roles["tried"] if postmortem.TRIED_BUT.search(each.text)][:3]
    rejected = [
        {"approach": approach, "reason": reason.strip(), "replacement": draft.solution}
        for approach, reason in (postmortem.TRIED_BUT.split(e.text, maxsplit=1) for e in tried)
    ]
    defined = ((s.quote, postmortem.definition(s.text)) for s in explanations.sentences_of(text))
    terms = [(quote, term) for quote, term in defined if term][:3]
    quotes = [*draft.quotes, *(each.quote for each in tried), *(quote for quote, _ in terms)]
    return draft._replace(
        rejected=rejected, concepts=[term for _, term in terms], quotes=list(dict.fromkeys(quotes))
    )


def _join(clauses: Iterable[Clause]) -> str:
    return " ".join(dict.fromkeys(each.text for each in clauses))
