"""`truelore mcp`."""

import signal
import sys
from argparse import ArgumentParser, Namespace

from truelore.cli.options import add_access
from truelore.cli.output import notice
from truelore.project.project import Project
from truelore.retrieval import access

EXAMPLES = ("mcp", "mcp --access finance")


def add_arguments(parser: ArgumentParser) -> None:
    add_access(parser)


def run(project: Project, options: Namespace) -> int:
    from truelore.mcp_server import local  # Too slow an import for `--help`.

    if sys.stdin.isatty():
        notice("This speaks MCP to a coding agent; `truelore init` registers it. Ctrl-D ends it.")
    # Hosts stop a server with SIGINT. Python would first wait for the thread that reads stdin.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    local.serve(project, access.view(options.access))
    return 0
