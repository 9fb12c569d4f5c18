"""`truelore report`."""

from argparse import ArgumentParser, Namespace

from truelore.cli.options import add_access
from truelore.cli.output import as_json
from truelore.core.errors import TrueloreError
from truelore.project import access_classes
from truelore.project.project import Project
from truelore.retrieval import access
from truelore.services import health, status
from truelore.web.ui import layout
from truelore.web.ui.request import PageRequest, PageScope

EXAMPLES = ("report --html > health.html",)


def add_arguments(parser: ArgumentParser) -> None:
    add_format = parser.add_mutually_exclusive_group().add_argument
    add_format("--html", action="store_true", help="as one page that needs no other file")
    add_format("--json", action="store_true", help="as JSON")
    parser.add_argument("--company", metavar="SLUG", help="the company")
    add_access(parser)


def run(project: Project, options: Namespace) -> int:
    if not (options.html or options.json):
        raise TrueloreError(
            "choose a format, as in `truelore report --html > health.html`, or --json. "
            "For a terminal, use `truelore status`."
        )
    view = access.view(options.access, health.folder_of(project, options.company, options.focus))
    if options.html:
        print(layout.report(PageRequest(project, PageScope(view, options.company), {})))
        return 0
    report = health.findings(project, view)
    found = {"findings": [finding.as_json() for finding in report.findings]}
    summary = status.of(project, options.company, access_classes.reader(project, options.access))
    print(as_json(summary | report.as_json() | found))
    return 0
