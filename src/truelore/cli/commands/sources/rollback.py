"""`truelore rollback`."""

from argparse import ArgumentParser, Namespace

from truelore.cli.formatters.receipts import render
from truelore.cli.options import add_json, positive
from truelore.cli.output import as_json
from truelore.project.project import Project
from truelore.refresh import releases

EXAMPLES = ("rollback", "rollback 3")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("release", nargs="?", type=positive, metavar="RELEASE", help="default: the one before")
    add_json(parser)


def run(project: Project, options: Namespace) -> int:
    receipt = releases.roll_back(project, options.release)
    print(as_json(receipt) if options.json else render(receipt))
    return 0
