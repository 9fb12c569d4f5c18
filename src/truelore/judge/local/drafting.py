"""Draft a learning from the evidence's own words, or leave the work to another judge."""

import re
from collections.abc import Iterable, Sequence

from truelore.judge.base import Draft, Drafts, Excerpt, Work
from truelore.judge.local import commit_types, explanations, fix_notes
from truelore.judge.local.explanations import Clause, Roles
from truelore.judge.local.patterns import postmortem
from truelore.text import sentences, words

_PREFIX = re.compile(r"^(?:\[[^\]]{1,30}\] *|(?:fix|feat|perf|bug)\w*(?:\([^)]*\))?!?: *)+", re.I)
_ORDER_OF_STEPS = re.compile(r"\b(?:before|after|first)\b")
_MAX_SENTENCES = 8  # For one field of a message.
_MIN_SHARED_WORDS = 3  # Between the work and a cause from a transcript or a memory.
_SAME_WORK = 0.25


def draft(work: Work) -> Drafts:
    """Draft from the note if there is one, and else from each message whose parts are plain."""
    told = [p for each in work.passages if each.is_first_hand for p in _unsquash(each)]
    told.sort(key=lambda each: each.kind == "commit")
    messages = [each for each in told if each.kind != "person" and not _is_routine(each)]
    for note in (each for each in told if each.kind == "person"):
        # A note that only tells of a check is evidence for what the messages say.
        if not all(postmortem.REPORTS_OUTCOME.match(e.text) for e in fix_notes.clauses(note.text)):
            return _of_note(note.text, messages)
    context = [each for each in work.passages if not each.is_first_hand]
    found: list[Draft] = []
    undecided, is_described = [], False
    for message in messages:
        if drafted := _of_message(message, context):
            is_described |= message.kind == "description"  # It speaks for all its commits.
            if not any(_is_repeated(drafted, each) for each in found):
                found.append(drafted)
        elif message.body and _may_teach(message) and not is_described:
            undecided.append(message)
    found.sort(key=lambda each: each.value != "High")
    titles = [
        _title(message.subject or message.body)
        for message in undecided
        if not any(_is_about(f"{each.title} {each.insight}", message) for each in found)
    ]
    reason = (
        "the work tells of no defect, decision or rule. If it taught one, describe it with --note"
    )
    return Drafts(found, "" if found or titles else reason, list(dict.fromkeys(titles)))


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


def _may_teach(message: Excerpt) -> bool:
    if message.kind == "description" or commit_types.is_fix(message.subject):
        return True
    is_defect = postmortem.FAILURE.search(message.text)
    is_feature = commit_types.is_feature(message.subject)
    return bool(
        (is_defect and not is_feature) or _practice(explanations.sentences_of(message.body))
    )


def _is_about(text: str, message: Excerpt) -> bool:
    shared = set(words.content(text)).intersection(words.content(message.text))
    share = max(words.coverage(text, message.text), words.coverage(message.subject, text) / 2)
    return len(shared) > 1 and share >= _SAME_WORK


def _is_repeated(new: Draft, old: Draft) -> bool:
    """A pull request and its commits tell one story."""
    return (
        words.overlap(new.insight, old.insight) >= 0.7 and words.overlap(new.title, old.title) > 0.5
    )


def _title(text: str) -> str:
    first = sentences.one_line(text.strip().partition("\n")[0])
    return explanations.as_sentence(re.sub(r" *\(#\d+\)$", "", _PREFIX.sub("", first))).rstrip(
        ".。"
    )


def _of_note(note: str, messages: Sequence[Excerpt]) -> Drafts:
    """A message on the same work lends its subject, and labelled fields that the note lacks."""
    roles = fix_notes.read(note)
    related = [each for each in messages if _is_about(note, each)]
    about = max(related, key=lambda each: words.coverage(note, each.text), default=None)
    subject = about.subject if about else ""
    is_fix = roles["symptom"] and roles["cause"] and (roles["remedy"] or roles["rule"])
    parts = explanations.sections(note, is_note=True)
    said = (each for _, part in parts for each in fix_notes.clauses(part, is_labelled=True))
    found = None if is_fix else _practice(said, True)
    if not found and (roles["symptom"] or roles["cause"]):
        labelled = explanations.of_message(about.body if about else "")
        roles["remedy"] = roles["remedy"] or roles["rule"][:1]
        for role in ("symptom", "cause", "remedy"):
            if not roles[role] and _is_whole(labelled[role]):
                roles[role] = labelled[role]
        found = _fix(subject, roles)
    if not found:
        lacks = "what was seen from why it happened" if roles["remedy"] else "its parts apart"
        reason = f"the local judge drafts from the note alone, and cannot tell {lacks}"
        return Drafts([], reason, [_title(note)])
    return Drafts([_with_extras(_titled(found, subject), roles, note)])


def _of_message(message: Excerpt, context: Sequence[Excerpt]) -> Draft | None:
    roles = explanations.of_message(message.body)
    if not (roles["symptom"] or roles["cause"]):
        roles = fix_notes.read_account(message.body) or roles
    if not roles["cause"] and commit_types.is_fix(message.subject):
        seen, roles["cause"] = _recalled(message, context)
        roles["symptom"] = roles["symptom"] or seen
    if _is_whole(roles["symptom"]) and _is_whole(roles["cause"]):
        roles["remedy"] = roles["remedy"] if _is_whole(roles["remedy"]) else []
        fix = _fix(message.subject, roles)
        found = fix if fix.solution else None
    else:
        ruled = (text for role, text in explanations.sections(message.body) if role == "rule")
        found = _practice(explanations.sentences_of("\n\n".join(ruled)), True)
    return found and _with_extras(_titled(found, message.subject), roles, message.body)


def _is_whole(field: Sequence[Clause]) -> bool:
    """A field is never cut, since its point may come last. Nor can it lead into a log."""
    return 0 < len(field) <= _MAX_SENTENCES and not any(e.text.endswith(":") for e in field)


def _titled(found: Draft, subject: str) -> Draft:
    if not (title := _title(subject)):
        return found
    return found._replace(title=title, quotes=[subject, *found.quotes])


def _fix(subject: str, roles: Roles) -> Draft:
    title, symptoms, causes = _title(subject), roles["symptom"], roles["cause"]
    is_change = postmortem.is_imperative(title) or postmortem.REMEDY.search(title)
    is_remedy = is_change and not postmortem.NO_REMEDY.search(title)
    remedies = (
        roles["remedy"] or roles["rule"][:1] or ([Clause(title, subject)] if is_remedy else [])
    )
    kind = commit_types.problem_type(f"{title} {_join(symptoms)}")
    is_serious = kind in ("security_issue", "runtime_error") or roles["tried"]
    title = title or _title((symptoms or causes)[0].text)
    return Draft(
        title=title,
        insight=_join(causes) or title,
        problem_type=kind,
        problem=_join(symptoms),
        symptoms=[_join(symptoms)] if symptoms else [],
        root_cause=_join(causes),
        solution=_join(remedies),
        guidance=_join(each for each in roles["rule"][-1:] if each not in remedies),
        value="Low" if not causes else "High" if is_serious else "Medium",
        quotes=[each.quote for each in (*symptoms, *causes, *remedies, *roles["rule"][-1:])],
    )


def _recalled(main: Excerpt, context: Sequence[Excerpt]) -> tuple[list[Clause], list[Clause]]:
    """Return a failure and its cause, if a transcript or a memory on this work links the two."""
    topic = set(words.content(" ".join([main.text[:2000], *main.paths[:20]])))
    for each in (s for passage in context for s in explanations.sentences_of(passage.text)):
        halves = explanations.split_at_because(each.text)
        if not halves or postmortem.is_doubted(each.text):
            continue
        is_on_topic = len(topic.intersection(words.content(each.text))) >= _MIN_SHARED_WORDS
        if is_on_topic and postmortem.FAILURE.search(halves[0]):
            seen, cause = (each._replace(text=explanations.as_sentence(half)) for half in halves)
            return [seen], [cause]
    return [], []


def _practice(told: Iterable[Clause], is_given: bool = False) -> Draft | None:
    """Find a decision or a rule with its reason. "Must" makes one where it `is_given` as such."""
    for sentence in told:
        halves = explanations.split_at_because(sentence.text)
        if not halves or postmortem.is_doubted(sentence.text):
            continue
        claim, reason = map(explanations.as_sentence, halves)
        if postmortem.DECISION.search(claim):
            kind, problem_type = "Decision", "tooling_decision"
        elif not (
            postmortem.RULE.search(claim) or (is_given and postmortem.OBLIGATION.search(claim))
        ):
            continue
        elif _ORDER_OF_STEPS.search(claim):
            kind, problem_type = "Workflow", "workflow_issue"
        else:
            kind, problem_type = "Constraint", "convention"
        found = Draft(insight=sentence.text, solution=claim, why=reason, quotes=[sentence.quote])
        return found._replace(title=_title(claim), type=kind, problem_type=problem_type)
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
