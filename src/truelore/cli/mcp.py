"""`truelore mcp`."""

import sys
from argparse import Namespace

from truelore.answers import access
from truelore.cli.output import notice
from truelore.core.project import Project
from truelore.hosts.mcp import local


def run(project: Project, options: Namespace) -> int:
    if sys.stdin.isatty():
        notice("This speaks MCP to a coding agent; `truelore init` registers it. Ctrl-D ends it.")
    local.serve(project, access.view(options.access))
    return 0
