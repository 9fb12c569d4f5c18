"""Run one command, and turn any failure into a message and an exit code."""

import os
import sqlite3
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack

from truelore.cli import parser, progress_bar
from truelore.cli.output import notice
from truelore.core.errors import TrueloreError
from truelore.project.config import Config
from truelore.project.project import Project
from truelore.system import dry_run, sqlite_cache
from truelore.system.dirs import cache_home
from truelore.system.process import is_broken_pipe

_SERVERS = ("mcp", "serve", "ui")  # They wait until they are stopped.


def run(argv: Sequence[str]) -> int:
    log = notice
    try:
        try:
            with ExitStack() as modes:
                modes.enter_context(progress_bar.shown())  # Parsing imports the command.
                options = parser.parse(argv)
                if getattr(options, "format", None) == "github":
                    from truelore.cli.formatters import github

                    log = github.notice
                if options.command in _SERVERS:
                    modes.close()
                if getattr(options, "dry_run", False):
                    modes.enter_context(dry_run.active())
                return _run(options)
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        notice("Interrupted. Nothing is lost; run it again to go on.")
        return 130
    except TrueloreError as error:
        message = str(error)
    except OSError as error:
        if is_broken_pipe(error):  # The reader, such as `head`, has closed it.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        message = f"{error.filename or 'output'}: {error.strerror or error}."
    except MemoryError:
        message = "there is not enough memory. Free some, or name fewer documents."
    except sqlite3.Error as error:
        advice = "Free some space, or set XDG_CACHE_HOME."
        message = f"cannot use the cache in {cache_home()}: {error}. {advice}"
    except Exception as error:
        if os.environ.get("TRUELORE_DEBUG"):
            raise
        message = f"truelore has a bug ({error!r}). Set TRUELORE_DEBUG=1 for details to report."
    log(f"error: {message}")
    return 2


def _run(options: Namespace, may_rebuild: bool = True) -> int:
    # A shell runs `completion` as it starts, in whatever folder, so no project's settings count.
    project = Project(options.folder or ".", Config() if options.command == "completion" else None)
    try:
        with project:
            # `-C` with a folder inside a repository limits the work to it; the cwd does not.
            options.focus = project.relative(project.folder) if options.folder else ""
            return int(options.run_command(project, options))
    except sqlite3.DatabaseError as error:
        if not may_rebuild or not sqlite_cache.is_damage(error):
            raise
    notice("The cache was damaged, and is being rebuilt.")
    sqlite_cache.discard_damaged(project.cache_folder)
    return _run(options, may_rebuild=False)
