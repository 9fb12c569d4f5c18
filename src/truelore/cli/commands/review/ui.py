"""`truelore ui`."""

import os
import signal
import sys
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from truelore.cli.options import add_access, port
from truelore.cli.output import notice
from truelore.project.project import Project
from truelore.retrieval import access
from truelore.services import health
from truelore.system import process
from truelore.web.ui.request import PageScope
from truelore.web.ui.server import PageServer

EXAMPLES = ("ui", "ui --port 8765 --no-open")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=port, default=0, help="on 127.0.0.1 (default: a free one)")
    parser.add_argument("--no-open", action="store_true", help="only print the page's address")
    parser.add_argument("--company", metavar="SLUG", help="the company")
    add_access(parser)


def run(project: Project, options: Namespace) -> int:
    folder = health.folder_of(project, options.company, options.focus)
    scope = PageScope(access.view(options.access, folder), options.company)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), PageServer(project.folder, scope, options.port) as server:
        print(f"{server.origin}/?token={server.guard.token}", flush=True)
        notice("The review page is at this address, for this machine only. Ctrl-C stops it.")
        if not options.no_open and _has_browser():
            ticket = f"{server.origin}/?ticket={server.guard.ticket}"
            process.start(webbrowser.open, ticket, detach=True)
        server.run()
    return 0


def _has_browser() -> bool:
    """Without a display, `webbrowser` would start a text browser in the terminal."""
    variables = ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, variables))
