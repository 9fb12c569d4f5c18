"""`truelore compound`."""

from argparse import Namespace
from contextlib import closing

from truelore.capture.compound import commits, presentation
from truelore.capture.compound.run import Compounding
from truelore.capture.grounding import Grounds
from truelore.cli import input
from truelore.cli.output import as_json, notice, one_line, plain
from truelore.core.errors import TrueloreError
from truelore.judge import agent
from truelore.judge import factory as choice
from truelore.judge.base import JudgeError
from truelore.judge.embeddings import Meaning
from truelore.project.config import CONFIG_PATH
from truelore.project.project import Project

_MAX_NOTE = 20_000


def run(project: Project, options: Namespace) -> int:
    if options.schema:
        print(as_json(agent.LEARNING_SCHEMA, indent=2))
        return 0
    if len(options.note) > _MAX_NOTE:
        raise TrueloreError(f"--note is longer than {_MAX_NOTE:,} characters. Shorten it.")
    meaning, note = (
        Meaning(notice, project.config.embeddings),
        options.note.encode(errors="replace").decode(),
    )
    finished = commits.gather(project, options.since, options.commit, bool(note))
    handed_in = input.handed_in(project, options.proposal) if options.proposal else {}
    with closing(Grounds(project)) as grounds:
        compounding = Compounding(grounds, finished, note, meaning)
        if options.proposal:
            drafts = agent.drafts(options.proposal, handed_in)
            report = compounding.run(agent.NAME, drafts, [], options.dry_run)
        else:
            judge = choice.choose(options.judge, meaning)
            try:
                drafts = judge.draft(compounding.work)
            except JudgeError as error:
                raise TrueloreError(f"the judge failed: {error}. Nothing was stored.") from None
            report = compounding.run(judge.name, drafts, judge.limits, options.dry_run)
    for problem in report["problems"]:
        notice(f"{problem}.")
    if options.json:
        print(as_json(report))
        return int(bool(report["stopped"]))
    for each in report["stopped"]:
        print(one_line(f'Stopped "{each["title"]}": {each["reason"]}.'))
    if any("not in this checkout" in each["reason"] for each in report["stopped"]):
        print(f"If that name is a library's, list it under `ignore` in {CONFIG_PATH}.")
    if len(report["learnings"]) > 1:
        print(plain(presentation.of_several(report["learnings"])))
    for proposal in report["proposals"]:
        print(plain(proposal["markdown"]))
        if proposal["candidate"]:
            notice(f"\nSaved {proposal['candidate']}. Next: truelore review show {proposal['id']}")
    if not report["proposals"]:
        lines = [] if report["stopped"] else presentation.NOTHING.splitlines()
        lines += [f"Why: {reason}." for reason in report["reasons"]]
        print(
            "\n".join(map(one_line, [*lines, *report["superseded"], f"Judge: {report['judge']}."]))
        )
    return int(bool(report["stopped"]))
