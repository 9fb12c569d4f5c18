"""Compare a learning with those the project has, and choose what to do with it."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from datetime import date

from truelore.capture.compound.existing_learnings import LearningFile, LearningStore, as_list
from truelore.capture.compound.learning import Action, Learning
from truelore.capture.reference_checker import ReferenceChecker
from truelore.core.findings import Verdict
from truelore.judge.base import Draft
from truelore.judge.duplicates import claim_of, shared_words
from truelore.judge.embeddings import Embeddings
from truelore.judge.local.explanations import split_at_because
from truelore.text import sentences, words

_STALE_DAYS = 90
SUPERSEDED = "potentially superseded knowledge detected"
_RELATED = 0.45  # The share of a learning's rarer words that a related document has.
_CLOSEST = 5
_SAME_SUBJECT = 0.72  # A cosine.


def _summary(file: LearningFile) -> str:
    keys = ("symptoms", "applies_when", "root_cause", "tags")
    values = (value for key in keys for value in as_list(file.get(key)))
    return " ".join([file.document.title, *values, file.body[:2500]])


def _nearest(draft: Draft, files: Sequence[LearningFile]) -> list[tuple[float, LearningFile]]:
    file_words = [set(words.content(_summary(file))) for file in files]
    counts = Counter(word for each in file_words for word in each)
    wanted = set(words.content(f"{draft.title} {draft.insight} {draft.problem}"))
    weight = {word: math.log(2 + len(files) / (1 + counts[word])) for word in wanted}
    total = sum(weight.values()) or 1
    scores = [sum(weight[word] for word in wanted & each) / total for each in file_words]
    ranked = sorted(zip(scores, files, strict=True), key=lambda pair: -pair[0])
    return [pair for pair in ranked[:_CLOSEST] if pair[0] >= _RELATED / 2]


def _statements(file: LearningFile) -> list[str]:
    declared = [each for each in as_list(file.get("root_cause")) if " " in each]
    return [*declared, *(each.text for each in sentences.of_document(file.document))]


def _says(statements: Sequence[str], claim: str) -> bool:
    return any(
        words.coverage(claim, each) >= 0.7
        and words.numbers(claim) <= words.numbers(each)
        and bool(words.negations(claim)) == bool(words.negations(each))
        for each in statements
    )


def _conflict(first: str, second: str) -> bool:
    """Say whether two sentences are alike but for a number or a negation."""
    bare = [re.sub(r"(?i)\d+|\b(?:not|never|always)\b|n't", "", text) for text in (first, second)]
    ours, theirs = words.numbers(first), words.numbers(second)
    is_negated = bool(words.negations(first)) != bool(words.negations(second))
    return bool(is_negated or (ours and theirs and ours != theirs)) and shared_words(*bare) >= 0.7


def _contradicted(statements: Sequence[str], draft: Draft) -> str | None:
    """Return the first of a document's statements that the draft contradicts."""
    for sentence in sentences.of_text(" ".join((draft.insight, draft.solution, draft.guidance))):
        if not _says(statements, ours := sentence.text):
            for theirs in statements:
                pairs = [(ours, theirs), (claim_of(ours), claim_of(theirs))]
                pairs += [(ours, half) for half in split_at_because(theirs) or ()]
                if any(_conflict(*pair) for pair in pairs):
                    return theirs
    return None


def choose(learning: Learning, store: LearningStore, embeddings: Embeddings) -> Learning:
    """Return the learning with its action, its targets and what is related to it."""
    draft = learning.draft
    near = _nearest(draft, [file for file in store.files if file.status == "active"])
    summaries = [f"{file.document.title}. {' '.join(_statements(file)[:4])}" for _, file in near]
    cosines = embeddings.cosines(f"{draft.title}. {draft.problem} {draft.insight}", summaries)
    same, extended, related, contradicted = [], [], [], []
    for (share, file), cosine in zip(near, cosines or [0.0] * len(near), strict=True):
        statements = _statements(file)
        is_titled_alike = shared_words(draft.title, file.document.title) >= 0.75
        is_same_subject = cosine >= _SAME_SUBJECT or share >= 0.8 or is_titled_alike
        if opposed := _contradicted(statements, draft):
            contradicted.append((file, opposed))
        elif _says(statements, draft.insight) or (
            is_same_subject and words.coverage(draft.insight, _summary(file)) >= 0.6
        ):
            same.append(file)
        elif is_same_subject:
            extended.append(file)
        elif share >= _RELATED or cosine >= _SAME_SUBJECT - 0.15:
            related.append(file)
    everything = [*(file for file, _ in contradicted), *same, *extended, *related]
    notes = [f'{SUPERSEDED}: {file.path} says "{said}"' for file, said in contradicted]
    notes += [_remark(file, "says the same") for file in same]
    notes += [_remark(file, "is related") for file in (*extended, *related)]
    action, targets = _action(learning, same, extended, related)
    if contradicted and action != Action.IGNORE:
        action, targets = Action.UPDATE, [contradicted[0][0]]
    return learning._replace(
        action=action,
        targets=[file.path for file in targets],
        supersedes=bool(contradicted),
        related=[file.path for file in everything if file not in targets],
        existing=notes,
    )


def _action(
    learning: Learning,
    same: list[LearningFile],
    extended: list[LearningFile],
    related: list[LearningFile],
) -> tuple[str, list[LearningFile]]:
    if not same:
        return (Action.UPDATE, extended[:1]) if extended else (Action.CREATE, [])
    if len(same) > 1:
        return Action.CONSOLIDATE, same
    if learning.commit and learning.commit[:12] not in same[0].document.text:
        return Action.STRENGTHEN, same
    names = (file.path.rpartition("/")[2] for file in (*extended, *related))
    is_unlinked = any(name not in same[0].document.text for name in names)
    return (Action.LINK if is_unlinked else Action.IGNORE), same


def _remark(file: LearningFile, relation: str) -> str:
    days = (date.today() - file.verified).days if file.verified else 0
    age = f"; last verified {days} days ago" if days > _STALE_DAYS else ""
    return f"{file.path} {relation} (status: {file.status}{age})"


def outdated(store: LearningStore, removed_lines: str, checker: ReferenceChecker) -> list[str]:
    """Return a note on each learning that names something which this work removed."""
    removed, notes = set(re.findall(r"[\w./-]{4,}", removed_lines.replace(" a/", " "))), []
    for file in store.files if removed else ():
        spans = re.findall(r"`([\w./-]+)(\(\))?`", file.body) if file.status == "active" else []
        named = [f"`{name}{call}`" for name, call in dict.fromkeys(spans) if name in removed]
        if gone := [
            g.text for g in checker.check(" ".join(named)) if g.verdict is Verdict.UNRESOLVED
        ]:
            notes.append(f"{SUPERSEDED}: {file.path} names `{gone[0]}`, which this work removed")
    return notes
