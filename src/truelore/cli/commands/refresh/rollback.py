"""`truelore rollback`."""

from argparse import Namespace

from truelore.cli.formatters.receipts import render
from truelore.cli.output import as_json
from truelore.project.project import Project
from truelore.refresh import releases


def run(project: Project, options: Namespace) -> int:
    receipt = releases.roll_back(project, options.release)
    print(as_json(receipt) if options.json else render(receipt))
    return 0
