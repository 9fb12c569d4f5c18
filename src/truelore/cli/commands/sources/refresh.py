"""`truelore refresh`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from truelore.cli import input_files
from truelore.cli.formatters.receipts import render
from truelore.cli.output import Progress, as_json, notice, plain
from truelore.core.errors import TrueloreError
from truelore.project.project import Project
from truelore.refresh import receipts
from truelore.refresh.context import RefreshRequest
from truelore.refresh.run import refresh

EXAMPLES = ("refresh", "refresh --schedule", "refresh --import handbook.release")
_SCHEDULERS = ("auto", "systemd", "cron", "launchd", "github", "off")
_EXIT_CODES = {receipts.PROMOTED: 0, receipts.UNCHANGED: 0, receipts.FAILED: 2}


def add_arguments(parser: ArgumentParser) -> None:
    add, add_mode = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("--minutes", type=_minutes, metavar="N", help="stop after this long (default: 120)")
    add("--retries", type=int, choices=range(11), metavar="N", help="for each fetch (default: 2)")
    add("--questions", metavar="FILE", help="the question set (default: .truelore/questions.json)")
    add("--keywords", action="store_true", help="skip the embeddings")
    add("--unattended", action="store_true", help="do not bring back what was rolled back")
    drop = "on a shared database, remove another repository's source; repeatable"
    add("--drop", action="append", default=[], metavar="ID", help=drop)
    add_mode("--import", dest="file", metavar="FILE", help="take the documents from an export")
    add("--approve", action="store_true", help="with --import, add its sources to the registry")
    add_mode("--schedule", nargs="?", const="auto", choices=_SCHEDULERS, help="set up a daily run")
    add("--dry-run", action="store_true", help="with --schedule, show it and change nothing")
    add("--json", action="store_true", help="print the receipt as JSON")


def _minutes(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or len(text) > 9:
        raise ArgumentTypeError(f"{text!r} is not a number from 0")
    return float(text)


def run(project: Project, options: Namespace) -> int:
    if options.schedule:
        from truelore.refresh.schedule import install

        text = install.install(project.root, options.schedule, options.dry_run)
        print(as_json({"schedule": text}) if options.json else plain(text))
        return 0
    if options.dry_run or (options.approve and not options.file):
        raise TrueloreError("--dry-run goes with --schedule, and --approve with --import.")
    fields = {name: getattr(options, name) for name in RefreshRequest._fields}
    for name in ("file", "questions"):
        if fields[name]:
            fields[name] = input_files.locate(project, fields[name])
    receipt = refresh(project, RefreshRequest(**fields), notice, Progress)
    print(as_json(receipt) if options.json else render(receipt))
    return _EXIT_CODES.get(receipt["decision"], 1)
