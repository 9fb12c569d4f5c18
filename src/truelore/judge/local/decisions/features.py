"""What is known about a candidate. The weights were fitted on this: a change needs a new fit."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from truelore.documents.decision_records.sections import Role
from truelore.judge.embeddings import Matrix
from truelore.judge.local.decisions.passages import Candidate
from truelore.judge.local.patterns import decisions as wording
from truelore.text import words

_TELLING = 9  # A clause of so many words says something, even if it points elsewhere too.
_ROLES = (Role.DECISION, Role.REASON, Role.CONTEXT, Role.BENEFITS, Role.CONSEQUENCES, Role.OPTIONS)


def gives_cause(text: str) -> bool:
    """Say whether a sentence holds a reason, and not just a pointer to one."""
    if not (cause := wording.CAUSE.search(text)):
        return False
    clause = text[cause.end() :]
    if cause.start() < 3:
        clause = clause.partition(",")[0]
    points = wording.POINTS.search(clause) or wording.REFERS_BACK.search(clause)
    return len(set(words.content(clause))) >= (_TELLING if points else 2)


def explains(text: str) -> bool:
    """A purpose, as in "to reduce the load", may only repeat the title. "Because" says more."""
    return gives_cause(text) and bool(wording.BECAUSE.search(text))


def _size(text: str) -> float:
    return math.log1p(len(set(words.content(text)))) - 2.3


def of_statements(title: str, listed: Sequence[Candidate]) -> Matrix:
    rows, has_committed = [], False
    is_resolved = any(wording.RESOLVES.search(each.text) for each in listed)
    for text, passage, rank, _ in listed:
        resolves = wording.RESOLVES.search(text)
        claim = text[: cause.start()] if (cause := wording.CAUSE.search(text, 20)) else text
        commits, orders = wording.COMMITS.search(claim), wording.ORDER.match(text)
        found = (
            commits,
            orders,
            wording.CHOOSES.search(claim),
            wording.PRESCRIBES.search(claim),
            wording.DELIBERATES.search(claim),
            wording.CONTINUES.match(text) or wording.REFERS_BACK.search(claim),
            wording.POINTS.search(claim) or wording.ABOUT_RECORD.search(claim),
            wording.CONCEDES.match(text),
            has_committed,
            resolves and not has_committed,
            is_resolved and not (commits or orders),
            rank == 0,
            passage.section != listed[0].passage.section,
            passage.label,
            passage.is_item,
            passage.items_left_out,
            passage.section.role is Role.PROPOSAL,
            len(set(words.content(text))) < 3,
        )
        rows.append([*map(bool, found), math.log1p(rank), 2 * words.coverage(title, text)])
        has_committed = has_committed or bool(commits or orders)
    return np.array(rows, np.float32)


def of_reasons(title: str, statement: Candidate, listed: Sequence[Candidate]) -> Matrix:
    subject, rows, own = f"{title} {statement.text}", [], statement.passage
    later = [c for c in listed if c.passage.start >= own.end and c.passage.section == own.section]
    rivals = Counter(each.passage.section.role for each in listed)
    for each, following in zip(listed, [*listed[1:], None], strict=True):
        text, passage, rank, antecedent = each
        ends_section = not following or following.passage.section != passage.section
        role, is_next = passage.section.role, each in later[:1]
        cause, benefit = gives_cause(text), bool(wording.BENEFIT.search(text))
        problems, need = len(wording.PROBLEM.findall(text)), bool(wording.NEED.search(text))
        leans = wording.CONTINUES.match(text) or wording.REFERS_BACK.search(text)
        is_context, is_result = role is Role.CONTEXT, role in (Role.BENEFITS, Role.CONSEQUENCES)
        found = (
            *(role is other for other in _ROLES),
            is_next,
            role is Role.DECISION and passage.section != own.section,
            wording.DRIVERS.search(passage.section.name),
            is_next and (cause or benefit),
            cause and not is_result,
            cause and role is Role.DECISION,
            benefit,
            benefit and not is_context,
            is_context and need,
            is_context and problems,
            is_context and problems > 1,
            is_context and ends_section,
            is_context and wording.BECAUSE.search(text),
            is_context and wording.WISH.search(text),
            is_context and benefit and re.search(r"\b(?:will|would)\b", text),
            is_context and not (need or problems or cause or benefit),
            is_context and wording.PAST.search(text),
            is_context and not rank,
            is_context and wording.PRESCRIBES.search(text) and not (benefit or need),
            is_context and wording.CONTRASTS.search(passage.text),
            is_next and wording.COMMENTS.match(text),
            is_result and problems,
            is_result and not rank,
            not is_context and wording.PRESCRIBES.search(text) and not benefit,
            wording.COMMITS.search(text),
            leans and not is_next,
            antecedent,
            wording.POINTS.search(text) or wording.ABOUT_RECORD.search(text),
            wording.OPTION.search(text),
            wording.CONCEDES.search(text) and not is_context,
            wording.DELIBERATES.search(text),
            "`" in text,
            passage.is_item,
            passage.items,
            len(set(words.content(text))) < 4,
        )
        shared = (2 * words.coverage(text, subject), 2 * words.coverage(subject, text))
        rows.append(
            [*map(bool, found), math.log1p(rank), math.log(rivals[role]), _size(text), *shared]
        )
    return np.array(rows, np.float32)
