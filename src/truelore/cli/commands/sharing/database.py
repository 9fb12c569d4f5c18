"""`truelore database`."""

from argparse import ArgumentParser, Namespace

from truelore.cli.options import add_json
from truelore.cli.output import Progress, as_json, notice, one_line
from truelore.project.project import Project
from truelore.refresh import database

EXAMPLES = ("database", "database import")
_STATES = {
    "empty": "It has nothing of this company yet. `truelore refresh` builds the first release.",
    "outdated": "An earlier truelore wrote it. Run `truelore database migrate`.",
}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("action", nargs="?", choices=("status", "migrate", "import"), default="status")
    add_json(parser)


def run(project: Project, options: Namespace) -> int:
    if options.action == "migrate":
        database.migrate(project)
    elif options.action == "import":
        path = database.import_embedded(project, Progress("Copied {:,} of {:,} documents."))
        notice(f"{path} is no longer read, and no retraction reaches it. You may delete it.")
    report = database.status(project)
    if options.json:
        print(as_json(report))
        return 0
    print(one_line(f"{report['database']}: company {report['company']}, schema {report['schema']}"))
    if report["release"]:
        counts = f"{report['passages']:,} passages, {report['embedded']:,} embedded"
        print(f"Release {report['release']} is live: {counts}.")
    else:
        print(_STATES.get(report["state"], "No release is live."))
    for source in report["sources"]:
        print(one_line(f"{source['id']}: listed by {', '.join(source['repositories'])}"))
    return 0
