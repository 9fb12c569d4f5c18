"""Compare a learning with those the project has, and choose what to do with it."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from datetime import date

from truelore.capture.compound import learning
from truelore.capture.compound.existing_learnings import Corpus, Unit, listed
from truelore.capture.compound.learning import Learning
from truelore.capture.grounding import Grounds
from truelore.core.findings import Verdict
from truelore.judge import duplicates
from truelore.judge.base import Draft
from truelore.judge.embeddings import Meaning
from truelore.text import sentences, words

DECAY_DAYS = 90
SUPERSEDED = "potentially superseded knowledge detected"
_NEAR = 0.45  # The share of a learning's rarer words that a related document has.
_CLOSEST = 5
_SAME_SUBJECT = 0.72  # A cosine.


def _gist(unit: Unit) -> str:
    fields = (listed(unit.get(key)) for key in ("symptoms", "applies_when", "root_cause", "tags"))
    return " ".join(
        [unit.document.title, *(each for field in fields for each in field), unit.body[:2500]]
    )


def _nearest(draft: Draft, units: Sequence[Unit]) -> list[tuple[float, Unit]]:
    held = [set(words.content(_gist(unit))) for unit in units]
    counts = Counter(word for each in held for word in each)
    wanted = set(words.content(f"{draft.title} {draft.insight} {draft.problem}"))
    weight = {word: math.log(2 + len(units) / (1 + counts[word])) for word in wanted}
    total = sum(weight.values()) or 1
    scores = [sum(weight[word] for word in wanted & each) / total for each in held]
    ranked = sorted(zip(scores, units, strict=True), key=lambda pair: -pair[0])
    return [pair for pair in ranked[:_CLOSEST] if pair[0] >= _NEAR / 2]


def _statements(unit: Unit) -> list[str]:
    declared = [each for each in listed(unit.get("root_cause")) if " " in each]
    return [*declared, *(each.text for each in sentences.of_document(unit.document))]


def _says(statements: Sequence[str], claim: str) -> bool:
    return any(
        words.coverage(claim, each) >= 0.7
        and words.numbers(claim) <= words.numbers(each)
        and bool(words.negations(claim)) == bool(words.negations(each))
        for each in statements
    )


def _contradicted(statements: Sequence[str], draft: Draft) -> str | None:
    """Return a sentence of theirs that one of ours repeats with another number or negation."""
    told = " ".join((draft.insight, draft.solution, draft.guidance))
    pairs = [
        pair
        for each in sentences.of_text(told)
        if not _says(statements, each.text)
        for theirs in statements
        for pair in (
            (each.text, theirs, theirs),
            (*map(duplicates.claim_of, (each.text, theirs)), theirs),
        )
    ]
    for ours, claim, theirs in pairs:
        bare = [re.sub(r"(?i)\d+|\b(?:not|never|always)\b|n't", "", x) for x in (ours, claim)]
        is_alike = min(words.coverage(*bare), words.coverage(*bare[::-1])) >= 0.7
        numbers = words.numbers(ours), words.numbers(claim)
        is_turned = bool(words.negations(ours)) != bool(words.negations(claim))
        if is_alike and (is_turned or (all(numbers) and numbers[0] != numbers[1])):
            return theirs
    return None


def place(found: Learning, corpus: Corpus, meaning: Meaning) -> Learning:
    """Return the learning with its action, its targets and what is related to it."""
    draft = found.draft
    near = _nearest(draft, [unit for unit in corpus.units if unit.status == "active"])
    gists = [f"{unit.document.title}. {' '.join(_statements(unit)[:4])}" for _, unit in near]
    vectors = (
        meaning.of([f"{draft.title}. {draft.problem} {draft.insight}", *gists]) if near else None
    )
    cosines = [0.0] * len(near) if vectors is None else list(vectors[1:] @ vectors[0])
    same, extended, related, contradicted = [], [], [], []
    for (share, unit), cosine in zip(near, cosines, strict=True):
        statements = _statements(unit)
        titles = draft.title, unit.document.title
        is_titled_alike = min(words.coverage(*titles), words.coverage(*titles[::-1])) >= 0.75
        is_same_subject = cosine >= _SAME_SUBJECT or share >= 0.8 or is_titled_alike
        if opposed := _contradicted(statements, draft):
            contradicted.append((unit, opposed))
        elif _says(statements, draft.insight) or (
            is_same_subject and words.coverage(draft.insight, _gist(unit)) >= 0.6
        ):
            same.append(unit)
        elif is_same_subject:
            extended.append(unit)
        elif share >= _NEAR or cosine >= _SAME_SUBJECT - 0.15:
            related.append(unit)
    everything = [*(unit for unit, _ in contradicted), *same, *extended, *related]
    notes = [f'{SUPERSEDED}: {unit.path} says "{said}"' for unit, said in contradicted]
    notes += [
        _about(unit, "says the same" if unit in same else "is related")
        for unit in (*same, *extended, *related)
    ]
    action, targets = _action(found, same, extended, related)
    if contradicted and action != learning.IGNORE:
        action, targets = learning.UPDATE, [contradicted[0][0]]
    return found._replace(
        action=action,
        targets=[unit.path for unit in targets],
        supersedes=bool(contradicted),
        related=[unit.path for unit in everything if unit not in targets],
        existing=notes,
    )


def _action(
    found: Learning, same: list[Unit], extended: list[Unit], related: list[Unit]
) -> tuple[str, list[Unit]]:
    if not same:
        return (learning.UPDATE, extended[:1]) if extended else (learning.CREATE, [])
    if len(same) > 1:
        return learning.CONSOLIDATE, same
    if found.commit and found.commit[:12] not in same[0].document.text:
        return learning.STRENGTHEN, same
    names = (unit.path.rpartition("/")[2] for unit in (*extended, *related))
    is_unlinked = any(name not in same[0].document.text for name in names)
    return (learning.LINK if is_unlinked else learning.IGNORE), same


def _about(unit: Unit, relation: str) -> str:
    days = (date.today() - unit.verified).days if unit.verified else 0
    decay = f"; last verified {days} days ago" if days > DECAY_DAYS else ""
    return f"{unit.path} {relation} (status: {unit.status}{decay})"


def outdated(corpus: Corpus, removed_lines: str, grounds: Grounds) -> list[str]:
    """Return a note on each learning that names something which this work took away."""
    removed, notes = set(re.findall(r"[\w./-]{4,}", removed_lines.replace(" a/", " "))), []
    for unit in corpus.units if removed else ():
        spans = re.findall(r"`([\w./-]+)(\(\))?`", unit.body) if unit.status == "active" else []
        named = " ".join(
            f"`{name}{call}`" for name, call in dict.fromkeys(spans) if name in removed
        )
        for gone in [g for g in grounds.of(named) if g.verdict is Verdict.UNRESOLVED][:1]:
            notes.append(f"{SUPERSEDED}: {unit.path} names `{gone.text}`, which this work removed")
    return notes
