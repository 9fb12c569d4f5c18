"""`truelore mcp`."""

import signal
import sys
from argparse import Namespace

from truelore.cli.output import notice
from truelore.mcp_server import local
from truelore.project.project import Project
from truelore.retrieval import access


def run(project: Project, options: Namespace) -> int:
    if sys.stdin.isatty():
        notice("This speaks MCP to a coding agent; `truelore init` registers it. Ctrl-D ends it.")
    # Hosts stop a server so. Python would first wait for the thread that reads stdin.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    local.serve(project, access.view(options.access))
    return 0
