"""`truelore refresh`."""

from argparse import Namespace

from truelore.cli import input
from truelore.cli.formatters.receipts import render
from truelore.cli.output import Progress, as_json, notice, plain
from truelore.core.errors import TrueloreError
from truelore.project.project import Project
from truelore.refresh import receipts
from truelore.refresh import run as running
from truelore.refresh.context import Request

_EXIT_CODES = {receipts.PROMOTED: 0, receipts.UNCHANGED: 0, receipts.FAILED: 2}


def run(project: Project, options: Namespace) -> int:
    if options.schedule:
        from truelore.refresh.schedule import install

        said = install.install(project.root, options.schedule, options.dry_run)
        print(as_json({"schedule": said}) if options.json else plain(said))
        return 0
    if options.dry_run or (options.approve and not options.file):
        raise TrueloreError("--dry-run goes with --schedule, and --approve with --import.")
    request = Request(**{key: getattr(options, key) for key in Request._fields})
    request = request._replace(
        file=request.file and input.located(project, request.file),
        questions=request.questions and input.located(project, request.questions),
    )
    receipt = running.refresh(project, request, notice, Progress)
    print(as_json(receipt) if options.json else render(receipt))
    return _EXIT_CODES.get(receipt["decision"], 1)
