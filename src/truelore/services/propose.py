"""Verify an agent's or a program's submission, and put it in the inbox for a person to review."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from truelore.capture.distill import setup
from truelore.conflicts import statements
from truelore.conflicts.candidates import Conflict
from truelore.core.errors import TrueloreError
from truelore.documents.document import Document
from truelore.judge import agent, schemas
from truelore.judge.base import JudgeError
from truelore.judge.schemas import Schema
from truelore.project import discovery
from truelore.project.access_classes import Reader
from truelore.project.project import Project
from truelore.pulse import conflict_proposals
from truelore.pulse.last_modified import Ages
from truelore.review.handler import Refusal
from truelore.search.store import View
from truelore.services.capture import Capture, open_capture
from truelore.services.redaction import Redactor
from truelore.services.submissions import (
    CONFLICT_SCHEMA,
    Outcome,
    Proposed,
    Submission,
    fact_schema,
)
from truelore.system.lock import LockError
from truelore.text import statement_diff, words

_CONFLICT_SCORE = 0.9


def propose(
    project: Project, view: View, given: Submission, notify: Callable[[str], None]
) -> Outcome:
    if not (given.learning or given.facts or given.conflicts or given.note):
        raise TrueloreError("there is nothing to propose. Give a learning, facts or conflicts.")
    _validate(project, given)
    reader = Redactor(project, view).reader
    _check_access(project, reader, given)
    outcome = Outcome([], [], [])
    with open_capture(project, reader, notify, "local", given.dry_run) as capture:
        if given.learning or given.note:
            _propose_learning(capture, given, outcome)
        if given.facts:
            _propose_facts(project, capture, given, outcome)
    for pair in given.conflicts:
        try:
            _propose_conflict(project, pair, given.dry_run, outcome)
        except LockError:
            raise  # The inbox has failed, not this pair.
        except TrueloreError as error:
            outcome.refused.append(str(error).rstrip("."))
    return outcome


def _validate(project: Project, given: Submission) -> None:
    """Check the format of every part first, so that a mistake in one stores nothing."""
    parts: dict[str, tuple[Any, Schema]] = {
        "learning": (dict(given.learning or {}), agent.LEARNING_SCHEMA),
        "conflicts": (list(given.conflicts), {"type": "array", "items": CONFLICT_SCHEMA}),
    }
    if given.facts:
        parts["facts"] = list(given.facts), {"type": "array", "items": fact_schema(project)}
    try:
        for name, (value, schema) in parts.items():
            if value:
                schemas.validate({name: value}, {"properties": {name: schema}})
    except JudgeError as error:
        raise TrueloreError(f"{error}. Nothing was stored; correct it and try again.") from None


def _check_access(project: Project, reader: Reader, given: Submission) -> None:
    """Even the reply to a quote would reveal what a hidden document says."""
    cited = [fact["source"]["file"] for fact in given.facts]
    cited += [pair[side]["file"] for pair in given.conflicts for side in "ab"]
    for file in cited:
        with suppress(TrueloreError):
            file = project.relative(file)
        if not reader.may_read(file):
            raise TrueloreError(f"{file} is of an access class that you lack. Nothing was stored.")


def _propose_learning(capture: Capture, given: Submission, outcome: Outcome) -> None:
    drafts = agent.drafts("learning", dict(given.learning)) if given.learning else None
    report = capture.compound(given.note, given.since, None, drafts)
    for each in report["proposals"]:
        outcome.proposals.append(
            Proposed(each["id"], "learning", each["action"], each["title"], each["open"])
        )
        outcome.notes.extend(each["limitations"])
    outcome.refused.extend(f'"{each["title"]}": {each["reason"]}' for each in report["stopped"])
    outcome.notes.extend([*report["reasons"], *report["problems"]])


def _propose_facts(project: Project, capture: Capture, given: Submission, outcome: Outcome) -> None:
    config = setup.settings(project, None, None, False)
    insights = agent.insights("facts", {"proposals": list(given.facts)}, config.categories)
    distillation = capture.distillation(config, accept=False, read_all=False)
    report = distillation.from_submission(agent.NAME, insights)
    for each in report["proposals"]:
        outcome.proposals.append(Proposed(each["id"], "entry", each["action"], each["text"], []))
    outcome.refused.extend(f'"{each["text"]}": {each["reason"]}' for each in report["refused"])
    skipped = {"duplicates": "already known or proposed", "inferable": "plain from the project"}
    for key, reason in skipped.items():
        if report[key]:
            outcome.notes.append(f"{report[key]} left out: {reason}")
    outcome.notes.extend(report["problems"])


def _propose_conflict(
    project: Project, pair: Mapping[str, Any], dry_run: bool, outcome: Outcome
) -> None:
    a, b = (_statement(project, pair[side]["file"], pair[side]["quote"]) for side in "ab")
    places = f"{a.file}:{a.line} and {b.file}:{b.line}"
    if words.normal(a.text) == words.normal(b.text):
        raise Refusal(f"{places} say the same")
    if not _subject(a) & _subject(b):
        raise Refusal(f"{places} have no subject in common")
    conflict, ages = (
        Conflict(a, b, _CONFLICT_SCORE, "meaning", agent.NAME),
        Ages(project, bool(project.git), {}),
    )
    filed = conflict_proposals.propose(project, [conflict], ages, dry_run=dry_run)
    for each in filed:
        title = f"{places} disagree"
        outcome.proposals.append(Proposed(each["id"], conflict_proposals.KIND, "settle", title, []))
    if not filed:
        outcome.notes.append(f"{places}: a person has dismissed this conflict")


def _subject(statement: statements.Statement) -> frozenset[str]:
    return statement_diff.subject(" ".join([statement.prose, statement.title, *statement.headings]))


def _statement(project: Project, file: str, quote: str) -> statements.Statement:
    path = project.relative(file)
    if path not in discovery.documents(project):
        raise Refusal(f"{file} is not one of the project's Markdown documents")
    wanted = " ".join(quote.split())
    found = [
        each
        for each in statements.of_document(Document.load(project.root, path))
        if wanted and wanted in " ".join(each.quote.split())
    ]
    if len({each.text for each in found}) != 1:
        cause = "several statements" if found else "no statement"
        raise Refusal(f"{path} has {cause} with the quoted words; quote one whole sentence")
    return found[0]
