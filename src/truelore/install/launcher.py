"""How an agent reaches truelore, given that no committed file may name a path of this machine."""

import os
import shutil
import sys

import truelore

LINK = "~/.local/bin/truelore"  # Hooks look here after PATH.


def link_path() -> str:
    return os.path.expanduser(LINK)


def this_program() -> str | None:
    """Return the program that starts this installation."""
    source = os.path.dirname(os.path.dirname(os.path.abspath(truelore.__file__)))
    checkout = os.path.join(os.path.dirname(source), "bin", "truelore")
    installed = os.path.join(os.path.dirname(sys.executable), "truelore")
    candidates = [checkout, installed] if os.path.basename(source) == "src" else [installed]
    return next(filter(shutil.which, candidates), None)


def on_path() -> str | None:
    """A virtual environment does not count: an agent may well start without it."""
    folders = filter(os.path.isabs, os.get_exec_path())
    permanent = [each for each in folders if not os.path.exists(f"{each}/../pyvenv.cfg")]
    return shutil.which("truelore", path=os.pathsep.join(permanent))


def for_hooks() -> str | None:
    return on_path() or shutil.which(link_path())


def is_link_on_path() -> bool:
    folder = os.path.realpath(os.path.dirname(link_path()))
    return folder in map(os.path.realpath, os.get_exec_path())
