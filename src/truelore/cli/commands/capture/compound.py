"""`truelore compound`."""

from argparse import ArgumentParser, Namespace
from typing import Any

from truelore.capture.compound import presentation
from truelore.cli import task_files
from truelore.cli.input_files import read_proposal
from truelore.cli.options import add_access, add_capture_options
from truelore.cli.output import as_json, notice, notice_each, one_line, plain
from truelore.judge import agent
from truelore.project import access_classes
from truelore.project.config import CONFIG_PATH
from truelore.project.project import Project
from truelore.services.capture import open_capture

EXAMPLES = (
    "compound",
    "compound --since v1.4 --dry-run",
    'compound --note "It failed because the cache key left out the locale."',
)


def add_arguments(parser: ArgumentParser) -> None:
    add, add_range = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add_range("--since", metavar="REF", help="the commits after REF (default: this branch's own)")
    add_range("--commit", metavar="REF", help="this commit alone")
    add("--note", metavar="TEXT", default="", help="your own account of the work")
    add("--proposal", metavar="FILE", help="verify an agent's JSON (- is stdin)")
    add_access(parser)
    task_files.add_options(parser)
    add_capture_options(parser)


def run(project: Project, options: Namespace) -> int:
    task_files.check_options(options)
    if options.schema:
        print(as_json(agent.LEARNING_SCHEMA, indent=2))
        return 0
    drafts = None
    if options.proposal:
        drafts = agent.drafts(options.proposal, read_proposal(project, options.proposal))
    reader = access_classes.reader(project, options.access)
    dry_run = options.dry_run or bool(options.tasks)
    with (
        task_files.open_client(project, options) as files,
        open_capture(project, reader, notice, options.judge, dry_run, files) as capture,
    ):
        report = capture.compound(options.note, options.since, options.commit, drafts)
    notice_each(report["problems"])
    if options.json:
        print(as_json(report | task_files.report(files, options)))
    elif not options.tasks:
        _print(report)
    return 1 if report["stopped"] or task_files.refused_lines(files) else 0


def _print(report: dict[str, Any]) -> None:
    for each in report["stopped"]:
        print(one_line(f'Stopped "{each["title"]}": {each["reason"]}.'))
    if any("not in this checkout" in each["reason"] for each in report["stopped"]):
        print(f"If that name is a library's, list it under `ignore` in {CONFIG_PATH}.")
    if len(report["learnings"]) > 1:
        print(plain(presentation.summary_table(report["learnings"])))
    for proposal in report["proposals"]:
        print(plain(proposal["markdown"]))
        if proposal["candidate"]:
            notice(f"\nSaved {proposal['candidate']}. Next: truelore review show {proposal['id']}")
    if not report["proposals"]:
        lines = [] if report["stopped"] else presentation.NOTHING.splitlines()
        lines += [f"Why: {reason}." for reason in report["reasons"]]
        lines += [*report["superseded"], f"Judge: {report['judge']}."]
        print("\n".join(map(one_line, lines)))
