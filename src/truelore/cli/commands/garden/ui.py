"""`truelore ui`."""

import os
import signal
import sys
import webbrowser
from argparse import Namespace
from contextlib import suppress

from truelore.cli.output import notice
from truelore.project.project import Project
from truelore.retrieval import access
from truelore.services import health
from truelore.system import process
from truelore.web.ui.request import Scope
from truelore.web.ui.server import PageServer


def run(project: Project, options: Namespace) -> int:
    folder = health.folder_of(project, options.company, options.focus)
    scope = Scope(access.view(options.access, folder), options.company)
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
    """Without a screen, Python would start a browser for the terminal."""
    signs = ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, signs))
