"""Run one command, and turn any failure into a message and an exit code."""

import importlib
import os
import sqlite3
import sys
from argparse import Namespace
from collections.abc import Sequence

from truelore.cli import parser
from truelore.cli.output import notice
from truelore.core.errors import TrueloreError
from truelore.project.project import Project
from truelore.system import sqlite_cache
from truelore.system.dirs import cache_home

_GROUPS = {
    "query": ("check", "search", "read", "index", "ask"),
    "capture": ("distill", "compound", "review"),
    "garden": ("pulse", "status", "conflicts", "policies", "ui", "report"),
    "refresh": ("source", "refresh", "releases", "rollback", "retract"),
    "agents": ("init", "doctor", "uninstall", "hook", "mcp"),
    "share": ("sync", "database", "serve", "token"),
}


def _module_of(command: str) -> str:
    group = next(name for name, commands in _GROUPS.items() if command in commands)
    return f"truelore.cli.commands.{group}.{command}"


def run(argv: Sequence[str]) -> int:
    options = parser.parse(argv)
    try:
        try:
            return _run(options)
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        notice("Interrupted. Nothing is lost; run it again to go on.")
        return 130
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except TrueloreError as error:
        notice(f"error: {error}")
    except OSError as error:
        notice(f"error: {error.filename or 'output'}: {error.strerror or error}.")
    except MemoryError:
        notice("error: there is not enough memory. Free some, or name fewer documents.")
    except sqlite3.Error as error:
        notice(
            f"error: cannot use the cache in {cache_home()}: {error}. "
            f"Free some space, or set XDG_CACHE_HOME."
        )
    except Exception as error:
        if os.environ.get("TRUELORE_DEBUG"):
            raise
        notice(
            f"error: truelore has a bug ({error!r}). Set TRUELORE_DEBUG=1 for details to report."
        )
    return 2


def _run(options: Namespace, may_rebuild: bool = True) -> int:
    project = Project(options.folder or ".")
    try:
        with project:
            # Naming a folder inside a repository narrows the work to it; standing in one does not.
            options.focus = project.relative(project.folder) if options.folder else ""
            command = importlib.import_module(_module_of(options.command))
            return int(command.run(project, options))
    except sqlite3.DatabaseError as error:
        if not may_rebuild or not sqlite_cache.is_damage(error):
            raise
    notice("The cache was damaged, and is being rebuilt.")
    sqlite_cache.discard_damaged(project.cache_folder)
    return _run(options, may_rebuild=False)
