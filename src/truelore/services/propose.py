"""Verify what an agent or a program hands in, and leave it in the inbox. Nothing here accepts."""

from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from typing import Any

from truelore.capture.compound import commits
from truelore.capture.compound.run import Compounding
from truelore.capture.distill import setup
from truelore.capture.distill.run import Distillation, Options
from truelore.capture.grounding import Grounds
from truelore.conflicts import statements
from truelore.conflicts.finder import Conflict
from truelore.core.errors import TrueloreError
from truelore.documents.document import Document
from truelore.judge import agent, schemas
from truelore.judge.base import JudgeError
from truelore.judge.embeddings import Meaning
from truelore.judge.schemas import Schema
from truelore.project import discovery
from truelore.project.project import Project
from truelore.pulse import conflict_proposals
from truelore.pulse.last_modified import Ages
from truelore.review.handler import Refusal
from truelore.search.store import View
from truelore.services.check import hidden_from
from truelore.services.submissions import (
    CONFLICT_SCHEMA,
    MAX_NOTE,
    Outcome,
    Proposed,
    Submission,
    fact_schema,
)
from truelore.text import statement_diff, words

_SCORE = 0.9


def propose(
    project: Project, view: View, given: Submission, notify: Callable[[str], None]
) -> Outcome:
    if not (given.learning or given.facts or given.conflicts or given.note):
        raise TrueloreError("there is nothing to propose. Give a learning, facts or conflicts.")
    if len(given.note) > MAX_NOTE:
        raise TrueloreError(f"the note is longer than {MAX_NOTE:,} characters. Shorten it.")
    _validate(project, given)
    _check_access(project, view, given)
    outcome, meaning = Outcome([], [], []), Meaning(notify, project.config.embeddings)
    with closing(Grounds(project)) as grounds:
        if given.learning or given.note:
            _learning(grounds, given, meaning, outcome)
        if given.facts:
            _facts(grounds, given, meaning, outcome)
    for pair in given.conflicts:
        try:
            _conflict(project, pair, given.dry_run, outcome)
        except TrueloreError as error:
            outcome.refused.append(str(error).rstrip("."))
    return outcome


def _validate(project: Project, given: Submission) -> None:
    """All is checked first, so that a mistake in the format stores nothing."""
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


def _check_access(project: Project, view: View, given: Submission) -> None:
    """Even the reply to a quote would tell what a hidden document says."""
    cited = [fact["source"]["file"] for fact in given.facts]
    cited += [pair[side]["file"] for pair in given.conflicts for side in "ab"]
    is_hidden = hidden_from(project, view)
    for file in cited:
        with suppress(TrueloreError):
            file = project.relative(file)
        if is_hidden(file):
            raise TrueloreError(f"{file} is of an access class that you lack. Nothing was stored.")


def _learning(grounds: Grounds, given: Submission, meaning: Meaning, outcome: Outcome) -> None:
    note = given.note.encode(errors="replace").decode()
    finished = commits.gather(grounds.project, given.since, None, bool(note))
    work = Compounding(grounds, finished, note, meaning)
    if given.learning:
        drafts = agent.drafts("learning", dict(given.learning))
        report = work.run(agent.NAME, drafts, [], given.dry_run)
    else:
        from truelore.judge.local.judge import LocalJudge

        judge = LocalJudge(meaning)
        report = work.run(judge.name, judge.draft(work.work), judge.limits, given.dry_run)
    for each in report["proposals"]:
        outcome.proposals.append(
            Proposed(each["id"], "learning", each["action"], each["title"], each["open"])
        )
        outcome.notes.extend(each["limitations"])
    outcome.refused.extend(f'"{each["title"]}": {each["reason"]}' for each in report["stopped"])
    outcome.notes.extend([*report["reasons"], *report["problems"]])


def _facts(grounds: Grounds, given: Submission, meaning: Meaning, outcome: Outcome) -> None:
    loop = setup.settings(grounds.project, None, None, False)
    cited = agent.insights("facts", {"proposals": list(given.facts)}, loop.categories)
    run = Distillation(grounds, loop, meaning, Options(given.dry_run))
    report = run.of_handed_in(agent.NAME, cited)
    for each in report["proposals"]:
        outcome.proposals.append(Proposed(each["id"], "entry", each["action"], each["text"], []))
    outcome.refused.extend(f'"{each["text"]}": {each["reason"]}' for each in report["refused"])
    skipped = {"duplicates": "already known or proposed", "inferable": "plain from the project"}
    outcome.notes.extend(
        f"{report[key]} left out: {skipped[key]}" for key in skipped if report[key]
    )
    outcome.notes.extend(report["problems"])


def _conflict(project: Project, pair: Mapping[str, Any], dry_run: bool, outcome: Outcome) -> None:
    a, b = (_statement(project, pair[side]["file"], pair[side]["quote"]) for side in "ab")
    places = f"{a.file}:{a.line} and {b.file}:{b.line}"
    if words.normal(a.text) == words.normal(b.text):
        raise Refusal(f"{places} say the same")
    if not statement_diff.subject(
        f"{a.prose} {a.title} {' '.join(a.headings)}"
    ) & statement_diff.subject(f"{b.prose} {b.title} {' '.join(b.headings)}"):
        raise Refusal(f"{places} have no subject in common")
    conflict, ages = Conflict(a, b, _SCORE, "meaning"), Ages(project, bool(project.git), {})
    filed = conflict_proposals.filed(
        project, [conflict], agent.NAME, ages, lambda _: False, dry_run
    )
    outcome.proposals.extend(
        Proposed(each["id"], conflict_proposals.KIND, "settle", f"{places} disagree", [])
        for each in filed
    )
    outcome.notes.extend([f"{places}: a person has dismissed this conflict"] * (not filed))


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
