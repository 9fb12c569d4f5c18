"""`truelore distill`."""

from argparse import ArgumentParser, Namespace

from truelore.capture.distill import setup
from truelore.cli import prompts, task_files
from truelore.cli.formatters.distilled import render_report
from truelore.cli.input_files import read_proposal
from truelore.cli.options import add_access, add_capture_options
from truelore.cli.output import Progress, as_json, notice, notice_each, plain
from truelore.core.errors import TrueloreError
from truelore.judge import agent
from truelore.project import access_classes
from truelore.project.project import Project
from truelore.services.capture import open_capture

EXAMPLES = ("distill --source notes --dry-run", "distill --setup", "distill --yes")


def add_arguments(parser: ArgumentParser) -> None:
    add, add_mode = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("--source", metavar="DIR", help="the folder of notes (default: from the config)")
    add("--config", metavar="FILE", help="the settings (default: ~/.claude/knowledge-loop.json)")
    add("--yes", action="store_true", help="write to the knowledge base without review")
    add("--all", action="store_true", help="read unchanged notes too")
    add_mode("--setup", action="store_true", help="choose the settings, question by question")
    add_mode("--review", action="store_true", help="propose what to retire, merge or confirm")
    add_mode("--proposal", metavar="FILE", help="verify an agent's JSON (- is stdin)")
    add_access(parser)
    task_files.add_options(parser)
    add_capture_options(parser)


def run(project: Project, options: Namespace) -> int:
    task_files.check_options(options)
    if options.setup:
        return _set_up(project, options)
    if options.review and options.yes:
        raise TrueloreError("what --review proposes is for a person to decide. Leave out --yes.")
    needs_notes = not (options.review or options.proposal or options.schema)
    config = setup.settings(project, options.source, options.config, needs_notes)
    if options.schema:
        print(as_json(agent.insight_schema(config.categories), indent=2))
        return 0
    accept = options.yes or (config.auto_accept and not options.review)
    reader = access_classes.reader(project, options.access)
    dry_run = options.dry_run or bool(options.tasks)
    with (
        task_files.open_client(project, options) as files,
        open_capture(project, reader, notice, options.judge, dry_run, files) as capture,
    ):
        distillation = capture.distillation(config, accept, options.all)
        if options.review:
            report = distillation.review_entries()
        elif options.proposal:
            record = read_proposal(project, options.proposal)
            insights = agent.insights(options.proposal, record, config.categories)
            report = distillation.from_submission(agent.NAME, insights)
        else:
            report = capture.distill_notes(distillation, Progress("Read {:,} of {:,} notes."))
    notice_each(report["problems"])
    report["bad_answers"] += task_files.refused_lines(files)
    if options.json:
        print(as_json(report | task_files.report(files, options)))
    elif not options.tasks:
        print(plain(render_report(report, options.dry_run)))
    if report["stopped"]:
        raise TrueloreError(f"the judge stopped: {report['stopped']}. What it had done is kept.")
    return 1 if report["bad_answers"] or (options.proposal and report["refused"]) else 0


def _set_up(project: Project, options: Namespace) -> int:
    if options.dry_run:
        raise TrueloreError("--setup writes the settings, so it cannot go with --dry-run.")

    def ask(question: str, default: str) -> str:
        answer = None if options.yes else prompts.ask(f"{question} [{default}]:")
        return answer or default

    saved = setup.guide(project, options.source, options.config, ask)
    advice = f"Saved {saved}. See what it finds with: truelore distill --dry-run"
    print(as_json({"config": saved}) if options.json else plain(advice))
    return 0
