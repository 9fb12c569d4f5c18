"""`truelore compound`."""

from argparse import ArgumentParser, Namespace
from typing import Any

from truelore.capture.compound import descriptions, presentation
from truelore.capture.compound.learning import Action
from truelore.cli import input_files, task_files
from truelore.cli.options import add_access, add_capture_options
from truelore.cli.output import as_json, notice, notice_each, one_line, plain
from truelore.core.errors import DocumentError, TrueloreError
from truelore.judge import agent
from truelore.project import access_classes, paths
from truelore.project.config import CONFIG_PATH
from truelore.project.project import Project
from truelore.services.capture import open_capture

EXAMPLES = (
    "compound",
    "compound --since v1.4 --dry-run",
    'compound --note "Logins failed because the cache key had no locale."',
    "compound --pr description.md --judge claude",
)
_MAX_DESCRIPTION_MEGABYTES = 1


def add_arguments(parser: ArgumentParser) -> None:
    add, add_range = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add_range("--since", metavar="REF", help="the commits after REF (default: this branch's own)")
    add_range("--commit", metavar="REF", help="this commit alone")
    add("--note", metavar="TEXT", default="", help="your account: symptom, cause and fix")
    add(
        "--pr", metavar="FILE", help="the pull request's description: Markdown or JSON (- is stdin)"
    )
    add("--proposal", metavar="FILE", help="verify an agent's JSON (- is stdin)")
    add_access(parser)
    task_files.add_options(parser)
    add_capture_options(parser)


def run(project: Project, options: Namespace) -> int:
    task_files.check_options(options)
    if options.schema:
        print(as_json(agent.LEARNING_SCHEMA, indent=2))
        return 0
    description, drafts = _read_description(project, options), None
    if options.proposal:
        submitted = input_files.read_proposal(project, options.proposal)
        drafts = agent.drafts(options.proposal, submitted)
    reader = access_classes.reader(project, options.access)
    dry_run = options.dry_run or bool(options.tasks)
    with (
        task_files.open_client(project, options) as files,
        open_capture(project, reader, notice, options.judge, dry_run, files) as capture,
    ):
        report = capture.compound(options.note, options.since, options.commit, drafts, description)
    notice_each(report["problems"])
    if options.json:
        print(as_json(report | task_files.report(files, options)))
    elif not options.tasks:
        _print(report)
    elif report["action"] == Action.NEEDS_EVIDENCE:
        notice_each(f"The answer may well be empty: {reason}" for reason in report["reasons"])
    return 1 if report["stopped"] or task_files.refused_lines(files) else 0


def _read_description(project: Project, options: Namespace) -> str:
    if (name := options.pr) is None:
        return ""
    if name == "-" and "-" in (options.proposal, options.answers):
        raise TrueloreError("only one option can read standard input. Give --pr a file.")
    shown = "standard input" if name == "-" else name or "--pr"
    try:
        data = input_files.read_bytes(project, name, _MAX_DESCRIPTION_MEGABYTES)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        advice = "give --pr a file, or pipe `gh pr view --json title,body` to `--pr -`"
        raise DocumentError(shown, f"cannot read the description ({cause}); {advice}") from None
    if name != "-":  # If it was saved in the project, it is neither code nor existing knowledge.
        listed = paths.name_of(project.root, input_files.locate(project, name))
        project.files.versions.pop(listed, None)
    description = descriptions.parse(shown, data)
    if not description.partition("\n")[2].strip():
        notice(f"{shown}: the description has no text of its author's.")
    return description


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
    if report["proposals"] and report["undecided"]:
        notice(one_line(f"Also: {report['reasons'][-1]}."))
    if not report["proposals"]:
        action = report["action"]
        lines = [presentation.HEADLINES[action], f"Recommended Action: {action}."]
        lines = [] if report["stopped"] else lines
        lines += [f"Why: {reason}." for reason in report["reasons"]]
        lines += [*report["superseded"], f"Judge: {report['judge']}."]
        print("\n".join(map(one_line, lines)))
