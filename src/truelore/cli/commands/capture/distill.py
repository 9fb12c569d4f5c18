"""`truelore distill`."""

from argparse import Namespace
from contextlib import closing
from typing import Any

from truelore.capture.distill import setup
from truelore.capture.distill.run import Distillation, Options
from truelore.capture.grounding import Grounds
from truelore.cli import input
from truelore.cli.formatters.distilled import render_report
from truelore.cli.output import Progress, as_json, notice, plain
from truelore.core.errors import TrueloreError
from truelore.judge import agent
from truelore.judge import factory as choice
from truelore.judge.embeddings import Meaning
from truelore.project.distill_config import DistillConfig
from truelore.project.project import Project


def run(project: Project, options: Namespace) -> int:
    if options.setup:
        return _set_up(project, options)
    if options.review and options.yes:
        raise TrueloreError("what --review proposes is for a person to decide. Leave out --yes.")
    needs_notes = not (options.review or options.proposal or options.schema)
    loop = setup.settings(project, options.source, options.config, needs_notes)
    if options.schema:
        print(as_json(agent.insight_schema(loop.categories), indent=2))
        return 0
    report = _report(project, options, loop)
    for problem in report["problems"]:
        notice(f"{problem}.")
    print(as_json(report) if options.json else plain(render_report(report, options.dry_run)))
    if report["stopped"]:
        raise TrueloreError(f"the judge stopped: {report['stopped']}. What it had done is kept.")
    return int(bool(report["bad_answers"] or (options.proposal and report["refused"])))


def _report(project: Project, options: Namespace, loop: DistillConfig) -> dict[str, Any]:
    meaning = Meaning(notice, project.config.embeddings)
    accept = options.yes or (loop.auto_accept and not options.review)
    with closing(Grounds(project)) as grounds:
        run = Distillation(grounds, loop, meaning, Options(options.dry_run, accept, options.all))
        if options.review:
            return run.of_the_base()
        if options.proposal:
            handed_in = input.handed_in(project, options.proposal)
            return run.of_handed_in(
                agent.NAME, agent.insights(options.proposal, handed_in, loop.categories)
            )
        show = Progress("Read {:,} of {:,} notes.")
        judge = choice.choose(options.judge, meaning)
        is_slow = judge.abilities.is_remote
        return run.of_notes(
            judge, lambda done, total: show(done, total) if is_slow or total > 100 else None
        )


def _set_up(project: Project, options: Namespace) -> int:
    if options.dry_run:
        raise TrueloreError("--setup writes the settings, so it cannot go with --dry-run.")

    def ask(question: str, default: str) -> str:
        return default if options.yes else input.ask(f"{question} [{default}]:") or default

    saved = setup.guide(project, options.source, options.config, ask)
    advice = f"Saved {saved}. See what it finds with: truelore distill --dry-run"
    print(as_json({"config": saved}) if options.json else plain(advice))
    return 0
